"""Short Hamiltonian paths that keep most of their momentum, and seldom go to waste.

Keeping momentum (Horowitz, 1991) carries a chain along flat ridges, but a rejected path turns it
round. Sequential proposals (Park and Atchadé, 2020) make that rare: the limit on the energy is
drawn first, and the path goes on until a set number of its points have been under it. From the
end, the same rule leads back to the start, so the posterior stays exact.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from dyadflow.models.design import Floats

STRIDES = 0.7, 1.0  # the range of a path's step, as a multiple of the tuned one
CREEPING, CREEP = 0.05, 0.3  # this share of paths has that stride, to get out of narrow places
DIVERGENT = 1000  # energy above the limit
KEPT = 0.78  # of the momentum, from one path to the next
PATIENCE = 5  # a path is given up when this many times its points are over the limit in a row


class Integrator(NamedTuple):
    kicks: tuple[float, ...]  # the shares of a step's push, with equal moves between them
    reach: float  # its step, as a multiple of a tuned leapfrog's
    path: float  # the usual length, in SDs of the whitened posterior


LEAPFROG = Integrator((0.5, 0.5), 1.0, 1.1)
# Blanes, Casas and Sanz-Serna (2014): less error for each gradient, where the stiffness is even.
TWO_STAGES = Integrator((0.21, 0.58, 0.21), 2.5, 1.4)


class Paths:
    """`density` gives (log density, gradient), `metric` is PyMC's, and `step` has been tuned."""

    def __init__(
        self,
        density: Callable[[Floats], tuple[float, Floats]],
        metric: Any,
        step: float,
        most_steps: float = math.inf,
        integrator: Integrator = LEAPFROG,
    ) -> None:
        self._density, self._metric, self._kicks = density, metric, integrator.kicks
        self._step = step * integrator.reach
        self._length = min(integrator.path / self._step, most_steps)
        self._momentum = metric.random()
        self.diverged = False  # whether the last path did

    def wander(self, start: Floats, rng: np.random.Generator, boldness: float = 1.0) -> Floats:
        """A path of random stride and length. `boldness` multiplies its steps."""
        stride = rng.uniform(*STRIDES)
        points = max(1, round(self._length * rng.uniform(0.6, 1.4) / stride))
        stride = CREEP if rng.random() < CREEPING else stride
        return self.follow(start, stride * boldness, points, rng)

    @np.errstate(over="ignore", invalid="ignore")  # a diverging path may overflow
    def follow(self, start: Floats, stride: float, points: int, rng: np.random.Generator) -> Floats:
        """The next point, by steps of `stride` times the tuned one."""
        momentum = KEPT * self._momentum + math.sqrt(1 - KEPT**2) * self._metric.random()
        self._momentum = -momentum
        point, step = start, stride * self._step
        height, slope = self._density(point)
        limit = self._metric.energy(momentum) - height + rng.standard_exponential()
        under = gap = 0
        first, *later = self._kicks
        while under < points:
            momentum += first * step * slope
            for kick in later:
                point = point + step / len(later) * self._metric.velocity(momentum)
                height, slope = self._density(point)
                momentum += kick * step * slope
            excess = self._metric.energy(momentum) - height - limit
            under, gap = (under + 1, 0) if excess < 0 else (under, gap + 1)
            self.diverged = not excess < DIVERGENT
            if self.diverged or gap > PATIENCE * points:
                return start
        self._momentum = momentum
        return point
