"""Where chains start: near the best of several short climbs."""

from dataclasses import dataclass
from functools import partial
from typing import Any, Self

import numpy as np
from scipy.optimize import minimize

from dyadflow.fit.engines import Tuning, short_run
from dyadflow.fit.target import Target
from dyadflow.fit.whitening import Whitened
from dyadflow.fit.workers import Workers
from dyadflow.models.blocks_given_rest import BlocksGivenRest
from dyadflow.models.design import Floats, Ints
from dyadflow.models.structures.structure import Values

RIVAL = 3.0  # a summit this close to the highest, in log posterior, gets a chain of its own


@dataclass(frozen=True)
class Start:
    point: Floats
    labels: Ints
    height: float

    @classmethod
    def at(cls, target: Target, point: Floats) -> Self:
        return cls(point, target.labels.copy(), target(point)[0])


def climb(
    target: Target,
    blocks: BlocksGivenRest | None,
    values: Values,
    seed: np.random.SeedSequence,
    held: tuple[str, ...] = (),
) -> Start:
    """L-BFGS on the continuous parameters, in turn with Gibbs steps on any labels.

    The variables that are `held` stay as they are given. So, at first, do the spreads of the node
    effects and the structure: while those effects are still near zero, the quickest way up is to
    shrink their spread to nothing, and that is a trap.
    """

    def ascend(point: Floats, iterations: int, moving: Any = 1.0) -> Floats:
        def cost(move: Floats) -> tuple[float, Floats]:
            height, gradient = target(point + move * units)
            usable = np.isfinite(height) and np.isfinite(gradient).all()
            return (-height, -gradient * units) if usable else (1e12, np.zeros_like(point))

        # A global parameter is known about √nodes times better than a node's own.
        units = moving * np.where(target.is_by_node, 1.0, 1 / np.sqrt(target.n_nodes))
        units[[place for name, place in target.places.items() if name in held]] = 0
        options = {"maxiter": iterations, "ftol": 0.003 / (1 + abs(target(point)[0]))}
        return (
            point
            + units * minimize(cost, 0 * point, jac=True, method="L-BFGS-B", options=options).x
        )

    rng = np.random.default_rng(seed)
    point = ascend(target.locate(values), 40, ~target.is_spread)
    if blocks:
        for _ in range(8):
            for _ in range(2):
                blocks.redraw(target.by_block(point), target.labels, rng)
            point = ascend(point, 10)
    return Start.at(target, ascend(point, 200))


def draw_near(target: Target, summit: Floats, seed: np.random.SeedSequence) -> Values:
    """The end of a short run from a summit. Samplers need a process of their own."""

    def descend(*_: object) -> Values:
        rng = np.random.default_rng(seed)
        density = Whitened.at_summit(target, summit, rng)
        tuning = Tuning(iterations=60, acceptance=0.7, depth=5, most_draws=20)
        return target.values(short_run(density, density.near_centre(rng), tuning, rng)[-1])

    with Workers([descend], 1) as workers:
        return workers.ask(None)[0]


def best_starts(
    target: Target,
    blocks: BlocksGivenRest | None,
    candidates: list[Values],
    chains: int,
    seed: np.random.SeedSequence,
    cores: int,
    held: tuple[str, ...],
) -> list[Start]:
    def search(values: Values, seed: np.random.SeedSequence, *_: object) -> Start:
        return climb(target, blocks, values, seed, held)

    pairs = zip(candidates, seed.spawn(len(candidates)), strict=True)
    with Workers([partial(search, *pair) for pair in pairs], cores) as workers:
        summits = sorted(workers.ask(None), key=lambda summit: -summit.height)
    if not np.isfinite(summits[0].height):
        raise RuntimeError("No starting point gave the data a positive probability.")
    rivals = [summit for summit in summits if summit.height >= summits[0].height - RIVAL]
    return [rivals[chain % len(rivals)] for chain in range(chains)]
