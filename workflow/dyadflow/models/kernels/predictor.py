"""The linear predictor of a list of pairs, and its transpose for the gradient.

    η_ij = offset_ij + sender_i + receiver_j + covariates_ij·β + curve(left_i·right_j)

Every structure has that last form. Arrays over pairs have the direction first: 0 is a → b.
Pairs are taken a tile of LANES at a time. A tile is much quicker if it is a run: one node a, with
partners b whose numbers follow each other.
"""

from typing import Any

import numpy as np

from dyadflow.models.design import Floats, Ints
from dyadflow.models.kernels.compiling import inline, inner_loop, kernel
from dyadflow.models.kernels.interfaces import CURVE
from dyadflow.models.kernels.lanes import LANES, Vector, filled, lane, load, store
from dyadflow.models.kernels.shuffles import gathered, steps_by, summed
from dyadflow.models.kernels.table import padded

call_curve = CURVE.call


@inline
def by_column(values: Floats) -> Floats:
    """(column, node) from (node, column), with the last node repeated to fill its tile."""
    count, columns = values.shape
    result = np.empty((columns, padded(count)))
    for column in range(columns):
        for node in range(padded(count)):
            result[column, node] = values[min(node, count - 1), column]
    return result


@inline
def tile_at(pairs: Ints, k: int) -> Any:
    """(pairs, k, whether the tile that starts at row k is a run)."""
    return pairs, k, steps_by(load(pairs, (0, k)), 0) & steps_by(load(pairs, (1, k)), 1)


@inline
def _read(values: Floats, column: int, tile: Any) -> tuple[Vector, Vector]:
    """The values of each pair's a, and of its b."""
    pairs, k, is_run = tile
    if is_run:
        partners = load(values, (column, pairs[1, k]))
        return filled(partners, values[column, np.uint64(pairs[0, k])]), partners
    return gathered(values, column, pairs, (0, k)), gathered(values, column, pairs, (1, k))


@inline
def add_to_nodes(values: Floats, column: int, tile: Any, to_a: Vector, to_b: Vector) -> None:
    pairs, k, is_run = tile
    if is_run:
        store(values, (column, pairs[1, k]), load(values, (column, pairs[1, k])) + to_b)
        values[column, np.uint64(pairs[0, k])] += summed(to_a)
    else:
        for i in range(LANES):
            values[column, np.uint64(pairs[0, np.uint64(k + i)])] += lane(to_a, i)
            values[column, np.uint64(pairs[1, np.uint64(k + i)])] += lane(to_b, i)


@inner_loop
def _multiply(left: Floats, right: Floats, pairs: Ints, values: Floats) -> None:
    for k in range(0, pairs.shape[1], LANES):
        tile = tile_at(pairs, k)
        forth = back = filled(load(values, (0, k)), 0.0)
        for column in range(len(left)):
            left_a, left_b = _read(left, column, tile)
            right_a, right_b = _read(right, column, tile)
            forth, back = forth + left_a * right_b, back + left_b * right_a
        store(values, (0, k), forth)
        store(values, (1, k), back)


@inline
def structure_terms(left: Floats, right: Floats, pairs: Ints, curve: int) -> tuple[Floats, Floats]:
    """curve(left·right) and its slope. Without a curve (address 0) there are no slopes."""
    count = pairs.shape[1]
    values = np.empty((2, count))
    _multiply(left, right, pairs, values)
    slopes = np.empty((2, count if curve else 0))
    if curve:
        for side in range(2):
            call_curve(curve, (values[side], slopes[side]))
    return values, slopes


@kernel
def structure_of(left: Floats, right: Floats, pairs: Ints, curve: int) -> Floats:
    return structure_terms(by_column(left), by_column(right), pairs, curve)[0]


@inner_loop
def add_linear_terms(
    eta: Floats, totals: Floats, coefficients: Floats, pairs: Ints, offset: Floats, covariates: Any
) -> None:
    for k in range(0, pairs.shape[1], LANES):
        tile = tile_at(pairs, k)
        sender, receiver = _read(totals, 0, tile), _read(totals, 1, tile)
        forth = load(offset, (0, k)) + sender[0] + receiver[1]
        back = load(offset, (1, k)) + sender[1] + receiver[0]
        for column in range(len(coefficients)):
            forth += load(covariates, (column, 0, k)) * coefficients[column]
            back += load(covariates, (column, 1, k)) * coefficients[column]
        store(eta, (0, k), load(eta, (0, k)) + forth)
        store(eta, (1, k), load(eta, (1, k)) + back)


@inline
def pull_back_structure(
    tile: Any, forth: Vector, back: Vector, factors: Any, gradients: Any
) -> None:
    """Adds to the gradients in (left, right), from those in each direction's left·right."""
    for column in range(len(factors[0])):
        left_a, left_b = _read(factors[0], column, tile)
        right_a, right_b = _read(factors[1], column, tile)
        add_to_nodes(gradients[0], column, tile, forth * right_b, back * right_a)
        add_to_nodes(gradients[1], column, tile, back * left_b, forth * left_a)


@kernel
def linear_terms(
    totals: Floats, coefficients: Floats, pairs: Ints, offset: Floats, covariates: Floats
) -> Floats:
    eta = np.zeros(offset.shape)
    add_linear_terms(eta, by_column(totals.T), coefficients, pairs, offset, covariates)
    return eta
