"""The whole workflow, from the raw log to the published results and the report."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.estimates import size_of
from benchmarks.peer_inputs import write_inputs
from benchmarks.process import CORES, measure, measure_tool
from benchmarks.speed import design_of
from conftest import DATA
from support.records import MEASUREMENTS, markdown
from support.studies import reference_study
from support.study import StudyFolder

LOGS = {
    "email": ("email", "srm"),
    "college_msg": ("college_msg", "srm"),
    "dept1_ame": ("dept1", "ame"),
    "dept1_dcsbm": ("dept1", "dcsbm"),
}
EXAMPLE_CACHE = MEASUREMENTS / "example_cache"
PRESET_COUNT = 12


def _workflow(study, *flags, cache=None):
    record = measure(study.command("--cores", str(CORES), *flags), study.path, cache)
    statuses = study.query("SELECT status, count(*) FROM fits GROUP BY ALL ORDER BY ALL")
    fits = study.query("SELECT model, status, seconds, message FROM fits")
    return record | {"status": ", ".join(f"{n} {status}" for status, n in statuses), "fits": fits}


def run_log(name, records, options):
    if options.again or not records.get("run"):
        data, model = LOGS[name]
        with TemporaryDirectory() as scratch:
            study = StudyFolder(Path(scratch))
            study.configure(
                **reference_study(data, DATA) | {"networks": {"all": {"models": [model]}}}
            )
            record = _workflow(study)
        records.put("run", record | size_of(data, model, *design_of(data, model)))


def run_example(name, records, options):
    """With empty compile caches, beside one plain PyMC run with empty caches."""
    if options.again or not records.get("plain"):
        with TemporaryDirectory() as scratch:
            write_inputs(*design_of("koster_leckie", "srm"), Path(scratch))
            records.put("plain", measure_tool("plain_pymc", scratch, Path(scratch, "cache")))
    if options.again or not records.get("run"):
        shutil.rmtree(EXAMPLE_CACHE, ignore_errors=True)
        records.put("run", _example())


def run_example_again(name, records, options):
    """New data, with no caches but those that the example filled."""
    if not EXAMPLE_CACHE.exists():
        raise RuntimeError("Run the case `example` first.")
    if options.again or not records.get("run"):
        records.put("run", _example("--config", "hidden_groups=false"))


def _example(*flags):
    with TemporaryDirectory() as scratch:
        return _workflow(StudyFolder(Path(scratch), config="example"), *flags, cache=EXAMPLE_CACHE)


def report(records):
    targets = dict.fromkeys(("email", "college_msg"), "ok, under 2,000 MB; aim 300 s")
    targets |= dict.fromkeys(("dept1_ame", "dept1_dcsbm"), "ok or multimodal")
    targets |= {"example": "aim 180 s", "example_again": "nothing compiled"}
    if plain := (records / "example").get("plain"):
        seconds = plain["wall"]
        limit = (
            f"{PRESET_COUNT} × {seconds:.1f} s of cold plain PyMC = {PRESET_COUNT * seconds:.0f} s"
        )
        targets["example"] = f"{limit}; {targets['example']}"
    rows = [
        {
            "case": name,
            "fits": run["status"],
            "seconds": f"{run['wall']:.0f}",
            "peak MB": f"{run['megabytes']:.0f}",
            "functions compiled": run["compiled"],
            "target": target,
        }
        for name, target in targets.items()
        if (run := (records / name).get("run"))
    ]
    return markdown("Whole runs", rows)
