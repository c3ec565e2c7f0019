"""How many chains and iterations a fit gets. It depends on the data and never on the machine."""

from dataclasses import dataclass, replace
from typing import Self

from dyadflow.models.design import Design
from dyadflow.models.spec import ModelSpec, Sampler

LARGE = 20_000  # dyads; from here a second pair of chains costs more warm-up than it is worth
FRAME_FROM = 3_000  # dyads; with fewer, a pilot run costs more than it saves
SMALL = 1_000  # dyads; up to here draws are cheap, and thin data leave some scales slow to mix
FAR = 4.0  # draws are far from a status if it would take over this many times as many


@dataclass(frozen=True)
class Schedule:
    """Counts of iterations are for each chain."""

    chains: int
    searches: int  # short climbs for a structure, from different starts
    pilots: int  # short runs that learn a frame, where the model has one
    two_stages: bool  # that integrator's longer steps can diverge in a large frame
    tune: int
    acceptance: float  # that the step size is tuned to
    first: int  # draws before convergence is first judged
    patience: int  # draws before chains that disagree are taken to be in different modes
    budget: int
    most_kept: int
    target_ess: int

    def is_out_of_reach(self, done: int, shortfall: float) -> bool:
        """Whether half the budget is spent, and twice the whole of it would not be enough."""
        return 2 * done >= self.budget and shortfall > FAR

    def with_short_steps(self) -> Self:
        """For a posterior whose curvature varies so much that the usual steps diverge."""
        return replace(self, tune=2 * self.tune, acceptance=0.95)


def schedule_for(
    sampler: Sampler, spec: ModelSpec, design: Design, resumed: bool, framed: bool
) -> Schedule:
    large = design.n_possible > LARGE
    chains = sampler.chains or (2 if large or resumed else 4)
    budget = sampler.draws or (8000 if design.n_possible > SMALL else 16_000)
    first = (2 if large or resumed else 5) * sampler.target_ess // chains
    tune = 100 if framed else 200 if spec.structure and not resumed else 150
    return Schedule(
        chains=chains,
        searches=8,
        pilots=0 if not framed else 5 if large else 1,
        two_stages=framed and not large,
        tune=sampler.tune or tune,
        acceptance=0.7 if spec.structure else 0.75 if design.n_possible > SMALL else 0.8,
        first=min(budget, max(first, 50)),
        patience=min(budget // 4, 2000),
        budget=budget,
        most_kept=max(3200 if large else 6400, 8 * sampler.target_ess) // chains,
        target_ess=sampler.target_ess,
    )
