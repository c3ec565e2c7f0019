"""One Markov chain, which hands over its draws in batches."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from dyadflow.fit.engines import Tuning, with_nutpie, with_paths
from dyadflow.fit.pilot import comparable, piloted
from dyadflow.fit.problem import Problem
from dyadflow.fit.schedule import Schedule
from dyadflow.fit.starts import Start
from dyadflow.fit.whitening import Whitened
from dyadflow.fit.workers import Exchange
from dyadflow.models.design import Floats
from dyadflow.models.structures.structure import Values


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
        framed = schedule.pilots > 0
        tuning = Tuning(
            schedule.tune,
            schedule.acceptance,
            schedule.budget,
            framed=framed,
            two_stages=schedule.two_stages,
        )
        if framed:
            density, white, guess = piloted(problem, self.start.point, schedule.pilots, rng)
        else:
            density = Whitened.at_summit(problem.target, self.start.point, rng)
            white, guess = density.near_centre(rng), problem.guess
        if problem.structure:
            return with_paths(density, white, tuning, rng, take, problem.blocks)
        return with_nutpie(density, white, tuning, rng, take)
