"""One Markov chain, which hands over its draws in batches."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from dyadflow.fit.engines import (
    Tuning,
    short_run,
    with_gibbs,
    with_nutpie,
    with_paths,
    with_two_scales,
)
from dyadflow.fit.pilot import comparable, piloted
from dyadflow.fit.problem import Problem
from dyadflow.fit.schedule import Schedule
from dyadflow.fit.starts import Start
from dyadflow.fit.swapping import Cautious
from dyadflow.fit.whitening import Whitened
from dyadflow.fit.workers import Exchange
from dyadflow.models.design import Floats
from dyadflow.models.structures.structure import Values

SCOUTING = Tuning(iterations=100, acceptance=0.8, most_draws=150, depth=5)  # to learn `Cautious`


@dataclass(frozen=True)
class Batch:
    """A request for more iterations, of which every `stride`-th is kept. None ends a chain."""

    iterations: int
    stride: int


@dataclass(frozen=True)
class Chain:
    problem: Problem
    report: Callable[[Values], Values]
    start: Start
    schedule: Schedule
    seed: np.random.SeedSequence

    def __call__(self, batch: Batch, exchange: Exchange) -> int:
        """Answers each batch with its draws, and the end with the number of divergences."""
        done, kept = 0, list[Values]()

        def take(point: Floats) -> bool:
            nonlocal batch, done, kept
            done += 1
            if done % batch.stride == 0:
                kept.append(
                    self.report(comparable(density.target.values(point), guess, problem.guess))
                )
            if done == batch.iterations:
                draws = {name: np.array([draw[name] for draw in kept]) for name in kept[0]}
                batch, done, kept = exchange(draws), 0, []
            return batch is not None

        problem, schedule, rng = self.problem, self.schedule, np.random.default_rng(self.seed)
        problem.target.labels[:] = self.start.labels
        tuning = Tuning(schedule.tune, schedule.acceptance, schedule.budget)
        if schedule.pilots:
            density, white, guess = piloted(problem, self.start.point, schedule.pilots, rng)
            return with_paths(density, white, tuning, rng, take)
        density, guess = Whitened.at_summit(problem.target, self.start.point, rng), problem.guess
        white = density.near_centre(rng)
        if problem.swapping:
            points = short_run(density, white, SCOUTING, rng)
            cautious = Cautious.from_draws(problem.target, points, problem.swapping)
            return with_two_scales(cautious, points[-1] / cautious.scales, tuning, rng, take)
        if problem.blocks:
            return with_gibbs(problem.blocks, density, white, tuning, rng, take)
        return with_nutpie(density, white, tuning, rng, take)
