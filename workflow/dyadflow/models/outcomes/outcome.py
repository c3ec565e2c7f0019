"""What an outcome must supply."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from typing import Any

import numpy as np

from dyadflow.models.design import Floats

type DrawFirst = Callable[[Floats, Floats, Floats, float, float, np.random.Generator], Floats]


@dataclass(frozen=True)
class Outcome:
    """Arrays have one entry per direction of a dyad. An unobserved one has y = 0 and no trials."""

    dyad_terms: Any  # a DYAD_TERMS kernel
    log_constant: Callable[[Floats, Floats], Floats]  # (y, trials): what that kernel leaves out
    # (eta, y, trials, sigma, rho, rng): a draw of g in direction 0, given both directions' y
    draw_first: DrawFirst
    simulate: Callable[[Floats, Floats, np.random.Generator], Floats]  # (η + g, trials, rng)
    mean: Callable[[Floats, Floats, Floats], Floats]  # (η, g, trials)
    # (y, trials): a rough value of η + g and its precision, for starts and parametrisation only
    working: Callable[[Floats, Floats], tuple[Floats, Floats]]
    # (y, trials, offset, weight): the η that fits the whole network, and the unit that η is in
    location: Callable[[Floats, Floats, Floats, Floats], tuple[float, float]]
    link_curve: Any = None  # the link as a CURVE kernel; None for the identity
    empty_grid: Any = None  # an EMPTY_GRID kernel, if all empty dyads share one function
    table_from: int = 0  # the number of empty dyads at which the table begins to pay
    terms_by_table: Any = None  # a BY_TABLE kernel, if that table serves other dyads too


def outcome_named(name: str) -> Outcome:
    return import_module(f"dyadflow.models.outcomes.{name}").OUTCOME


def draw_by_quadrature(dyad_terms: Any) -> DrawFirst:
    def draw(
        eta: Floats, y: Floats, trials: Floats, sigma: float, rho: float, rng: np.random.Generator
    ) -> Floats:
        out = np.zeros((6, y.shape[1]))
        dyad_terms(eta, y, trials, sigma, rho, rng.random(y.shape), out)
        return out[5]

    return draw
