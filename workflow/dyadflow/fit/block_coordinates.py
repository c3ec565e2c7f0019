"""Coordinates for the intercept and a block matrix, which suit any of the blocks in any role.

Rates add up, so one that is too low to matter ranges over its prior while a high one is known
closely. No one step suits both, and a chain could not switch a rate on or off. The intercept, as
the entries' mean, is known only as well as their SD allows. Arrays and tensors both work here.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple, Self

import numpy as np

from dyadflow.models.design import Floats

_CONVEXITIES: dict[str, Callable[[float], float]] = {  # the inverse link's f″/f′ at η
    "log": lambda eta: 1.0,
    "logit": lambda eta: -math.tanh(eta / 2),
    "probit": lambda eta: -eta,
    "identity": lambda eta: 0.0,
}


def convexity_at(link: str, typical: float, unit: float) -> float:
    """Kept away from zero, so that it can divide."""
    bend = _CONVEXITIES[link](typical)
    return math.copysign(max(abs(bend), 0.05 / unit), bend)


class BlockCoordinates(NamedTuple):
    """An entry's coordinate rises by 1/sd a unit of η, and past the knee by `steepness` more.

    The bend is a hyperbola, whose inverse has a closed form. Where most pairs have a tie it is the
    low entries that matter, and a negative convexity swaps the sides.
    """

    typical: Any  # η between two average nodes
    convexity: Any
    knee: Any
    steepness: Any
    least_spread: Any  # of the intercept

    @classmethod
    def of(cls, link: str, typical: float, unit: float, information: Floats, blur: float) -> Self:
        """`blur` is the SD of what else is added to an entry, across its pairs.

        Active pairs make a low entry matter, so it lowers the knee. It also widens the bend, whose
        half-width is 2/convexity.
        """
        bend = _CONVEXITIES[link](typical)
        knee = typical + 1.5 * bend / (bend**2 + 0.2) - 0.4 * blur * math.tanh(2 * bend)
        convexity = convexity_at(link, typical, unit)
        convexity /= math.hypot(1, convexity * blur / 2)
        return cls(typical, convexity, knee, np.sqrt(information), 0.12 * unit)

    def level(self, sd: Any) -> tuple[Any, Any]:
        """Roughly, the intercept's mean and SD if entries of this SD give the typical rate.

        The excess is a fit to the log of the mean of nine log-normals.
        """
        excess = (
            1.45 * self.convexity * sd**2 / (((self.convexity * sd) ** 2 + 1.6**2) ** 0.5 + 1.6)
        )
        return self.typical - excess, (self.least_spread**2 + 0.2 * sd**2) ** 0.5

    def coordinate(self, eta: Any, level: Any, sd: Any) -> Any:
        past = eta - self.knee
        return (eta - level) / sd + self.steepness * (past + self._root(past)) / 2

    def eta(self, coordinate: Any, level: Any, sd: Any) -> Any:
        x, half = coordinate + (level - self.knee) / sd, self.steepness / 2
        slopes = (1 / sd + self.steepness) / sd  # the product of those on the two sides
        return self.knee + ((1 / sd + half) * x - half * self._root(x, slopes)) / slopes

    def slope(self, eta: Any, sd: Any) -> Any:
        """Of the coordinate in η."""
        past = eta - self.knee
        return 1 / sd + self.steepness * (1 + past / self._root(past)) / 2

    def _root(self, x: Any, floor: Any = 1.0) -> Any:
        return ((x * self.convexity) ** 2 + 4 * floor) ** 0.5 / self.convexity
