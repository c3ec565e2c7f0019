"""The log-likelihood of a whole network, with its gradient.

The rows that `models.packing` prepares, and `rows` describes, are summed with weights. Where the
mesh adds all pairs as empty, a row with terms of its own takes its pair back, and rows of negative
weight take back the pairs that were not observed.
"""

import math
from typing import Any

import numpy as np
from numba import float64, types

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
    filled,
    load,
    store,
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
from dyadflow.models.kernels.rows import (
    CURVE,
    MESH,
    TABLE,
    extent,
    prepare,
    spline,
    table_for,
    tile_terms,
)
from dyadflow.models.kernels.shuffles import summed
from dyadflow.models.kernels.table import (
    padded,
)

MOST_RHO = 1 - 1e-6  # the likelihood is zero beyond it, where precision would be lost
BATCH = 128 * LANES  # rows whose intermediate results fit in the processor's cache

MESH_SUM = Interface(types.none(spline, matrix, indices, matrix, vector))
_parameters = (vector, vector, vector, matrix, matrix, float64, float64)
_data = (index_matrix, matrix, cube, vector, matrix, matrix, matrix, index_matrix, indices)
NETWORK = Interface(types.Tuple((float64, *_parameters))(*_parameters, *_data))
call_mesh = MESH_SUM.call


@kernel
def mesh_sum(table: Any, totals: Floats, members: Ints, gradient: Floats, sums: Floats) -> None:
    add_all_pairs(table, totals, members, gradient, sums)


@inline
def _columns_of(values: Floats, start: int, most: int) -> Floats:
    """A contiguous copy, unless they are all there are."""
    if start == 0 and values.shape[1] <= most:
        return values
    result = np.empty((2, max(min(most, values.shape[1] - start), 0)))
    for side in range(2):
        for k in range(0, result.shape[1], LANES):
            store(result, (side, k), load(values, (side, start + k)))
    return result


@inline
def _extent_of_sums(totals: Floats, count: int) -> tuple[float, float]:
    """The range of a_i + b_j over all pairs; infinite if one is not a number."""
    if extent(totals, 0)[1] == math.inf:
        return -math.inf, math.inf
    a_low = b_low = math.inf
    a_high = b_high = -math.inf
    for i in range(count):
        a_low, a_high = min(a_low, totals[0, i]), max(a_high, totals[0, i])
        b_low, b_high = min(b_low, totals[1, i]), max(b_high, totals[1, i])
    return a_low + b_low, a_high + b_high


@inner_loop
def _add_up(prepared: Any, rows: Any, factors: Any, gradients: Any, sums: Floats) -> None:
    """The rows' weighted terms: `sums` takes the value and its slopes in σ and ρ."""
    pairs, covariates, weight, slopes = rows
    d_totals, d_coefficients, d_factors = gradients
    value = d_sigma = d_rho = filled(load(d_totals, (0, 0)), 0.0)
    for k in range(0, len(weight), LANES):
        terms, w, tile = tile_terms(prepared, k), load(weight, (k,)), tile_at(pairs, k)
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
    sums[0] += summed(value)
    sums[1] += summed(d_sigma)
    sums[2] += summed(d_rho)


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
    d_factors = np.zeros(factors[0].shape), np.zeros(factors[0].shape)
    sums, d_coefficients = np.zeros(3), np.zeros(len(coefficients))
    d_left, d_right = np.zeros((count, rank)), np.zeros((count, rank))
    d_sender, d_receiver = d_totals[0][:count], d_totals[1][:count]

    # With a mesh the table's range is known from the nodes, so the rows can pass through the cache.
    mesh = groups.shape[1] > 0
    batch = BATCH if mesh else max(len(weight), 1)
    tabled = (np.empty((0, 0, 0), np.float32), 0, 1.0), (0.0, 0.0, 0.0)
    for start in range(0, len(weight), batch):
        part = slice(start, start + batch)
        some, their = pairs[:, part], covariates[:, :, part]
        eta, slopes = structure_terms(factors[0], factors[1], some, links[CURVE])
        add_linear_terms(eta, totals, coefficients, some, offset[:, part], their)
        if start == 0:
            span = _extent_of_sums(totals, count) if mesh else extent(eta, y.shape[1])
            usable = abs(rho) < MOST_RHO
            if usable:
                tabled = table_for(span, (sigma, rho), y.shape[1], links, mesh)
            if not usable or (links[TABLE] and not len(tabled[0][0])):
                return -math.inf, d_sender, d_receiver, d_coefficients, d_left, d_right, 0.0, 0.0
        dyads = eta, _columns_of(y, start, batch), _columns_of(trials, start, batch)
        prepared = prepare(dyads, (sigma, rho), tabled, links, mesh)
        rows = some, their, weight[part], slopes
        _add_up(prepared, rows, factors, (d_totals, d_coefficients, d_factors), sums)
    for i in range(count):
        for k in range(rank):
            d_left[i, k], d_right[i, k] = d_factors[0][k, i], d_factors[1][k, i]

    start, table = 0, tabled[0]
    for stop in range(1, groups.shape[1] + 1):
        if stop == count or groups[1, stop] != groups[1, start]:
            own = table[0][len(table[0]) // 2 :], table[1], table[2]
            call_mesh(links[MESH], (own, totals, groups[0][start:stop], d_totals, sums))
            start = stop
    return sums[0], d_sender, d_receiver, d_coefficients, d_left, d_right, sums[1], sums[2]
