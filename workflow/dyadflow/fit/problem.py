"""One model on one design: compiled, given its coordinates, and given its starts."""

import numpy as np

from dyadflow.fit.frames import Frame
from dyadflow.fit.model import Guess, build_model
from dyadflow.fit.node_effects import coordinates_of, part_of
from dyadflow.fit.node_evidence import Evidence, evidence_near
from dyadflow.fit.prior_choice import choose_priors
from dyadflow.fit.schedule import FRAME_FROM, Schedule
from dyadflow.fit.starts import Start, best_starts, climb, draw_near
from dyadflow.fit.summary import Summary
from dyadflow.fit.target import Target
from dyadflow.models.blocks_given_rest import BlocksGivenRest
from dyadflow.models.design import Design
from dyadflow.models.fitted import Fit
from dyadflow.models.packing import pack
from dyadflow.models.spec import ModelSpec
from dyadflow.models.structures.structure import Values, structure_named

COLLAPSED = 0.995  # a summit's |ρ| above this may only mean that the structure fits the noise


class Problem:
    def __init__(self, design: Design, spec: ModelSpec) -> None:
        self.spec, self.summary = spec, Summary(design)
        self.priors = choose_priors(self.summary, spec)
        self.structure = structure_named(spec.structure) if spec.structure else None
        curve = self.structure.curve(self.summary.outcome) if self.structure else None
        self.packed = pack(design, self.structure is not None, curve)
        centre, unit = self.summary.location
        self.set_coordinates(centre, centre, unit, 0.0)
        self.blocks = (
            BlocksGivenRest(self.packed, design.directed) if self.target.labels.size else None
        )

    def target_for(self, guess: Guess) -> Target:
        design, spec = self.summary.design, self.spec
        families = tuple(prior.family for name, prior in self.priors.items() if ":" not in name)
        form = design.outcome, design.directed, spec.dyad_effects, spec.structure, families
        return Target(*build_model(self.summary, spec, self.priors, self.packed, guess), form)

    def set_coordinates(
        self,
        level: float,
        typical: float,
        sigma: float,
        rho: float,
        nodes: Evidence | None = None,
        node_spread: float = 0.0,
    ) -> None:
        counts = np.array(self.summary.information(sigma, rho))
        nodes = nodes or Evidence(counts, 0 * counts, 0 * counts[0])
        frame = Frame() if self.summary.design.n_possible > FRAME_FROM else None
        self.guess = Guess(level, typical, node_spread, counts, nodes, frame)
        self.target = self.target_for(self.guess)

    def settle_on(self, values: Values) -> None:
        values = self.target.values(self.target.locate(coordinates_of(values)))
        level, sigma, rho = (float(values[name]) for name in ("level", "sigma", "rho"))
        # With no structure to explain the totals, a summit's are mostly noise, and slow the scales.
        nodes = None
        if self.structure and self.spec.node_effects:
            places = np.array(part_of(values, "anchor"))
            places[0] += (self.guess.level - level) / 2  # means are counted from half the level
            nodes = evidence_near(values, places, self.packed, self.summary.location[1])
        spread = float(np.hypot(values["sender_total"].std(), values["receiver_total"].std()))
        self.set_coordinates(level, float(values.get("typical", level)), sigma, rho, nodes, spread)

    def search(self, schedule: Schedule, seed: np.random.SeedSequence, cores: int) -> list[Start]:
        """A first climb learns the scales, which set the coordinates for the others."""
        candidates: list[Values] = [{}]
        if self.structure:
            sketch, rng = self.summary.sketch(self.spec.node_effects), np.random.default_rng(seed)
            attempts = range(schedule.searches)
            candidates = [self.structure.start(sketch, self.spec.size, k, rng) for k in attempts]
        summit = climb(self.target, self.blocks, candidates[0], seed).point
        values = self.target.values(summit)
        held: tuple[str, ...] = ()
        if self.structure and not schedule.pilots and abs(values["rho"]) > COLLAPSED:
            values, held = draw_near(self.target, summit, seed), ("dyad_sd", "reciprocity")
        self.settle_on(values)
        values = coordinates_of(values)
        candidates = [values, *(values | candidate for candidate in candidates[1:])]
        return best_starts(self.target, self.blocks, candidates, schedule.chains, seed, cores, held)

    def resume(self, like: Fit, chains: int) -> list[Start]:
        draws = np.linspace(0, like.draws["sigma"].size - 1, chains, dtype=int)
        self.settle_on(like.draw(0))
        states = [coordinates_of(like.draw(index)) for index in draws]
        return [Start.at(self.target, self.target.locate(state)) for state in states]
