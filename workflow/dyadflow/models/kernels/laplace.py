"""One row of a Poisson dyad's integral in closed form, where the prior makes that row narrow.

Given g₁, a strong reciprocity leaves g₂ little room. The row's integrand is then close to a normal,
and Laplace's series converges fast. It is in 1/h and r = λ/h, where λ is the rate at the row's peak
and h = λ + the prior's precision. At r = 1 it is Stirling's series for Γ and its log's derivatives.
"""

import math
from typing import Any

from dyadflow.models.kernels.compiling import inline
from dyadflow.models.kernels.functions import exp_single
from dyadflow.models.kernels.lanes import Vector, sqrt

NARROW = 4.0  # the prior's precision from which the series is as precise as a march


@inline
def poisson_row(precision: float, rate: Vector, slope: Vector, height: Vector, w: Vector) -> Any:
    """The integrals of 1, w and w², from the log integrand's height and slope near its peak."""
    curvature = precision + rate
    inverse = 1.0 / curvature
    move = slope * inverse
    move -= 0.5 * rate * inverse * move * move
    height += move * (slope - move * (0.5 * curvature + rate * move * (1 / 6 + move * (1 / 24))))
    rate *= 1.0 + move * (1.0 + move * (0.5 + move * (1 / 6 + move * (1 / 24))))

    x = 1.0 / (precision + rate)
    r = rate * x
    gain = (r * (5 / 24) - 1 / 8) + x * (r * (11 / 48 + r * (r * (15 / 48) - 25 / 48)) - 1 / 48)
    lean = x * (r * (2 / 3 - r * (5 / 8)) - 1 / 8) - 0.5
    widening = (r - 0.5) + x * (r * (41 / 24 + r * (r * (25 / 8) - 109 / 24)) - 1 / 8)
    mass = exp_single(height + r * x * gain) * sqrt(x * (2 * math.pi))
    mean, variance = w + move + r * x * lean, x * (1.0 + r * x * widening)
    return mass, mass * mean, mass * (variance + mean * mean)
