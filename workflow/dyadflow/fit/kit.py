"""The PyMC variables that models are made of, each in coordinates that sample well.

All numbers enter as data and not as constants, so one compiled graph serves every data set.
"""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
import pymc as pm
import pytensor
import pytensor.tensor as pt
from scipy.special import logit

from dyadflow.fit.block_coordinates import BlockCoordinates, convexity_at
from dyadflow.models.design import Floats
from dyadflow.models.priors import Prior
from dyadflow.models.structures.structure import Tensor, Values

_ROUGH_LINKS: dict[str, Callable[[Tensor], Tensor]] = {
    "log": pt.log,
    "logit": lambda p: pt.log((p + 1e-9) / (1 + 1e-9 - p)),
    "probit": lambda p: pt.log((p + 1e-4) / (1 + 1e-4 - p)) / 1.8,
    "identity": lambda mean: mean,
}
_INVERSE_LINKS: dict[str, Callable[[Tensor], Tensor]] = {
    "log": pt.exp,
    "logit": pt.sigmoid,
    "probit": lambda eta: 0.5 * pt.erfc(-eta / np.sqrt(2)),
    "identity": lambda eta: eta,
}
_SCALE_PRIORS: dict[str, Callable[..., Tensor]] = {
    "Exponential": lambda name, rate: pm.Exponential(name, rate),
    "HalfNormal": lambda name, sd: pm.HalfNormal(name, sd),
    "Gamma": lambda name, shape, rate: pm.Gamma(name, shape, rate),
    "InverseChi": lambda name, df, sd: pm.CustomDist(
        name,
        df,
        sd,
        dist=lambda df, sd, size: pt.sqrt(pm.InverseGamma.dist(df / 2, df * sd**2 / 2, size=size)),
        default_transform=pm.distributions.transforms.log,
    ),
}


