"""Counts: y ~ Poisson(exp(η + g))."""

import math
from typing import Any

import numpy as np
from scipy.special import gammaln

from dyadflow.models.design import Floats
from dyadflow.models.kernels import links
from dyadflow.models.kernels.compiling import inline, kernel
from dyadflow.models.kernels.functions import exp, log
from dyadflow.models.kernels.lanes import LANES, Vector, filled, load, store, where
from dyadflow.models.kernels.quadrature import MOST_SIGMA, integrator
from dyadflow.models.kernels.small_counts import terms_by_table
from dyadflow.models.kernels.table import blank_grid, padded
from dyadflow.models.outcomes.outcome import Outcome, draw_by_quadrature

GRID_STEP = 0.4
TAIL = 6.2  # SDs that a normal rule covers; what it leaves out is small beside LEAST_MASS
LEAST_MASS = 1e-5  # smaller values of p(0, 0) are integrated directly


@inline
def _cumulant(x: Vector) -> Any:
    rate = exp(x)
    return rate, rate, rate


@inline
def _rise(mode: Any, shift: Any) -> Vector:
    return mode[0] * shift[0]


@inline
def _moved(mode: Any, shift: Any) -> Any:
    rate = mode[0] + mode[0] * shift[0]
    return rate, rate


_integrate = integrator(_cumulant, _rise, _moved, poisson=True)


@kernel
def dyad_terms(
    eta: Floats, y: Floats, trials: Floats, sigma: float, rho: float, uniforms: Floats, out: Floats
) -> None:
    _integrate(eta, y, trials, sigma, rho, uniforms, out)


@inline
def _normal_rule(sd: float, step: float) -> tuple[Floats, Floats]:
    half = int(TAIL * sd / step) + 1 if sd > 0 else 0
    points, weights, total = np.zeros(2 * half + 1), np.full(2 * half + 1, 1.0), 1.0
    for k in range(1, half + 1):
        points[half + k], points[half - k] = k * step, -k * step
        weights[half + k] = weights[half - k] = math.exp(-0.5 * (k * step / sd) ** 2)
        total += 2 * weights[half + k]
    for k in range(len(weights)):
        weights[k] /= total
    return points, weights


@kernel
def empty_grid(low: float, high: float, sigma: float, rho: float) -> Any:
    """With g₁ = s + e₁ and g₂ = ±s + e₂, p(0, 0) = E_s[F(η₁ + s)·F(η₂ ± s)]: a matrix product.

    F(x) = E_e[exp(−exp(x + e))]. Where s is wide its rule lies on the grid's own lattice, so that
    one line of F serves every value of s.
    """
    values, first, step = blank_grid(low, high, GRID_STEP)
    size = len(values)
    if not (size and 0 < sigma < MOST_SIGMA):
        return values, first, step
    shared_sd, own_sd = sigma * math.sqrt(abs(rho)), sigma * math.sqrt(1 - abs(rho))
    own, own_weights = _normal_rule(own_sd, 1 / math.hypot(1 / (0.85 * own_sd), 1 / 0.45))
    for k in range(len(own)):
        own[k] = -math.exp(own[k])
    on_lattice = shared_sd >= 0.5
    shared, weights = _normal_rule(shared_sd, step if on_lattice else 0.8 * shared_sd)
    count, width = len(shared), padded(size)
    stride = 1 if on_lattice else width  # F(grid[i] + shared[k]) is line[k·stride + i]
    line = np.empty(padded((count - 1) * stride + width))
    for i in range(len(line)):
        k = 0 if on_lattice else i // width
        line[i] = (first + i - k * width) * step + shared[k]
    for i in range(0, len(line), LANES):
        rate = exp(load(line, (i,)))
        total = filled(rate, 0.0)
        for k in range(len(own)):
            total += exp(rate * own[k]) * own_weights[k]
        store(line, (i,), total)
    for i in range(size):
        for j in range(0, i + 1, LANES):
            total = filled(load(line, (0,)), 0.0)
            for k in range(count):
                mirror = k if rho > 0 else count - 1 - k
                weight = weights[k] * line[np.uint64(k * stride + i)]
                total += load(line, (mirror * stride + j,)) * weight
            store(values, (i, j), where(total > LEAST_MASS, log(total), math.nan))
    return values, first, step


def _simulate(x: Floats, trials: Floats, rng: np.random.Generator) -> Floats:
    return rng.poisson(np.exp(np.minimum(x, 40))).astype(float)  # numpy refuses larger rates


def _location(y: Floats, trials: Floats, offset: Floats, weight: Floats) -> tuple[float, float]:
    return math.log(((weight * y).sum() + 0.5) / (weight * trials * np.exp(offset)).sum()), 1.0


OUTCOME = Outcome(
    dyad_terms=dyad_terms,
    log_constant=lambda y, trials: -gammaln(y + 1),
    draw_first=draw_by_quadrature(dyad_terms),
    simulate=_simulate,
    mean=lambda eta, g, trials: np.exp(eta + g),
    working=lambda y, trials: (np.log(y + 0.3), y),
    location=_location,
    link_curve=links.log,
    empty_grid=empty_grid,
    table_from=500,
    terms_by_table=terms_by_table,
)
