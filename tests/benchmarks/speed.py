"""Effective draws a second, against peers that sample the dyad effects."""

import os
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks.exchange import Order, collect
from benchmarks.peer_inputs import with_intercept, write_inputs
from benchmarks.process import measure_tool
from conftest import DATA
from support.records import markdown
from support.studies import reference_design

from dyadflow.models.diagnostics import ess_bulk, r_hat

TOOLS = {"dyadflow": "ours", "pymc": "tuned_pymc", "numpyro": "tuned_numpyro", "stan": "tuned_stan"}
LEAST_DRAWS = 10  # a chain; fewer give no estimate of ESS


@dataclass(frozen=True)
class Race:
    data: str
    model: str
    target: float | None  # times the fastest peer
    seeds: int = 1
    tune: int = 400
    draws: int = 4000
    cap: float = 60

    @property
    def tools(self):
        return list(TOOLS)[: 4 if self.model == "srm" and self.data != "lazega" else 2]


RACES = {
    "koster": Race("koster_leckie", "srm", 2, seeds=3, draws=1000),
    "lazega_srm": Race("lazega", "srm", 5, seeds=3, draws=1000),
    "lazega_ame": Race("lazega", "ame", 5, seeds=3, draws=1000),
    "dept3": Race("dept3", "srm", 20, seeds=3, tune=300),
    "enron": Race("enron", "srm", None, tune=200),
    "dept3_ame": Race("dept3", "ame", 10, seeds=3, tune=300),
    "dept3_distance": Race("dept3", "latent_distance", 10, seeds=3, tune=300),
    "dept1": Race("dept1", "srm", 200, tune=100, cap=120),
}


@cache
def design_of(data, model):
    return reference_design(data, DATA, model)


def run(name, records, options):
    race = RACES[name]
    tools = [tool for tool in race.tools if tool in options.tools]
    if "stan" in tools and "CMDSTAN" not in os.environ:
        print("Stan is left out, as CMDSTAN is not set.")
        tools.remove("stan")
    seeds = range(1, min(race.seeds, options.seeds) + 1)
    for seed in ["cold"] if options.cold else seeds:
        for tool in tools:
            key = f"{tool}-{seed}"
            if options.again or not records.get(key):
                record = _once(race, tool, seed, options.cap or race.cap)
                records.put(key, record)
                print(f"{name}, {key}: ESS {record['ess']:.0f} in {record['seconds']:.1f} s")


def _once(race, tool, seed, cap):
    design, spec = design_of(race.data, race.model)
    with TemporaryDirectory() as scratch:
        folder, cold = Path(scratch), seed == "cold"
        design.save(folder / "design.npz")
        write_inputs(design, spec, folder)
        Order(spec.to_json(), 1 if cold else seed, race.tune, race.draws, cap).save(folder)
        record = measure_tool(TOOLS[tool], folder, folder / "cache" if cold else None)
        draws, result = collect(folder)
    if tool != "dyadflow":
        draws = with_intercept(draws, design.n_nodes, spec)
    record |= result | {"draws": draws["intercept"].shape[1], "ess": 0.0, "r_hat": None}
    if record["draws"] >= LEAST_DRAWS:
        record["ess"] = float(min(map(ess_bulk, draws.values())))
        record["r_hat"] = float(max(map(r_hat, draws.values())))
        record["posterior"] = {name: (x.mean(), x.std()) for name, x in draws.items()}
    return record


def _rate(runs):
    return median(run["ess"] / run["seconds"] for run in runs)


def _converged(run):
    """Looser for the peers than dyadflow's own rule, as their runs have a fixed length."""
    return run["status"] == "ok" if run["status"] else run["ess"] >= 100 and run["r_hat"] <= 1.05


def _distance(runs, ours):
    """The largest gap between posterior means in SDs, which shows that the model is the same."""
    if not (ours and _converged(runs[0])):
        return ""
    theirs, own = runs[0]["posterior"], ours[0]["posterior"]
    return f"{max(abs(theirs[x][0] - own[x][0]) / own[x][1] for x in own if x in theirs):.2f}"


def _row(name, tool, runs, cold, ours):
    warm = [run["wall"] for run in runs if not run["compiled"]]
    statuses = {run["status"] or ("ok" if _converged(run) else "not converged") for run in runs}
    rates = [_rate([run]) for run in runs]
    return {
        "case": name,
        "tool": tool,
        "seeds": len(runs),
        "ESS/s": f"{_rate(runs):,.{1 if _rate(runs) > 1 else 2}f}" if _rate(runs) else "no draws",
        "range": f"{min(rates):,.1f} to {max(rates):,.1f}" if len(runs) > 1 else "",
        "ESS": f"{median(run['ess'] for run in runs):.0f}",
        "sampling (s)": f"{median(run['seconds'] for run in runs):.1f}",
        "status": ", ".join(sorted(statuses)),
        "warm run (s)": f"{median(warm):.1f}" if warm else "",
        "cold run (s)": f"{cold['wall']:.1f}" if cold else "",
        "peak MB": f"{median(run['megabytes'] for run in runs):.0f}",
        "gap to dyadflow (SD)": "" if tool == "dyadflow" else _distance(runs, ours),
    }


def _ratio(name, ours, peers):
    best, target = max(peers, key=lambda tool: _rate(peers[tool])), RACES[name].target
    ratio = _rate(ours) / _rate(peers[best]) if _rate(peers[best]) else None
    settled = all(map(_converged, peers[best]))
    return {
        "case": name,
        "peers run": ", ".join(peers),
        "fastest": best + ("" if settled else " (not converged)") if ratio else "none drew in time",
        "ratio": f"{ratio:,.1f}" if ratio else "",
        "target": target or "",
        "met": ("yes" if ratio >= target else "no") if ratio and target else "",
    }


def report(records):
    rows, ratios = [], []
    for name, race in RACES.items():
        kept = records / name
        found = {tool: runs for tool in race.tools if (runs := kept.all(f"{tool}-[0-9]"))}
        ours = found.get("dyadflow")
        rows += [_row(name, x, runs, kept.get(f"{x}-cold"), ours) for x, runs in found.items()]
        if found.pop("dyadflow", None) and found:
            ratios.append(_ratio(name, ours, found))
    return markdown("Against the fastest peer", ratios) + markdown("Each tool", rows)
