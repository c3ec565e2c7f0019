"""The log-likelihood of a whole network, with its gradient.

The rows that `models.packing` prepares are summed with weights. The first rows, as many as `y`
has columns, are integrated directly. The rest are empty dyads, which are looked up in the table.
Where the mesh adds all pairs as empty, rows of negative weight take back those that are not.
"""

import math
from typing import Any

import numpy as np
from numba import boolean, float32, float64, int64, types

from dyadflow.models.design import Floats, Ints
from dyadflow.models.kernels.compiling import (
    Interface,
    cube,
    index_matrix,
    indices,
    inline,
    inner_loop,
    kernel,
    matrix,
    vector,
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
from dyadflow.models.kernels.mesh import add_all_pairs
from dyadflow.models.kernels.predictor import (
    add_linear_terms,
    add_to_nodes,
    by_column,
    pull_back_structure,
    structure_terms,
    tile_at,
)
from dyadflow.models.kernels.quadrature import MOST_SIGMA
from dyadflow.models.kernels.shuffles import summed
from dyadflow.models.kernels.small_counts import precise_below
from dyadflow.models.kernels.table import (
    FOR_LOOKUP,
    FOR_MESH,
    call_dyad_terms,
    look_up,
    look_up_scratch,
    negligible_below,
    padded,
    spline_coefficients,
    tabulate,
)

FILLER = -1e200  # the offset of a row that only completes a run of empty dyads
MOST_RHO = 1 - 1e-6  # the likelihood is zero beyond it, where precision would be lost

# Positions in `links`, the addresses of the kernels that this network needs.
TERMS, GRID, CURVE, TABLE, MESH, SMALL = range(6)

_table = types.Tuple((float32[:, :, ::1], int64, float64))
EMPTY_TABLE = Interface(_table(float64, float64, float64, float64, indices, boolean))
MESH_SUM = Interface(types.none(_table, matrix, indices, matrix, vector))
_scales, _bounds = types.UniTuple(float64, 2), types.UniTuple(float64, 3)
BY_TABLE = Interface(types.none(matrix, matrix, matrix, _scales, _table, _bounds, int64, matrix))
_parameters = (vector, vector, vector, matrix, matrix, float64, float64)
_data = (index_matrix, matrix, cube, vector, matrix, matrix, matrix, index_matrix, indices)
NETWORK = Interface(types.Tuple((float64, *_parameters))(*_parameters, *_data))
call_table, call_mesh, call_by_table = EMPTY_TABLE.call, MESH_SUM.call, BY_TABLE.call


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


@kernel
def mesh_sum(table: Any, totals: Floats, members: Ints, gradient: Floats, sums: Floats) -> None:
    add_all_pairs(table, totals, members, gradient, sums)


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
def _prepare(
    eta: Floats, y: Floats, trials: Floats, scales: Any, links: Ints, span: Any, mesh: bool
) -> Any:
    """Integrates the first rows and makes the table: (what `_tile_terms` reads, success)."""
    sigma, rho = scales
    out, table = np.empty((5, y.shape[1])), (np.empty((0, 0, 0), np.float32), 0, 1.0)
    low, high = span
    tabled = y.shape[1] < eta.shape[1]
    small = tabled and links[SMALL] != 0 and 0 < sigma < MOST_SIGMA
    if small:
        high = max(high, min(precise_below(sigma), high + 2 * sigma * sigma))
    floor = min(negligible_below(high, sigma, rho), high)
    if tabled:
        low = low if mesh else max(low, floor)
        table = call_table(links[TABLE], (low, high, sigma, rho, links, mesh))
    usable = not tabled or len(table[0]) > 0
    if usable and small:
        bounds = floor, low, high
        call_by_table(links[SMALL], (eta, y, trials, scales, table, bounds, links[TERMS], out))
    elif usable:
        call_dyad_terms(links[TERMS], (eta, y, trials, sigma, rho, np.empty((0, 0)), out))
    return (eta, out, table, floor, look_up_scratch()), usable


@inline
def _tile_terms(prepared: Any, k: int) -> Any:
    """DYAD_TERMS of the tile that starts at row k."""
    eta, out, table, floor, scratch = prepared
    if k >= out.shape[1]:
        return look_up(table, floor, load(eta, (0, k)), load(eta, (1, k)), scratch)
    slopes = load(out, (1, k)), load(out, (2, k)), load(out, (3, k)), load(out, (4, k))
    return load(out, (0, k)), slopes[0], slopes[1], slopes[2], slopes[3]


@inner_loop
def _list_terms(prepared: Any, out: Floats) -> None:
    for k in range(0, out.shape[1], LANES):
        terms = _tile_terms(prepared, k)
        for part in range(5):
            store(out, (part, k), terms[part])


@kernel
def pointwise(eta: Floats, y: Floats, trials: Floats, sigma: float, rho: float, links: Ints) -> Any:
    span = extent(eta, y.shape[1])
    prepared, usable = _prepare(eta, y, trials, (sigma, rho), links, span, False)
    if not usable:
        raise OverflowError("the linear predictor spans more than the table of empty dyads can")
    out = np.empty((5, eta.shape[1]))
    _list_terms(prepared, out)
    return out


@inner_loop
def _add_up(prepared: Any, rows: Any, factors: Any, gradients: Any, sums: Floats) -> None:
    """The rows' weighted terms: `sums` takes the value and its slopes in σ and ρ."""
    pairs, covariates, weight, slopes = rows
    d_totals, d_coefficients, d_factors = gradients
    value = d_sigma = d_rho = filled(load(d_totals, (0, 0)), 0.0)
    for k in range(0, len(weight), LANES):
        terms, w, tile = _tile_terms(prepared, k), load(weight, (k,)), tile_at(pairs, k)
        value, d_sigma, d_rho = value + w * terms[0], d_sigma + w * terms[3], d_rho + w * terms[4]
        forth, back = w * terms[1], w * terms[2]
        add_to_nodes(d_totals, 0, tile, forth, back)
        add_to_nodes(d_totals, 1, tile, back, forth)
        for column in range(len(d_coefficients)):
            x = load(covariates, (column, 0, k)), load(covariates, (column, 1, k))
            d_coefficients[column] += summed(x[0] * forth + x[1] * back)
        if slopes.shape[1]:
            forth, back = forth * load(slopes, (0, k)), back * load(slopes, (1, k))
        pull_back_structure(tile, forth, back, factors, d_factors)
    sums[0], sums[1], sums[2] = summed(value), summed(d_sigma), summed(d_rho)


@kernel
def network(
    sender: Floats,
    receiver: Floats,
    coefficients: Floats,
    left: Floats,
    right: Floats,
    sigma: float,
    rho: float,
    pairs: Ints,
    offset: Floats,
    covariates: Floats,
    weight: Floats,
    y: Floats,
    trials: Floats,
    node_offset: Floats,
    groups: Ints,
    links: Ints,
) -> Any:
    """The value, then its gradient in each of the first seven arguments."""
    count, rank = left.shape
    totals, d_totals = np.zeros((2, padded(count))), np.zeros((2, padded(count)))
    for i in range(count):
        totals[0, i], totals[1, i] = sender[i] + node_offset[0, i], receiver[i] + node_offset[1, i]
    factors = by_column(left), by_column(right)
    eta, slopes = structure_terms(factors[0], factors[1], pairs, links[CURVE])
    add_linear_terms(eta, totals, coefficients, pairs, offset, covariates)

    mesh = groups.shape[1] > 0
    span = extent(eta, y.shape[1])
    if mesh and span[1] < math.inf:
        a_low = b_low = math.inf
        a_high = b_high = -math.inf
        for i in range(count):
            a_low, a_high = min(a_low, totals[0, i]), max(a_high, totals[0, i])
            b_low, b_high = min(b_low, totals[1, i]), max(b_high, totals[1, i])
        span = a_low + b_low, a_high + b_high

    sums, d_coefficients = np.zeros(3), np.zeros(len(coefficients))
    d_left, d_right = np.zeros((count, rank)), np.zeros((count, rank))
    d_sender, d_receiver = d_totals[0][:count], d_totals[1][:count]
    usable = abs(rho) < MOST_RHO
    if usable:
        prepared, usable = _prepare(eta, y, trials, (sigma, rho), links, span, mesh)
    if not usable:
        return -math.inf, d_sender, d_receiver, d_coefficients, d_left, d_right, 0.0, 0.0

    d_factors = np.zeros(factors[0].shape), np.zeros(factors[0].shape)
    rows = pairs, covariates, weight, slopes
    _add_up(prepared, rows, factors, (d_totals, d_coefficients, d_factors), sums)
    for i in range(count):
        for k in range(rank):
            d_left[i, k], d_right[i, k] = d_factors[0][k, i], d_factors[1][k, i]

    start, table = 0, prepared[2]
    for stop in range(1, groups.shape[1] + 1):
        if stop == count or groups[1, stop] != groups[1, start]:
            own = table[0][len(table[0]) // 2 :], table[1], table[2]
            call_mesh(links[MESH], (own, totals, groups[0][start:stop], d_totals, sums))
            start = stop
    return sums[0], d_sender, d_receiver, d_coefficients, d_left, d_right, sums[1], sums[2]
