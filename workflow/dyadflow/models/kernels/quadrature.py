"""The integral over a dyad's two effects, for outcomes in an exponential family.

    p(y₁, y₂) ∝ ∫∫ exp(y₁x₁ − n₁A(x₁) + y₂x₂ − n₂A(x₂)) N(x; η, σ²[[1, ρ], [ρ, 1]]) dx

The integrand is log-concave but far from Gaussian when σ is large: a long tail on one side and a
wall on the other. Gauss–Hermite rules fail there. The trapezoid rule does not, and its error falls
exponentially with the step. So we find the mode m and march outwards, row by row, until the
integrand is negligible. With t = x₁ − m₁, u = x₂ − m₂ and w = u − ρt, each row holds t fixed and
starts on the ridge. Terms relative to the mode are small, so the march uses single precision.

A family is three functions. `cumulant(x)` gives A, A′ and A″. From `mode` = (A′(m), A″(m)) and
`shift` = (exp(v) − 1, exp(v)), `rise(mode, shift)` gives A(m + v) − A(m), and `moved(mode, shift)`
A′ and A″ at m + v. The first form of the shift keeps its precision near the mode, the second far
below it.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from dyadflow.models.design import Floats
from dyadflow.models.kernels.compiling import inline
from dyadflow.models.kernels.functions import LOG_2PI, exp_single, expm1_single, log
from dyadflow.models.kernels.lanes import (
    LANES,
    Vector,
    anywhere,
    double,
    filled,
    larger,
    load,
    single,
    smaller,
    sqrt,
    store,
    where,
)
from dyadflow.models.kernels.laplace import NARROW, poisson_row

# The step is STEP / sqrt(curvature + WALL). WALL keeps it fine enough for the fall of exp(−eˣ)
# even where that lies far from the mode. Empty dyads are many, so their errors must be smaller.
STEP, EMPTY_STEP, WALL = 1.2, 1.0, 1.7
DEPTH, EMPTY_DEPTH = 10.5, 14.0  # the march stops this far below the mode, in log units
MOST_SIGMA = 30.0  # the likelihood is zero beyond it: far outside any fit, and a bound on the work
MOST_STEPS = 300  # each way; enough for MOST_SIGMA


@inline
def _shift(v: Vector) -> Any:
    return expm1_single(v), exp_single(smaller(v, 60.0))


@inline
def _grown(shift: Any, growth: Vector) -> Any:
    return shift[0] + (growth + shift[0] * growth), shift[1] + shift[1] * growth


def integrator(
    cumulant: Callable[..., Any],
    rise: Callable[..., Any],
    moved: Callable[..., Any],
    poisson: bool = False,
) -> Callable[..., None]:
    """Makes `integrate(eta, y, trials, sigma, rho, uniforms, out)` for one family.

    `out` takes the log integral and its derivatives in η₁, η₂, σ and ρ. Where `uniforms` has its
    two rows, out[5] takes a draw of g₁ given y: a node picked by weight from a randomly shifted
    grid is an exact draw. An unobserved direction has no trials. If `poisson`, narrow rows need
    no march.
    """

    @inline
    def find_mode(e1: Vector, e2: Vector, data: Any, precision: float, rho: float) -> Any:
        y1, y2, n1, n2 = data
        start1, start2 = log((y1 + 0.5) / larger(n1, 1.0)), log((y2 + 0.5) / larger(n2, 1.0))
        x1, x2 = where(n1 > 0.0, start1, e1), where(n2 > 0.0, start2, e2)
        coupling = rho * precision
        rounds = 0
        while True:
            a1, mean1, var1 = cumulant(x1)
            a2, mean2, var2 = cumulant(x2)
            pull1 = y1 - precision * (x1 - e1) + coupling * (x2 - e2)
            pull2 = y2 - precision * (x2 - e2) + coupling * (x1 - e1)
            g1, g2 = pull1 - n1 * mean1, pull2 - n2 * mean2
            h1, h2 = n1 * var1 + precision, n2 * var2 + precision
            inverse = 1.0 / (h1 * h2 - coupling * coupling)
            s1, s2 = (h2 * g1 + coupling * g2) * inverse, (h1 * g2 + coupling * g1) * inverse
            rounds += 1
            if rounds > 200 or not anywhere(g1 * s1 + g2 * s2 > 1e-3):
                peak = y1 * x1 - n1 * a1 + y2 * x2 - n2 * a2
                return x1, x2, peak, (pull1, n1, mean1, var1), (pull2, n2, mean2, var2)
            # Newton overshoots when it climbs an exponential, so limit the steps upwards. Steps
            # of at most 1 each way always gain, which ends a cycle between a logistic's two flats.
            excess1, excess2 = s1 / larger(start1 - x1, 1.0), s2 / larger(start2 - x2, 1.0)
            if rounds > 10:
                excess1, excess2 = abs(s1), abs(s2)
            excess1, excess2 = where(n1 > 0.0, excess1, 0.0), where(n2 > 0.0, excess2, 0.0)
            damping = 1.0 / larger(larger(excess1, excess2), 1.0)
            x1, x2 = x1 + damping * s1, x2 + damping * s2

    @inline
    def row(side: Any, precision: float, u: Vector, w: Vector, e: Any, plan: Any) -> Any:
        """The sums of the integrand times 1, w and w² along one row."""
        pull, trials, mode = side
        step, level, floor = plan
        s0, s1, s2 = filled(u, 0.0), filled(u, 0.0), filled(u, 0.0)
        half = filled(u, 0.5 * precision)
        level, pull = level + pull * u - half * w * w, pull - precision * w
        growth = expm1_single(step)
        at, e_at = s0, e
        for _ in range(2):
            for _ in range(MOST_STEPS):
                height = level + at * (pull - half * at) - trials * rise(mode, e_at)
                weight = exp_single(height)
                moment = weight * at
                s0, s1, s2 = s0 + weight, s1 + moment, s2 + moment * at
                if not anywhere(height > floor):
                    break
                at, e_at = at + step, _grown(e_at, growth)
            step, growth = -step, -growth / (1.0 + growth)
            at, e_at = step, _grown(e, growth)
        return s0 * step, (s1 + w * s0) * step, (s2 + w * (2.0 * s1 + w * s0)) * step

    @inline
    def closed_form(eta: Floats, y: Floats, trials: Floats, out: Floats) -> None:
        for i in range(0, y.shape[1], LANES):
            zero = value = filled(load(y, (0, i)), 0.0)
            for side in range(2):
                x, count, n = load(eta, (side, i)), load(y, (side, i)), load(trials, (side, i))
                a, mean, _ = cumulant(x)
                value += count * x - n * a
                store(out, (1 + side, i), count - n * mean)
                store(out, (3 + side, i), zero)
            store(out, (0, i), value)

    @inline
    def integrate(
        eta: Floats,
        y: Floats,
        trials: Floats,
        sigma: float,
        rho: float,
        uniforms: Floats,
        out: Floats,
    ) -> None:
        if sigma == 0:
            closed_form(eta, y, trials, out)
            return
        if not 1e-9 < sigma < MOST_SIGMA:
            out.fill(-math.inf)
            return
        drawing = len(uniforms) > 0
        marginal = 1 / (sigma * sigma)
        precision = marginal / (1 - rho * rho)
        normaliser = 0.5 * math.log(marginal * precision) - LOG_2PI
        rows = np.empty((2 * MOST_STEPS, 2, LANES), np.float32)
        for i in range(0, y.shape[1], LANES):
            e1, e2 = load(eta, (0, i)), load(eta, (1, i))
            y1, y2 = load(y, (0, i)), load(y, (1, i))
            data = y1, y2, load(trials, (0, i)), load(trials, (1, i))
            x1, x2, peak, first, second = find_mode(e1, e2, data, precision, rho)
            pull1, n1 = single(first[0]), single(first[1])
            mode1 = single(first[2]), single(first[3])
            side = single(second[0]), single(second[1]), (single(second[2]), single(second[3]))
            curvature2 = side[1] * side[2][1]
            empty = single(y1 + y2) < 0.5
            fineness = where(empty, EMPTY_STEP, filled(n1, STEP))
            floor = where(empty, -EMPTY_DEPTH, filled(n1, -DEPTH))
            shared = rho * rho * precision * curvature2 / (precision + curvature2)
            step = fineness / sqrt(n1 * mode1[1] + shared + (marginal + WALL))
            zero = filled(step, 0.0)
            origin = single(load(uniforms, (0, i)) - 0.5) * step if drawing else zero

            total = sum_t = sum_tt = sum_w = sum_ww = sum_tw = r0 = r1 = r2 = zero
            count = 0
            for sign in (1.0, -1.0):
                t = origin if sign > 0 else origin - step
                before, u, slope, curvature = zero, zero, zero, curvature2
                for _ in range(MOST_STEPS):
                    level = t * (pull1 - 0.5 * marginal * t) - n1 * rise(mode1, _shift(t))
                    if rho != 0 or count == 0:
                        # One Newton step follows the ridge; the sums hold wherever it lands.
                        u += (slope + rho * precision * (t - before)) / (precision + curvature)
                        w, before = u - rho * t, t
                        e = _shift(u)
                        mean, curvature = moved(side[2], e)
                        curvature *= side[1]
                        slope = side[0] - side[1] * mean - precision * w
                        base = level if rho != 0 else zero
                        if poisson and precision >= NARROW:
                            base += side[0] * u - 0.5 * precision * w * w
                            height = base - side[1] * rise(side[2], e)
                            r0, r1, r2 = poisson_row(precision, curvature, slope, height, w)
                        else:
                            row_step = fineness / sqrt(curvature + (precision + WALL))
                            r0, r1, r2 = row(side, precision, u, w, e, (row_step, base, floor))
                    scale = filled(t, 1.0) if rho != 0 else exp_single(level)
                    s0, s1 = scale * r0, scale * r1
                    total, sum_t, sum_tt = total + s0, sum_t + s0 * t, sum_tt + s0 * t * t
                    sum_w, sum_ww, sum_tw = sum_w + s1, sum_ww + scale * r2, sum_tw + s1 * t
                    store(rows, (count, 0, 0), total)
                    store(rows, (count, 1, 0), t)
                    count += 1
                    if not anywhere(s0 > total * exp_single(floor)):
                        break
                    t += sign * step

            # The derivatives are posterior means of the prior's, in z = g₁ and v = g₂ − ρg₁.
            inverse = 1.0 / double(total)
            z0 = x1 - e1
            v0 = x2 - e2 - rho * z0
            mean_t, mean_w = double(sum_t) * inverse, double(sum_w) * inverse
            zz = z0 * (z0 + 2.0 * mean_t) + double(sum_tt) * inverse
            vv = precision * (v0 * (v0 + 2.0 * mean_w) + double(sum_ww) * inverse)
            zv = z0 * (v0 + mean_w) + v0 * mean_t + double(sum_tw) * inverse
            prior = normaliser - 0.5 * (marginal * z0 * z0 + precision * v0 * v0)
            store(out, (0, i), peak + prior + log(double(total) * double(step)))
            store(out, (1, i), marginal * (z0 + mean_t) - rho * precision * (v0 + mean_w))
            store(out, (2, i), precision * (v0 + mean_w))
            store(out, (3, i), (marginal * zz + vv - 2.0) * (1 / sigma))
            store(out, (4, i), precision * zv + (1.0 - vv) * (rho / (1 - rho * rho)))
            if drawing:
                target, picked = single(load(uniforms, (1, i))) * total, zero
                for k in range(count - 1, -1, -1):
                    picked = where(load(rows, (k, 0, 0)) < target, picked, load(rows, (k, 1, 0)))
                store(out, (5, i), z0 + double(picked))

    return integrate
