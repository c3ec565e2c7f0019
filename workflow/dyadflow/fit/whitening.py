"""Coordinates in which the posterior is roughly standard normal, from its curvature.

A network model has a few long ridges, such as that between σ and every node's level, which a
diagonal metric cannot follow. A hundred gradients find them; NUTS would spend thousands.
"""

from typing import Self

import numba
import numpy as np

from dyadflow.fit.curvature import Curvature, scaled
from dyadflow.fit.target import Target
from dyadflow.models.design import Bools, Floats

CUTOFF = 1.5  # directions whose curvature is within this factor of the diagonal's are left to it
PLACES = 4  # the draws at which curvature is averaged


@numba.njit("f8[::1](f8[::1], f8[:, ::1], f8[::1])", cache=True, fastmath={"reassoc", "contract"})
def _stretch(x: Floats, axes: Floats, factors: Floats) -> Floats:
    """Multiplies x along each of these orthonormal axes by its factor."""
    out = x.copy()
    for k in range(len(axes)):
        along = 0.0
        for i in range(len(x)):
            along += axes[k, i] * x[i]
        along *= factors[k] - 1
        for i in range(len(x)):
            out[i] += along * axes[k, i]
    return out


class Whitened:
    """Call it for the target's (log density, gradient) at white coordinates."""

    def __init__(
        self, target: Target, centre: Floats, scales: Curvature, among: Bools, flattest: float
    ) -> None:
        self.target, self._centre = target, centre
        self._forth = scales.sd, scales.nodes, scales.blocks
        self._back = scales.sd, scales.nodes, scales.transposed
        most = 40 if len(scales.blocks) else 24
        axes, curvatures = scales.extreme_directions(among, 2 * most + 2)
        curvatures = np.maximum(curvatures, flattest)
        extremity = np.abs(np.log(curvatures))
        keep = np.argsort(-extremity)[: min(most, (extremity > np.log(CUTOFF)).sum())]
        self._axes, self._lengths = axes[keep], curvatures[keep] ** -0.5

    @classmethod
    def at_summit(cls, target: Target, summit: Floats, rng: np.random.Generator) -> Self:
        """A structure may turn as it is sampled, so no direction among its variables is learned.

        A summit can be flatter than the posterior around it, or not quite a summit.
        """
        scales = Curvature(target, summit[None], rng)
        scales.scale_nodes()
        scales.scale_globals()
        return cls(target, summit, scales, ~target.is_drifting, flattest=0.04)

    @classmethod
    def from_draws(cls, target: Target, points: Floats, rng: np.random.Generator) -> Self:
        """For a target whose frame holds the structure still."""
        scales = Curvature(target, points[:: -(len(points) // -PLACES)], rng)
        scales.scale_node_blocks()
        scales.scale_globals()
        among = np.full(target.size, True)
        density = cls(target, points.mean(axis=0), scales, among, flattest=0.003)
        density._shorten_axes(points)
        return density

    def _shorten_axes(self, points: Floats) -> None:
        """An axis that looks flat at a few places may not be. The mean squared slope tells."""
        slopes = np.array([self(self.white(point))[1] for point in points]) @ self._axes.T
        self._lengths /= np.sqrt(np.maximum((slopes**2).mean(axis=0), 1.0))

    def near_centre(self, rng: np.random.Generator) -> Floats:
        """A summit is no typical draw, and chains should differ; but not by too steep a fall."""
        white = rng.standard_normal(self.target.size)
        lowest = self.target(self._centre)[0] - self.target.size - 10
        while not self(white)[0] > lowest:
            white *= 0.7
        return white

    def point(self, white: Floats) -> Floats:
        stretched = _stretch(np.array(white), self._axes, self._lengths)
        return self._centre + scaled(stretched, *self._forth)

    def white(self, point: Floats) -> Floats:
        sd, nodes, blocks = self._forth
        unscaled = scaled(point - self._centre, 1 / sd, nodes, np.linalg.inv(blocks))
        return _stretch(unscaled, self._axes, 1 / self._lengths)

    def __call__(self, white: Floats) -> tuple[float, Floats]:
        value, gradient = self.target(self.point(white))
        return value, _stretch(scaled(gradient, *self._back), self._axes, self._lengths)
