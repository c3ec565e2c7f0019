"""The log-likelihood of each row of dyads, with its derivatives.

The first rows, as many as `y` has columns, have terms of their own. The rest are empty dyads,
which are looked up in the table.
"""

import math
from typing import Any

import numpy as np
from numba import boolean, float32, float64, int64, types

from dyadflow.models.design import Floats, Ints
from dyadflow.models.kernels.compiling import (
    Interface,
    indices,
    inline,
    inner_loop,
    kernel,
    matrix,
)
from dyadflow.models.kernels.lanes import (
    LANES,
    anywhere,
    filled,
    lane,
    larger,
    load,
    smaller,
    store,
    where,
)
from dyadflow.models.kernels.quadrature import MOST_SIGMA
from dyadflow.models.kernels.small_counts import precise_below
from dyadflow.models.kernels.table import (
    FOR_LOOKUP,
    FOR_MESH,
    call_dyad_terms,
    look_up,
    look_up_scratch,
    negligible_below,
    spline_coefficients,
    tabulate,
)

FILLER = -1e200  # the offset of a row that only completes a run of empty dyads
WIDEN_FROM = 4_000  # rows with their own terms, at which a table widened for small counts pays

# Positions in `links`, the addresses of the kernels that a network needs.
TERMS, GRID, CURVE, TABLE, MESH, SMALL = range(6)

spline = types.Tuple((float32[:, :, ::1], int64, float64))  # (coefficients, first, step)
_scales, _bounds = types.UniTuple(float64, 2), types.UniTuple(float64, 3)
EMPTY_TABLE = Interface(spline(float64, float64, float64, float64, indices, boolean))
BY_TABLE = Interface(types.none(matrix, matrix, matrix, _scales, spline, _bounds, int64, matrix))
call_table, call_by_table = EMPTY_TABLE.call, BY_TABLE.call


@kernel
def empty_table(low: float, high: float, sigma: float, rho: float, links: Ints, mesh: bool) -> Any:
    """The spline's coefficients. For a mesh, its own version follows in the same array."""
    cells, first, step = tabulate(low, high, sigma, rho, links[TERMS], links[GRID])
    size = len(cells)
    coefficients = np.zeros((2 * size if mesh else size, size + 4, cells.shape[2]), np.float32)
    spline_coefficients(cells, FOR_LOOKUP, coefficients)
    if mesh:
        spline_coefficients(cells, FOR_MESH, coefficients[size:])
    return coefficients, first, step


@inline
def extent(eta: Floats, start: int) -> tuple[float, float]:
    """The range of the columns from `start`, but for fillers; infinite if one is not a number."""
    low, high = filled(load(eta, (0, 0)), math.inf), filled(load(eta, (0, 0)), -math.inf)
    for side in range(2):
        for k in range(start, eta.shape[1], LANES):
            x = load(eta, (side, k))
            if anywhere(smaller(abs(x), 1e301) > 1e300):
                return -math.inf, math.inf
            low, high = smaller(low, where(x > FILLER / 2, x, low)), larger(high, x)
    lowest, highest = math.inf, -math.inf
    for k in range(LANES):
        lowest, highest = min(lowest, lane(low, k)), max(highest, lane(high, k))
    return lowest, highest


@inline
def _serves_small_counts(links: Ints, sigma: float) -> bool:
    return links[SMALL] != 0 and 0 < sigma < MOST_SIGMA


@inline
def table_for(span: Any, scales: Any, own: int, links: Ints, mesh: bool) -> Any:
    """(table, (the floor of `look_up`, the table's ends)). One that is too wide has no cells."""
    (low, high), (sigma, rho) = span, scales
    if _serves_small_counts(links, sigma) and own >= WIDEN_FROM:
        high = max(high, min(precise_below(sigma), high + 2 * sigma * sigma))
    floor = min(negligible_below(high, sigma, rho), high)
    low = low if mesh else max(low, floor)
    table = np.empty((0, 0, 0), np.float32), 0, 1.0
    if links[TABLE]:
        table = call_table(links[TABLE], (low, high, sigma, rho, links, mesh))
    return table, (floor, low, high)


@inline
def prepare(dyads: Any, scales: Any, tabled: Any, links: Ints, mesh: bool) -> Any:
    """The first rows' own terms, with all else that `tile_terms` reads."""
    (eta, y, trials), (sigma, rho), (table, bounds) = dyads, scales, tabled
    out = np.empty((5, y.shape[1]))
    if _serves_small_counts(links, sigma):
        call_by_table(links[SMALL], (eta, y, trials, scales, table, bounds, links[TERMS], out))
    else:
        call_dyad_terms(links[TERMS], (eta, y, trials, sigma, rho, np.empty((0, 0)), out))
    return eta, out, table, bounds[0], look_up_scratch(), mesh


@inline
def _own_terms(out: Floats, k: int) -> Any:
    slopes = load(out, (1, k)), load(out, (2, k)), load(out, (3, k)), load(out, (4, k))
    return load(out, (0, k)), slopes[0], slopes[1], slopes[2], slopes[3]


@inline
def tile_terms(prepared: Any, k: int) -> Any:
    """DYAD_TERMS of the tile that starts at row k; with a mesh, less what that adds for them."""
    eta, out, table, floor, scratch, mesh = prepared
    if k < out.shape[1] and not mesh:
        return _own_terms(out, k)
    empty = look_up(table, floor, load(eta, (0, k)), load(eta, (1, k)), scratch)
    if k >= out.shape[1]:
        return empty
    x = _own_terms(out, k)
    return x[0] - empty[0], x[1] - empty[1], x[2] - empty[2], x[3] - empty[3], x[4] - empty[4]


@inner_loop
def _list_terms(prepared: Any, out: Floats) -> None:
    for k in range(0, out.shape[1], LANES):
        terms = tile_terms(prepared, k)
        for part in range(5):
            store(out, (part, k), terms[part])


@kernel
def pointwise(eta: Floats, y: Floats, trials: Floats, sigma: float, rho: float, links: Ints) -> Any:
    tabled = table_for(extent(eta, y.shape[1]), (sigma, rho), y.shape[1], links, False)
    if links[TABLE] and not len(tabled[0][0]):
        raise OverflowError("the linear predictor spans more than the table of empty dyads can")
    prepared = prepare((eta, y, trials), (sigma, rho), tabled, links, False)
    out = np.empty((5, eta.shape[1]))
    _list_terms(prepared, out)
    return out