class PyMCKit:
    """Implements `structures.structure.Kit` inside the current PyMC model.

    For each continuous variable it records the shape, and how to get its coordinates from reported
    values. A variable without such a function is a linear map of its coordinates.
    """

    math: Any = pt
    level_prior: tuple[Tensor, float]  # the intercept's mean and SD
    level_guess: float
    typical: float  # roughly, η between two average nodes
    node_spread: float

    def __init__(
        self, priors: dict[str, Prior], link: str, directed: bool, unit: float, information: Floats
    ) -> None:
        self.directed, self.unit = directed, unit
        self.node_information, self.contrast_information = information
        self._priors, self._link = priors, link
        self.arrays: Values = {}
        self.reported: dict[str, Tensor] = {}
        self.shapes: dict[str, tuple[int, ...]] = {}
        self.own_parts: dict[str, Tensor] = {}  # of each normal: what its coordinate adds to it
        self.substitutes: dict[str, Tensor] = {}  # coordinates, as functions of a frame's
        self.log_jacobian: Tensor = 0.0  # of those functions
        self.coordinates: dict[str, Callable[[Values], Any]] = {}

    def data(self, name: str, values: Any) -> Tensor:
        self.arrays[name] = np.array(values, order="C", copy=None)
        return pytensor.shared(self.arrays[name], name=name, borrow=True)

    def report(self, name: str, value: Tensor) -> Tensor:
        self.reported[name] = value
        return value

    def _record(
        self, variable: Tensor, shape: tuple[int, ...], find: Callable[[Values], Any]
    ) -> None:
        self.shapes[variable.name], self.coordinates[variable.name] = shape, find

    def scale(self, name: str) -> Tensor:
        variable = _SCALE_PRIORS[self._priors[name].family](name, *self._arguments(name))
        self._record(variable, (), lambda values: np.log(values.get(name, self.unit)))
        return self.report(name, variable)

    def correlation(self, name: str) -> Tensor:
        (eta,) = self._arguments(name)
        half = pm.Beta(name, eta, eta)
        self._record(half, (), lambda values: logit((values.get(name, 0.0) + 1) / 2))
        return self.report(name, 2 * half - 1)

    def normal(
        self,
        name: str,
        sd: Tensor,
        information: Floats,
        mean: Tensor = None,
        more: Tensor = 0,
        pull: Tensor = None,
    ) -> Tensor:
        """Normal(mean, sd), centred as far as the data determine it.

        The coordinate is the variable over its posterior SD, if the data add this much precision.
        That is the centred form where they are rich and the non-centred one where they are thin.
        `more` adds to that precision, and `pull` is the slope of the data's log-likelihood at zero.
        All three affect only the speed, and never the distribution.
        """
        precision = self.data(f"{name}_information", information) + more
        stretch = pt.sqrt(1 + precision * sd**2)
        centre = 0.0 if mean is None else mean * precision * sd / stretch
        if pull is not None:
            centre, mean = centre - pull * sd / stretch, mean + pull * sd**2
        raw = pm.Normal(name, centre, stretch)
        own = self.own_parts[name] = raw * sd / stretch
        self.shapes[name] = information.shape
        return self.report(name, own if mean is None else own + mean / stretch**2)

    @property
    def convexity(self) -> float:
        return convexity_at(self._link, self.typical, self.unit)

    @cached_property
    def level(self) -> Tensor:
        return self.location("level", *self.level_prior, self.level_guess, self.unit)

    def about_level(self, name: str, sd: Tensor, information: Floats, blur: float) -> Tensor:
        """Normal(0, sd), for effects whose common part the data cannot tell from the intercept.

        It makes the intercept, and samples them with it included, which takes out the ridge between
        them. `information` is the precision that the data give one that is high enough to matter.
        """
        fixed = BlockCoordinates.of(self._link, self.typical, self.unit, information, blur)
        layout = BlockCoordinates(
            *(self.data(f"{name}_{k}", x) for k, x in fixed._asdict().items())
        )
        centre, spread = layout.level(sd)
        mean, width = self.level_prior[0], self.data("level_prior_sd", self.level_prior[1])
        level = centre + spread * pm.Normal("level", (mean - centre) / spread, width / spread)
        self.level, self.shapes["level"] = self.report("level", level), ()

        coordinate = pm.Flat(name, shape=layout.steepness.shape)
        eta = layout.eta(coordinate, level, sd)
        density = pm.logp(pm.Normal.dist(level, sd), eta) - pt.log(layout.slope(eta, sd))
        pm.Potential(f"{name}_prior", density)

        def find(values: Values) -> Floats:
            level = values.get("level", fixed.level(values[sd.name])[0])
            return fixed.coordinate(level + values[name], level, values[sd.name])

        self._record(coordinate, information.shape, find)
        return self.report(name, eta - level)

    def location(self, name: str, mean: Tensor, sd: Any, origin: Any, unit: Any) -> Tensor:
        """Normal(mean, sd), with coordinates counted from `origin` in `unit`."""
        self.shapes[name] = np.shape(unit)
        sd, origin = self.data(f"{name}_prior_sd", sd / unit), self.data(f"{name}_origin", origin)
        unit = self.data(f"{name}_unit", unit)
        return self.report(name, origin + unit * pm.Normal(name, (mean - origin) / unit, sd))

    def dirichlet(self, name: str, concentration: Floats) -> Tensor:
        """Along the last axis, as normalised gammas, which favour no order of the blocks."""
        gammas = pm.Gamma(name, self.data(f"{name}_concentration", concentration), 1.0)
        total = concentration.sum(axis=-1, keepdims=True)
        self._record(gammas, concentration.shape, lambda values: np.log(values[name] * total))
        return self.report(name, gammas / gammas.sum(axis=-1, keepdims=True))

    def labels(self, name: str, weights: Tensor) -> Tensor:
        count = self.data("n_nodes", len(self.node_information))
        return self.report(name, pm.Categorical(name, weights, shape=(count,)))

    def rough_link(self, mean: Tensor) -> Tensor:
        """Finite where a probability rounds to 0 or 1."""
        return _ROUGH_LINKS[self._link](mean)

    def inverse_link(self, eta: Tensor) -> Tensor:
        return _INVERSE_LINKS[self._link](eta)

    def _arguments(self, name: str) -> list[Tensor]:
        arguments = self._priors[name].arguments
        return [self.data(f"{name}_prior_{k}", float(value)) for k, value in enumerate(arguments)]
