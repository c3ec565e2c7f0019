"""Hamiltonian paths that seldom go to waste: the sequential proposals of Park and Atchadé (2020).

Plain HMC throws a path away if its last point has too much energy. Here the limit on the energy is
drawn first, and the path goes on until a set number of its points have been under that limit. From
the end, the same rule leads back to the start, so the posterior stays exact.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from dyadflow.models.design import Floats

DIVERGENT = 1000  # energy above the limit


@dataclass
class Paths:
    density: Callable[[Floats], tuple[float, Floats]]  # (log density, gradient)
    metric: Any  # one of PyMC's potentials
    step: float  # the one that was tuned
    divergences: int = 0

    def follow(self, start: Floats, stride: float, points: int, rng: np.random.Generator) -> Floats:
        """The next draw, by steps of `stride` times the tuned one.

        Long strides may fail at times, so a divergence counts only if the tuned step has it too.
        """
        setting_out = start, self.metric.random(), rng.standard_exponential()
        end = self._end(*setting_out, stride * self.step, points)
        if end is not None:
            return end
        if stride <= 1 or self._end(*setting_out, self.step, round(points * stride)) is None:
            self.divergences += 1
        return start

    def _end(
        self, start: Floats, momentum: Floats, slack: float, step: float, points: int
    ) -> Floats | None:
        """None if it diverges; the start if more than `points` in a row are over the limit."""
        point, momentum = start, momentum.copy()
        height, slope = self.density(point)
        limit = self.metric.energy(momentum) - height + slack
        under = gap = 0
        while under < points:
            momentum += 0.5 * step * slope
            point = point + step * self.metric.velocity(momentum)
            height, slope = self.density(point)
            momentum += 0.5 * step * slope
            excess = self.metric.energy(momentum) - height - limit
            under, gap = (under + 1, 0) if excess < 0 else (under, gap + 1)
            if not excess < DIVERGENT:
                return None
            if gap > points:
                return start
        return point
