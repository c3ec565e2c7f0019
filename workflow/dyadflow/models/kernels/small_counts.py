"""Small counts, looked up in the table of empty dyads.

A Poisson pair's integrand is the empty pair's times exp(y·x), and that factor only moves a normal:

    log p(y; η) = y·η + ½ y′Σy + log p(0, 0; η + Σy), less the constant

So a dyad needs no integral of its own while η + Σy stays where the table is precise.
"""

from typing import Any

import numpy as np

from dyadflow.models.design import Floats, Ints
from dyadflow.models.kernels.compiling import inline, inner_loop, kernel
from dyadflow.models.kernels.lanes import (
    LANES,
    as_bits,
    filled,
    larger,
    load,
    smaller,
    store,
    where,
)
from dyadflow.models.kernels.table import call_dyad_terms, look_up, look_up_scratch, padded


@inline
def precise_below(sigma: float) -> float:
    """The η up to which the table is as precise as the integral of a dyad that is not empty."""
    return 3.0 * sigma - 1.0


@inner_loop
def _look_up_all(dyads: Any, scales: Any, table: Any, bounds: Any, scratch: Any, out: Any) -> int:
    """Fills the terms of those that it can, and lists the others. Returns their number."""
    eta, y, trials = dyads
    sigma, rho = scales
    floor, low, high = bounds
    terms, others = out
    count, variance = 0, sigma * sigma
    for k in range(0, y.shape[1], LANES):
        y1, y2, e1, e2 = load(y, (0, k)), load(y, (1, k)), load(eta, (0, k)), load(eta, (1, k))
        r1, r2 = y1 + rho * y2, y2 + rho * y1
        x1, x2 = e1 + variance * r1, e2 + variance * r2
        room = smaller(high - larger(x1, x2), larger(smaller(x1, x2), floor) - (low - 1e-9))
        room += 0.0 * (x1 + x2)  # no room for what is not a number
        inside = room * load(trials, (0, k)) * load(trials, (1, k)) > 0.0
        found = as_bits(inside)
        if found:
            skip = filled(x1, floor)
            t = look_up(table, floor, where(inside, x1, skip), where(inside, x2, skip), scratch)
            store(terms, (0, k), t[0] + 0.5 * (y1 * (e1 + x1) + y2 * (e2 + x2)))
            store(terms, (1, k), t[1] + y1)
            store(terms, (2, k), t[2] + y2)
            store(terms, (3, k), t[3] + sigma * ((y1 + 2.0 * t[1]) * r1 + (y2 + 2.0 * t[2]) * r2))
            store(terms, (4, k), t[4] + variance * (y1 * y2 + t[1] * y2 + t[2] * y1))
        for i in range(LANES):
            others[np.uint64(count)] = k + i
            count += 1 - (found >> i & 1)
    return count


@kernel
def terms_by_table(
    eta: Floats,
    y: Floats,
    trials: Floats,
    scales: Any,
    table: Any,
    bounds: Any,
    terms: int,
    out: Floats,
) -> None:
    """DYAD_TERMS of counts. `bounds` are the floor of `look_up`, and the table's two ends."""
    others: Ints = np.empty(y.shape[1], np.int64)
    bounds = bounds[0], bounds[1], min(bounds[2], precise_below(scales[0]))
    count = _look_up_all((eta, y, trials), scales, table, bounds, look_up_scratch(), (out, others))
    given, found = np.empty((3, 2, padded(count))), np.empty((5, padded(count)))
    for side in range(2):
        for k in range(padded(count)):
            row = np.uint64(others[min(k, count - 1)])
            given[0, side, k], given[1, side, k] = eta[side, row], y[side, row]
            given[2, side, k] = trials[side, row]
    none = np.empty((0, 0))
    call_dyad_terms(terms, (given[0], given[1], given[2], scales[0], scales[1], none, found))
    for part in range(5):
        for k in range(count):
            out[part, np.uint64(others[k])] = found[part, k]
