"""Single fits with their scoring, against the estimate that `dyadflow check` prints."""

from collections import Counter, defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from benchmarks.exchange import Order, collect
from benchmarks.process import measure_tool
from benchmarks.speed import design_of
from support.records import markdown
from support.studies import build_study

from dyadflow.example.village import write_village
from dyadflow.fit.cost import estimate
from dyadflow.fit.difficulty import difficulty
from dyadflow.fit.summary import Summary
from dyadflow.models.spec import PRESETS, ModelSpec

VILLAGES = {"example": True, "example_again": False}  # whether it has hidden groups
WITH_SRM = ["srm", "ame", "srm_distance", "srm_blocks", "srm_mixed"]
TUNED = {
    "koster_leckie": ["srm", "ame", "srm_mixed", "mmsb"],
    "strand_baboons": ["srm", "dcsbm", "srm_mixed"],
    "ir90s": ["srm", "srm_mixed"],
    "lazega": ["srm", "dcsbm", "mmsb"],
    "dept3": ["srm", "srm_mixed"],
    "sheep": ["ame", "srm_blocks", "srm_mixed"],
    "monks": ["srm_distance", "srm_mixed"],
    **{village: ["ame", "srm_blocks", "srm_mixed"] for village in VILLAGES},
    "dept1": ["srm"],
    **dict.fromkeys(("baboons", "parakeets", "sorority", "hospital", "classroom"), PRESETS),
    **dict.fromkeys(("strand_baboons_longitudinal", "lazega_advice"), PRESETS),
    **dict.fromkeys(("enron", "department_14"), WITH_SRM),
}
HELD_OUT = {"baboons_play": PRESETS, "department_21": PRESETS, "conflicts": WITH_SRM}
FACTOR = 3


def size_of(data, model, design, spec):
    """The arguments of the estimate, kept so that a report uses its present formula."""
    hard = difficulty(Summary(design), spec)
    counts = [design.n_nodes, design.n_dyads, len(design.active_pairs), hard]
    names = {"data": data, "model": model}
    return names | {"spec": spec.to_json(), "outcome": design.outcome, "counts": counts}


def measure_fit(data, model, design, spec):
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        design.save(folder / "design.npz")
        Order(spec.to_json(), whole=True).save(folder)
        record = measure_tool("ours", folder)
        draws, result = collect(folder)
    interval = np.quantile(draws["reciprocity"], [0.025, 0.975]) if "reciprocity" in draws else []
    return record | result | size_of(data, model, design, spec) | {"reciprocity": list(interval)}


def _design_of(data, model):
    if data not in VILLAGES:
        return design_of(data, model)
    with TemporaryDirectory() as scratch:
        write_village(Path(scratch), VILLAGES[data])
        log = {"path": f"{scratch}/gifts.csv", "sender": "giver", "receiver": "taker"}
        study = build_study({"log": log, "networks": {"all": {"models": [model]}}})
    return study.design, study.analyses[0].models[0].spec


def run(name, records, options):
    for data, models in (HELD_OUT if name == "held_out" else TUNED).items():
        seen = set()
        for model in models:
            design, spec = _design_of(data, model)
            key = f"{data}-{model}"
            if spec not in seen and (options.again or not records.get(key)):
                records.put(key, record := measure_fit(data, model, design, spec))
                print(f"{key}: {record['status']} in {record['cpu']:.0f} s of CPU")
            seen.add(spec)  # on undirected or binary data, some presets are the same model


def _row(runs):
    costs = [estimate(ModelSpec.from_json(x["spec"]), x["outcome"], *x["counts"]) for x in runs]
    real = np.array([(x["cpu"], x["megabytes"]) for x in runs])
    expected = np.array([(cost.seconds, cost.megabytes) for cost in costs])
    ratios = real / expected
    missed = np.maximum(ratios, 1 / ratios).max(axis=1) > FACTOR
    statuses = Counter(x["status"].removeprefix("1 ") for x in runs)
    return {
        "data": runs[0]["data"],
        "nodes": f"{runs[0]['counts'][0]:,}",
        "fits": ", ".join(f"{n} {status}" for status, n in statuses.most_common()),
        "CPU s": f"{real[:, 0].sum():,.0f}",
        "estimated s": f"{expected[:, 0].sum():,.0f}",
        "time ÷ estimate": _span(ratios[:, 0]),
        "memory ÷ estimate": _span(ratios[:, 1]),
        f"outside {FACTOR}×": ", ".join(f"`{runs[k]['model']}`" for k in missed.nonzero()[0])
        or "none",
    }


def _span(values):
    return " to ".join(dict.fromkeys(f"{value:.2f}" for value in (values.min(), values.max())))


def report(records):
    runs = defaultdict(list)
    for record in records.all("*/*"):
        if "counts" in record:
            runs[record["data"]].append(record)
    by_size = sorted(runs, key=lambda data: runs[data][0]["counts"][0])
    return "".join(
        markdown(title, [_row(runs[data]) for data in by_size if (data in HELD_OUT) == held_out])
        for title, held_out in (
            ("The estimate, on data that it was set on", False),
            ("The estimate, on held-out data", True),
        )
    )
