"""How time and memory grow from 1,000 to 10,000 nodes."""

import timeit

import numpy as np
from benchmarks.estimates import measure_fit
from support.records import markdown
from support.simulate import correlated

from dyadflow.models.design import Design, Dyads
from dyadflow.models.kernels.network import network
from dyadflow.models.packing import pack
from dyadflow.models.spec import PRESETS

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
            design = sparse_network(n)[0]
            records.put(n, measure_fit(f"simulated, {n:,}", "srm", design, PRESETS["srm"]))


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
    return markdown("Scaling", _scaling_rows(records))
