"""Single fits with their scoring: the cost estimate, and growth from 1,000 to 10,000 nodes."""

import timeit
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from benchmarks.exchange import Order, collect
from benchmarks.process import measure_tool
from benchmarks.speed import design_of
from support.records import markdown
from support.simulate import correlated
from support.studies import build_study

from dyadflow.example.village import write_village
from dyadflow.fit.cost import estimate
from dyadflow.fit.faintness import slowdown
from dyadflow.fit.summary import Summary
from dyadflow.models.design import Design, Dyads
from dyadflow.models.kernels.network import network
from dyadflow.models.packing import pack
from dyadflow.models.spec import PRESETS, ModelSpec

VILLAGES = {"example": True, "example_again": False}  # whether it has hidden groups
FITS = [
    ("koster_leckie", "srm"),
    ("strand_baboons", "srm"),
    ("ir90s", "srm"),
    ("lazega", "srm"),
    ("dept3", "srm"),
    ("koster_leckie", "ame"),
    ("koster_leckie", "srm_mixed"),
    ("koster_leckie", "mmsb"),
    ("lazega", "dcsbm"),
    ("lazega", "mmsb"),
    ("dept3", "srm_mixed"),
    ("sheep", "ame"),
    ("sheep", "srm_blocks"),
    ("sheep", "srm_mixed"),
    ("monks", "srm_distance"),
    ("monks", "srm_mixed"),
    ("strand_baboons", "dcsbm"),
    ("strand_baboons", "srm_mixed"),
    ("ir90s", "srm_mixed"),
    *((village, model) for village in VILLAGES for model in ("ame", "srm_blocks", "srm_mixed")),
    ("dept1", "srm"),
]
NODES = (1_000, 10_000)
SIGMA, RHO, EVENTS_A_NODE = 1.5, 0.7, 30


def sparse_network(n):
    """(Design, sender totals, receiver totals) of a count srm, drawn one row at a time."""
    rng = np.random.default_rng(n)
    sender, receiver = correlated(rng, (n,), 0.7, 0.5, 0.4)
    mean_rate = np.exp(sender).mean() * np.exp(receiver).mean() * np.exp(SIGMA**2 / 2)
    sender += np.log(EVENTS_A_NODE / (n * mean_rate))
    pairs, counts = [], []
    for node in range(n - 1):
        others = np.arange(node + 1, n)
        forth, back = correlated(rng, others.shape, SIGMA, SIGMA, RHO)
        eta = [sender[node] + receiver[others] + forth, sender[others] + receiver[node] + back]
        y = rng.poisson(np.exp(eta)).T
        active = y.any(axis=1)
        pairs.append(np.column_stack([np.full(active.sum(), node), others[active]]))
        counts.append(y[active])
    y = np.concatenate(counts).astype(float)
    listed = Dyads(np.concatenate(pairs), y, 0 * y, np.ones_like(y), np.zeros((*y.shape, 0)))
    nodes, blank, none = tuple(f"{i:05}" for i in range(n)), np.zeros(n), np.zeros((n, 0))
    design = Design("count", True, nodes, np.zeros(n, int), listed, False, blank, blank, none, none)
    return design, sender, receiver


def size_of(label, design, spec):
    """The arguments of the estimate, kept so that a report uses the estimate as it now is."""
    slower = slowdown(Summary(design), spec)
    counts = [design.n_nodes, design.n_dyads, len(design.active_pairs), slower]
    return {"label": label, "spec": spec.to_json(), "outcome": design.outcome, "counts": counts}


def _fit(label, design, spec):
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        design.save(folder / "design.npz")
        Order(spec.to_json(), whole=True).save(folder)
        record = measure_tool("ours", folder)
        draws, result = collect(folder)
    interval = np.quantile(draws["reciprocity"], [0.025, 0.975]) if "reciprocity" in draws else []
    return record | result | size_of(label, design, spec) | {"reciprocity": list(interval)}


def _design_of(data, model):
    if data not in VILLAGES:
        return design_of(data, model)
    with TemporaryDirectory() as scratch:
        write_village(Path(scratch), VILLAGES[data])
        log = {"path": f"{scratch}/gifts.csv", "sender": "giver", "receiver": "taker"}
        study = build_study({"log": log, "networks": {"all": {"models": [model]}}})
    return study.design, study.analyses[0].models[0].spec


def run_estimates(name, records, options):
    for data, model in FITS:
        if options.again or not records.get(f"{data}-{model}"):
            records.put(f"{data}-{model}", _fit(f"{data} {model}", *_design_of(data, model)))


def run_gradients(name, records, options):
    """The likelihood and its gradient at the true parameters: the quickest of ten batches.

    The sizes take turns, in batches of about one length, so that both meet the same machine.
    """
    if not options.again and all(map(records.get, NODES)):
        return
    timers, events, times = {}, {}, {n: [] for n in NODES}
    for n in NODES:
        design, sender, receiver = sparse_network(n)
        none, events[n] = np.empty((n, 0)), design.listed.y.sum()
        arguments = sender, receiver, np.empty(0), none, none, SIGMA, RHO, *pack(design, False)
        timers[n] = timeit.Timer(lambda given=arguments: network(*given))
    for n in NODES * 10:
        calls = 100_000 // n
        times[n].append(timers[n].timeit(calls) / calls)
    for n in NODES:
        records.put(n, {"milliseconds": 1000 * min(times[n]), "events": events[n]})


def run_scaling(name, records, options):
    for n in NODES:
        if options.again or not records.get(n):
            records.put(n, _fit(f"{n:,} simulated nodes", sparse_network(n)[0], PRESETS["srm"]))


def _estimate_row(run):
    cost = estimate(ModelSpec.from_json(run["spec"]), run["outcome"], *run["counts"])
    factors = cost.seconds / run["cpu"], cost.megabytes / run["megabytes"]
    return {
        "fit": run["label"] + (" (with compiling)" if run["compiled"] else ""),
        "status": run["status"],
        "CPU s": f"{run['cpu']:.0f}",
        "estimated s": f"{cost.seconds:.0f}",
        "peak MB": f"{run['megabytes']:.0f}",
        "estimated MB": f"{cost.megabytes:.0f}",
        "within 3×": "yes" if all(1 / 3 <= factor <= 3 for factor in factors) else "no",
    }


def _scaling_rows(records):
    rows = []
    for case, key, label in (
        ("gradients", "events", "events"),
        ("gradients", "milliseconds", "ms a gradient of the likelihood (target: at most 12×)"),
        ("scaling", "megabytes", "peak MB of fit and scoring (target: at most 12×)"),
        ("scaling", "wall", "seconds of fit and scoring"),
    ):
        small, large = ((records / case).get(n) for n in NODES)
        if small and large:
            values = (f"{run[key]:,.{2 if run[key] < 100 else 0}f}" for run in (small, large))
            rows.append([label, *values, f"{large[key] / small[key]:.1f}"])
    fits = [(records / "scaling").get(n) for n in NODES]
    if all(fits):
        found = ("{:.3f} to {:.3f}, {}".format(*run["reciprocity"], run["status"]) for run in fits)
        rows.append([f"95% interval of reciprocity (true {RHO})", *found, ""])
    header = ["", *(f"{n:,} nodes" for n in NODES), "ratio"]
    return [dict(zip(header, row, strict=True)) for row in rows]


def report(records):
    fits = [_estimate_row(run) for run in records.all("*/*") if "counts" in run]
    return markdown("Scaling", _scaling_rows(records)) + markdown("The cost estimate", fits)
