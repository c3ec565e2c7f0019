"""Scales for variables whose entries trade roles, as mixed blocks do where the structure is weak.

The data pin the largest entries of a block matrix and leave the others almost free. A scale learned
while an entry is free is far too long once it is the largest, and the chain sticks there. So every
other path gives all entries a short, common scale.
"""

from dataclasses import dataclass

import numpy as np

from dyadflow.fit.target import Target
from dyadflow.models.design import Floats

COMMON = 1.25  # the common scale, in units of one over the root mean square slope


@dataclass(frozen=True)
class Cautious:
    """A target in coordinates of these `scales`. Times `boldness`, each is its entry's own."""

    target: Target
    scales: Floats
    boldness: Floats

    @classmethod
    def from_draws(cls, target: Target, points: Floats, swapping: tuple[str, ...]) -> Cautious:
        steepness = np.mean([target(point)[1] ** 2 for point in points], axis=0)
        # No variance is below 1 / steepness (Cramér–Rao), though that of a few draws can be.
        own = (np.maximum(points.var(axis=0), 1 / steepness) / steepness) ** 0.25
        scales = own.copy()
        for places in (target.places[name] for name in swapping):
            # Any entry may become the steepest, but no node becomes another.
            steep = steepness[places]
            pooled = steep.mean() if target.is_by_node[places].all() else steep.max()
            scales[places] = np.minimum(own[places], COMMON / np.sqrt(pooled))
        return cls(target, scales, own / scales)

    def point(self, white: Floats) -> Floats:
        return white * self.scales

    def __call__(self, white: Floats) -> tuple[float, Floats]:
        value, gradient = self.target(self.point(white))
        return value, gradient * self.scales
