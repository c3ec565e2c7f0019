"""Ties: y = 1 where η + g > 0, with g standard normal. A dyad's likelihood is an orthant."""

import math
from typing import Any

import numpy as np
from scipy.special import ndtr, ndtri

from dyadflow.models.design import Floats
from dyadflow.models.kernels import links
from dyadflow.models.kernels.compiling import inline, kernel
from dyadflow.models.kernels.functions import LOG_2PI, SQRT_2PI, exp, log_normal_cdf, tail_factor
from dyadflow.models.kernels.lanes import LANES, Vector, anywhere, filled, lane, load, store, where
from dyadflow.models.kernels.orthant import quick_orthant, rule_for, tail_orthant
from dyadflow.models.kernels.table import blank_grid
from dyadflow.models.outcomes.outcome import Outcome


@inline
def _slope(h: Vector, x: Vector, base: Vector, corner: Vector) -> Vector:
    """∂log Φ₂/∂h = φ(h)·Φ(x)/Φ₂, where `corner` is φ(h)·exp(−x²/2)/Φ₂ for h and k alike."""
    tail = tail_factor(x) * corner
    return where(x < 0.0, tail, exp(base - 0.5 * h * h) - tail)


@kernel
def dyad_terms(
    eta: Floats, y: Floats, trials: Floats, sigma: float, rho: float, uniforms: Floats, out: Floats
) -> None:
    rule, rest = rule_for(rho), math.sqrt(1 - rho * rho)
    for i in range(0, y.shape[1], LANES):
        sign1, sign2 = 2.0 * load(y, (0, i)) - 1.0, 2.0 * load(y, (1, i)) - 1.0
        seen1, seen2 = load(trials, (0, i)), load(trials, (1, i))
        h, k = sign1 * load(eta, (0, i)), sign2 * load(eta, (1, i))
        both = seen1 * seen2
        r = sign1 * sign2 * rho
        joint = filled(h, 0.0)
        if rho != 0 and anywhere(both > 0.0):
            joint, margin = quick_orthant(h, k, r * (1 / abs(rho)), rule)
            if anywhere(margin * both < 0.0):
                store(out, (0, i), joint)
                for at in range(LANES):
                    if lane(margin, at) < 0:
                        out[0, i + at] = tail_orthant(lane(h, at), lane(k, at), lane(r, at))
                joint = load(out, (0, i))
        r, value = r * both, joint
        if anywhere(abs(r) < 1e-300):  # a lone or independent direction is a plain probit
            plain = log_normal_cdf(h) * seen1 + log_normal_cdf(k) * seen2
            value = where(abs(r) < 1e-300, plain, joint)
        scale = 1.0 + both * (1 / rest - 1)
        given_h, given_k = (k - r * h) * scale, (h - r * k) * scale
        base = -0.5 * LOG_2PI - value
        corner = both * exp(base - 0.5 * (h * h + given_h * given_h))
        store(out, (0, i), value)
        store(out, (1, i), seen1 * sign1 * _slope(h, given_h * both, base, corner))
        store(out, (2, i), seen2 * sign2 * _slope(k, given_k * both, base, corner))
        store(out, (3, i), filled(h, 0.0))
        store(out, (4, i), sign1 * sign2 * corner * scale * (1 / SQRT_2PI))


@kernel
def empty_grid(low: float, high: float, sigma: float, rho: float) -> Any:
    """The surface folds along a diagonal as |ρ| nears 1, so the step shrinks with it."""
    return blank_grid(low, high, 0.2 * (1 - abs(rho)) ** 0.4)


def _draw_first(
    eta: Floats, y: Floats, trials: Floats, sigma: float, rho: float, rng: np.random.Generator
) -> Floats:
    """Inverts the likelihood itself: P(±g > t | y) is its value at ±η = −t over that at η.

    The log of that is concave in t, so Newton's method is safe. An unobserved direction is
    treated as a tie that was certain.
    """
    seen = trials[0] > 0
    y = np.stack([np.where(seen, y[0], 1.0), y[1]])
    sign = 2 * y[0] - 1
    bound = np.stack([np.where(seen, eta[0] / sigma, 30.0), eta[1] / sigma])
    trials = np.stack([np.ones_like(sign), trials[1]])
    out, unused = np.empty((5, y.shape[1])), np.empty((0, 0))
    dyad_terms(bound, y, trials, 1.0, rho, unused, out)
    target = out[0] - rng.standard_exponential(len(sign))
    bound[0] = sign * np.minimum(sign * bound[0], 0.0)
    for _ in range(100):
        dyad_terms(bound, y, trials, 1.0, rho, unused, out)
        step = np.clip((target - out[0]) / np.maximum(sign * out[1], 1e-300), -1.5, 1.5)
        bound[0] += sign * step
        if np.abs(step).max() < 1e-2:
            break
    return -sigma * bound[0]


def _location(y: Floats, trials: Floats, offset: Floats, weight: Floats) -> tuple[float, float]:
    share = ((weight * y).sum() + 0.5) / ((weight * trials).sum() + 1)
    return float(ndtri(share) - np.average(offset, weights=weight * trials)), 1.0


def _working(y: Floats, trials: Floats) -> tuple[Floats, Floats]:
    """The rarer value puts η + g in a normal's tail, whose variance is about a quarter."""
    rare = y if y.sum() < trials.sum() / 2 else trials - y
    return 2.0 * y - 1, np.where(rare > 0, 4.0, 0.0)


OUTCOME = Outcome(
    dyad_terms=dyad_terms,
    log_constant=lambda y, trials: np.zeros_like(y),
    draw_first=_draw_first,
    simulate=lambda x, trials, rng: (x > 0).astype(float),
    mean=lambda eta, g, trials: ndtr(eta),
    working=_working,
    location=_location,
    link_curve=links.probit,
    empty_grid=empty_grid,
    table_from=20_000,
)
