"""What a structure must supply, and the kit that it builds its priors with."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from typing import Any, NamedTuple, Protocol

import numpy as np

from dyadflow.models.design import Floats
from dyadflow.models.fitted import Draws
from dyadflow.models.outcomes.outcome import Outcome
from dyadflow.models.structures.sketch import Sketch

type Tensor = Any  # a PyTensor variable; `fit.kit` makes them, so this package needs no PyMC
type Values = dict[str, Any]


class Kit(Protocol):
    """Each method that takes a name reports the variable under it, and finds its start there."""

    math: Any  # pytensor.tensor
    directed: bool
    unit: float  # of η: the SD of a continuous outcome, and otherwise 1
    node_information: Floats  # roughly, the precision that the data give a node's mean η
    contrast_information: Floats  # the same for half of its η out less its η in
    node_spread: float  # roughly, the SD across pairs of what their two nodes add to η

    @property
    def convexity(self) -> float:
        """The inverse link's f″/f′ at a typical η. It is never quite zero."""

    @property
    def level(self) -> Tensor:
        """The intercept, with covariates at their means. Read it after any `about_level`."""

    def data(self, name: str, values: Any) -> Tensor: ...
    def scale(self, name: str) -> Tensor: ...
    def normal(self, name: str, sd: Tensor, information: Floats, *, more: Tensor = 0) -> Tensor: ...
    def about_level(self, name: str, sd: Tensor, information: Floats, blur: float) -> Tensor: ...
    def dirichlet(self, name: str, concentration: Floats) -> Tensor: ...
    def labels(self, name: str, weights: Tensor) -> Tensor: ...
    def rough_link(self, mean: Tensor) -> Tensor: ...
    def inverse_link(self, eta: Tensor) -> Tensor: ...
    def report(self, name: str, value: Tensor) -> Tensor: ...


class Factors(NamedTuple):
    """structure_ij = curve(left_i·right_j) + constant.

    `margins` are a term for each sender and one for each receiver, whose sums come close to the
    structure. The data cannot tell that part from the node effects, so it is sampled with them.
    `turning` names the variables (node, dimension) that one rotation of them all leaves as likely.
    Both affect only the speed.
    """

    left: Tensor
    right: Tensor
    constant: Tensor = 0.0
    margins: tuple[Tensor, Tensor] = (0.0, 0.0)
    turning: tuple[str, ...] = ()


def margins_of(
    left: Tensor, right: Tensor, mean_left: Tensor, mean_right: Tensor, curve: Any = lambda x: x
) -> tuple[Tensor, Tensor]:
    """Each row's term with an average partner, less half of that between two average nodes."""
    half = curve((mean_left * mean_right).sum()) / 2
    sending, receiving = (left * mean_right).sum(axis=1), (right * mean_left).sum(axis=1)
    return curve(sending) - half, curve(receiving) - half


@dataclass(frozen=True)
class Structure:
    build: Callable[[Kit, int], Factors]  # (kit, size)
    # (sketch, size, attempt, rng): values to search from. Attempts should differ.
    start: Callable[[Sketch, int, int, np.random.Generator], Values]
    align: Callable[[Draws], Draws]  # undoes the symmetries, on draws with one leading axis
    curve: Callable[[Outcome], Any] = lambda outcome: None  # a CURVE kernel


def structure_named(name: str) -> Structure:
    return import_module(f"dyadflow.models.structures.{name}").STRUCTURE
