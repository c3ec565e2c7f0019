"""log p(0, 0) and its derivatives as one cubic spline over (η₁, η₂), rebuilt for each (σ, ρ).

Most dyads of a real log are empty, and a look-up costs a twentieth of an integral. A cell holds
the five outputs of DYAD_TERMS. The derivatives in σ and ρ follow from those in η by the heat
equation: for any Gaussian mixture, ∂p/∂Σ = ½ ∂²p/∂η∂η′.
"""

import math
from typing import Any

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from dyadflow.models.design import Floats
from dyadflow.models.kernels.compiling import inline
from dyadflow.models.kernels.interfaces import DYAD_TERMS, EMPTY_GRID
from dyadflow.models.kernels.lanes import (
    LANES,
    Vector,
    as_bits,
    double,
    filled,
    larger,
    load,
    loader,
    nearest,
    single,
    store,
)
from dyadflow.models.kernels.shuffles import dealt

CELL = 8  # floats in a cell, of which five are used
REACH = 3  # of the difference and spline filters
MOST_CELLS = 1500  # along one side; a wider range of η than this spans is a diverging sampler

load_cell, _load_tile = loader(CELL), loader(LANES * CELL)
call_dyad_terms, call_empty_grid = DYAD_TERMS.call, EMPTY_GRID.call


def _sharpening(power: int) -> tuple[float, ...]:
    """Taps that undo `power` blurs by a cubic B-spline: (arcsin s / s)^(4·power), s² = −δ²/4."""
    series = np.polynomial.Polynomial([1, 1 / 6, 3 / 40, 5 / 112]) ** (4 * power)
    taps, term = np.zeros(2 * REACH + 1), np.eye(2 * REACH + 1)[REACH]
    for coefficient in series.coef[: REACH + 1]:
        taps += coefficient * term
        term = np.convolve(term, [-0.25, 0.5, -0.25], "same")
    return tuple(taps[REACH:].tolist())


FOR_LOOKUP, FOR_MESH = _sharpening(1), _sharpening(2)
_FIRST = (0.0, 45 / 60, -9 / 60, 1 / 60)
_SECOND = (-490 / 180, 270 / 180, -27 / 180, 2 / 180)


