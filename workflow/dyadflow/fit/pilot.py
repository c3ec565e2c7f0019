"""Short runs that learn a chain's coordinates, where the nodes are points in a space.

A point can stand in for its node's own effects: in e-mail between teams, a longer factor does the
work of a higher activity. The data then say much less about those effects than their counts
suggest. In the usual coordinates their spread can hardly move, and stays wherever the search left
it, which can be hundreds of log units below the posterior.
"""

from dataclasses import replace

import numpy as np
from scipy.linalg import rq

from dyadflow.fit.curvature import Curvature
from dyadflow.fit.engines import Tuning, short_run
from dyadflow.fit.frames import Frame
from dyadflow.fit.model import Guess
from dyadflow.fit.node_effects import SAMPLED, coordinates_of, part_of
from dyadflow.fit.problem import Problem
from dyadflow.fit.target import Target
from dyadflow.fit.whitening import Whitened
from dyadflow.models.design import Floats
from dyadflow.models.structures.structure import Values

TUNING = Tuning(iterations=50, acceptance=0.7, depth=5, most_draws=50)
STATES = 8  # the draws that a frame is learned from


def piloted(
    problem: Problem, start: Floats, rounds: int, rng: np.random.Generator
) -> tuple[Whitened, Floats, Guess]:
    """(density, a draw from it, what chose its coordinates)."""
    target, points = problem.target, start[None]
    for _ in range(rounds):
        picks = points[:: -(len(points) // -STATES)]
        guess, points = reframed(problem, [coordinates_of(target.values(x)) for x in picks], rng)
        target = problem.target_for(guess)
        if len(points) == 1:
            density = Whitened.at_summit(target, points[0], rng)
            white = density.near_centre(rng)
        else:
            density = Whitened.from_draws(target, points, rng)
            white = density.white(points[-1])
        points = short_run(density, white, TUNING, rng)
    density = Whitened.from_draws(target, points, rng)
    return density, density.white(points[-1]), guess


def comparable(values: Values, own: Guess, shared: Guess) -> Values:
    """A chain's values, with the log posterior in the coordinates that all chains share."""
    if own is not shared:
        for k, sd in enumerate(part_of(values, "sd")):
            stretches = [np.log1p(guess.nodes.information[k] * sd**2) for guess in (own, shared)]
            values["log_posterior"] += (stretches[0] - stretches[1]).sum() / 2
    return values


def reframed(
    problem: Problem, states: list[Values], rng: np.random.Generator
) -> tuple[Guess, Floats]:
    """Coordinates that suit these states, and their points in them."""
    guess, frame = problem.guess, _upright(problem.target, states)
    if problem.spec.node_effects:
        information, lean = _stand_ins(problem, states, rng)
        anchors = np.mean([part_of(state, "anchor") for state in states], axis=0)
        guess = replace(guess, nodes=guess.nodes._replace(information=information, anchors=anchors))
        frame = replace(frame, lean=lean)
    plain = problem.target_for(guess)
    points = np.array([plain.locate(state) for state in states])
    for point in points:
        moves = np.array(part_of(plain.values(point), "own"))
        for name, rates in frame.lean.items():
            point[plain.places[name]] -= np.einsum("ki,kij->ij", moves, rates)
    return replace(guess, frame=frame), points


def _upright(target: Target, states: list[Values]) -> Frame:
    """A frame with the states' patterns. Turns each state into it."""
    rows = np.vstack([target.places[name] for name in target.turning])
    spaces = np.array([target.locate(state)[rows] for state in states])
    patterns = np.linalg.svd(spaces.mean(axis=0), full_matrices=False)[0][:, ::-1]
    for state, space in zip(states, spaces, strict=True):
        triangle, turn = rq(patterns.T @ space)
        turn = turn.T * np.sign(np.diag(triangle))
        state |= {name: state[name] @ turn for name in target.turning}
    parts = np.split(patterns, len(target.turning))
    return Frame(patterns=dict(zip(target.turning, parts, strict=True)))


def _stand_ins(
    problem: Problem, states: list[Values], rng: np.random.Generator
) -> tuple[Floats, dict[str, Floats]]:
    """The precision that the data give each node effect if its point is free; and `Frame.lean`.

    Both come from each node's covariance, with the effects as they are and their prior standard.
    """
    guess, unit = problem.guess, problem.summary.location[1]
    unknown = guess.nodes._replace(information=0 * guess.nodes.information)
    target = problem.target_for(replace(guess, nodes=unknown))
    standard = dict.fromkeys(("sender_sd", "receiver_sd"), np.sqrt(2) * unit)
    standard |= {"node_sd": unit, "generalized_reciprocity": 0.0}
    scales = Curvature(target, np.array([target.locate(x | standard) for x in states]), rng)
    scales.scale_node_blocks()
    count = sum(name in target.places for name in SAMPLED)  # they are each node's last coordinates
    covariance = scales.blocks @ scales.transposed
    precision = np.linalg.inv(covariance[:, -count:, -count:])
    information = np.maximum(np.einsum("ikk->ki", precision) - 1, 0) / unit**2
    lean = (covariance[:, :-count, -count:] @ precision).transpose(2, 0, 1) / unit
    parts = np.split(lean, len(target.turning), axis=2)
    return information, dict(zip(target.turning, parts, strict=True))