@inline
def padded(count: int) -> int:
    return -(-count // LANES) * LANES


@inline
def blank_grid(low: float, high: float, step: float) -> tuple[Floats, int, float]:
    """A grid of NaN with room for the filters around [low, high]; no rows if that is too wide."""
    if not (high - low) / step < MOST_CELLS:
        return np.empty((0, 0)), 0, step
    first = math.floor(low / step) - 2 * REACH - 3
    size = math.floor(high / step) + 2 * REACH + 5 - first
    return np.full((size, padded(size) + LANES), np.nan), first, step


@inline
def _fill_gaps(values: Floats, first: int, step: float, terms: int, scales: Any) -> None:
    size, count = len(values), 0
    gaps = np.empty((2, size * size), np.int64)
    for i in range(size):
        for j in range(i + 1):
            if math.isnan(values[i, j]):
                gaps[0, count], gaps[1, count] = i, j
                count += 1
    width = padded(count)
    eta, out = np.zeros((2, width)), np.empty((5, width))
    for k in range(count):
        eta[0, k], eta[1, k] = (first + gaps[0, k]) * step, (first + gaps[1, k]) * step
    y, trials = np.zeros((2, width)), np.full((2, width), 1.0)
    call_dyad_terms(terms, (eta, y, trials, scales[0], scales[1], np.empty((0, 0)), out))
    for k in range(count):
        values[gaps[0, k], gaps[1, k]] = out[0, k]
    for i in range(size):
        for j in range(i):
            values[j, i] = values[i, j]


@inline
def _differences(values: Floats, i: int, j: int, down: int, across: int, step: float) -> Any:
    """Along one direction: the slope of log p, and p″/2p."""
    centre = load(values, (i, j))
    slope, bend = filled(centre, 0.0), centre * _SECOND[0]
    for k in range(1, REACH + 1):
        ahead = load(values, (i + k * down, j + k * across))
        behind = load(values, (i - k * down, j - k * across))
        slope += (ahead - behind) * _FIRST[k]
        bend += (ahead + behind) * _SECOND[k]
    return slope * (1 / step), (bend + slope * slope) * (0.5 / (step * step))


@inline
def tabulate(low: float, high: float, sigma: float, rho: float, terms: int, grid: int) -> Any:
    """(cells, first, step) at the grid's points, or no cells if the range is too wide."""
    values, first, step = call_empty_grid(grid, (low, high, sigma, rho))
    _fill_gaps(values, first, step, terms, (sigma, rho))
    size, sign = len(values), 1 if rho >= 0 else -1
    cells = np.empty((size, size + LANES, CELL), np.float32)
    parts = np.empty((5, LANES))
    for i in range(REACH, size - REACH):
        for j in range(REACH, size - REACH, LANES):
            slope1, spread1 = _differences(values, i, j, 1, 0, step)
            slope2, spread2 = _differences(values, i, j, 0, 1, step)
            # Σ = σ²|ρ| along a diagonal, plus σ²(1 − |ρ|) along each axis.
            shared, own = _differences(values, i, j, 1, sign, step)[1], spread1 + spread2
            store(parts, (0, 0), load(values, (i, j)))
            store(parts, (1, 0), slope1)
            store(parts, (2, 0), slope2)
            store(parts, (3, 0), (own + (shared - own) * abs(rho)) * (2 * sigma))
            store(parts, (4, 0), (shared - own) * (sign * sigma * sigma))
            for k in range(LANES):
                for part in range(CELL):
                    cells[i, j + k, part] = parts[part, k] if part < 5 else 0.0
    return cells, first, step


@inline
def _filtered(cells: Any, i: int, j: int, down: int, across: int, taps: Any) -> Vector:
    total = load_cell(cells, (i, j, 0)) * taps[0]
    for k in range(1, REACH + 1):
        ahead = load_cell(cells, (i + k * down, j + k * across, 0))
        total += (ahead + load_cell(cells, (i - k * down, j - k * across, 0))) * taps[k]
    return total


@inline
def spline_coefficients(cells: Any, taps: Any, result: Any) -> None:
    size = len(cells)
    line = np.empty((1, size, CELL), np.float32)
    for i in range(2 * REACH, size - 2 * REACH):
        for j in range(REACH, size - REACH):
            store(line, (0, j, 0), _filtered(cells, i, j, 1, 0, taps))
        for j in range(2 * REACH, size - 2 * REACH):
            store(result, (i, j, 0), _filtered(line, 0, j, 0, 1, taps))


@inline
def _cubic(t: Any) -> Any:
    """The weights of four cells, for a point the fraction t past the second."""
    s = 1.0 - t
    inner, outer = 2 / 3 + t * t * (0.5 * t - 1.0), 2 / 3 + s * s * (0.5 * s - 1.0)
    return s * s * s * (1 / 6), inner, outer, t * t * t * (1 / 6)


@inline
def spline_weights(position: float) -> tuple[int, tuple[float, float, float, float]]:
    """For a position of at least 1, in cells: the first of its four cells, and their weights."""
    cell = int(position)
    return cell - 1, _cubic(position - cell)


@inline
def _blend(coefficients: Any, i: int, j: int, row_weights: Any, weights: Any) -> Vector:
    total = filled(load_cell(coefficients, (i, j, 0)), 0.0)
    for k in range(4):
        line = load_cell(coefficients, (i + k, j, 0)) * weights[0]
        for m in range(1, 4):
            line += load_cell(coefficients, (i + k, j + m, 0)) * weights[m]
        total += line * row_weights[k]
    return total


@inline
def interpolate(coefficients: Any, down: float, across: float) -> Vector:
    i, row_weights = spline_weights(down)
    j, weights = spline_weights(across)
    return _blend(coefficients, i, j, row_weights, weights)


@inline
def negligible_below(high: float, sigma: float, rho: float) -> float:
    """The η under which a direction adds less than 2·10⁻⁸ to log p(0, 0), if no η is above `high`.

    With ρ < 0, silence in a likely direction raises the other one's dyad effect.
    """
    return -18.0 - 0.5 * sigma * sigma - (max(high, 0.0) if rho < 0 else 0.0)


@inline
def look_up(table: Any, floor: float, forth: Vector, back: Vector, scratch: Any) -> Any:
    """DYAD_TERMS of a tile of empty dyads, from (coefficients, first, step).

    η is raised to the floor, and a dyad that is below it both ways is skipped.
    """
    coefficients, first, step = table
    w, cells = scratch
    for row, eta in ((0, forth), (5, back)):
        position = larger(eta, floor) * (1 / step) - first
        cell = nearest(position - 0.5)
        store(w, (row + 4, 0), single(cell - 1.0))
        weights = _cubic(single(position - cell))
        for k in range(4):
            store(w, (row + k, 0), weights[k])
    store(cells, (0, 0), filled(_load_tile(cells, (0, 0)), 0.0))
    left = as_bits(larger(forth, back) > floor)
    while left:
        n = np.uint64(trailing_zeros(left))
        left &= left - 1
        down, across = (w[0, n], w[1, n], w[2, n], w[3, n]), (w[5, n], w[6, n], w[7, n], w[8, n])
        store(
            cells, (np.int64(n), 0), _blend(coefficients, int(w[4, n]), int(w[9, n]), down, across)
        )
    x = dealt(_load_tile(cells, (0, 0)))
    return double(x[0]), double(x[1]), double(x[2]), double(x[3]), double(x[4])


@inline
def look_up_scratch() -> Any:
    """For each direction four rows of weights and one of cells; and each dyad's result."""
    return np.empty((10, LANES), np.float32), np.empty((LANES, CELL), np.float32)
