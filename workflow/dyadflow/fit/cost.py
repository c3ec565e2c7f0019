"""Rough time and memory of a fit and its scoring, before any is run."""

from dataclasses import dataclass

from dyadflow.fit.schedule import LARGE
from dyadflow.models.spec import ModelSpec


@dataclass(frozen=True)
class Cost:
    seconds: float  # of one core
    megabytes: float


@dataclass(frozen=True)
class Effort:
    """Multiples of the gradients that a structure needs. The defaults are for one not yet timed."""

    usual: float = 1.0
    large: float = 1.0  # with two chains for four, and longer pilot runs where there are any


EFFORTS = {
    "distance": Effort(0.29, large=0.5),
    "multiplicative": Effort(0.44, large=0.55),
    "blocks": Effort(0.8, large=0.36),
    "mixed": Effort(0.43, large=0.3),
}


def estimate(
    spec: ModelSpec,
    outcome: str,
    n_nodes: int,
    n_dyads: int,
    n_nonempty: int,
    difficulty: float = 1.0,
) -> Cost:
    """Gradients needed, times the cost of one. docs/performance.md compares it with real runs."""
    visits_all = spec.structure or spec.dyad or outcome in ("binomial", "continuous")
    visited = n_dyads if visits_all else min(n_dyads, 20_000)
    integral = {"count": 0.2, "binomial": 0.4}.get(outcome, 0.04)
    integrals = integral * n_nonempty
    if outcome == "count" and not spec.structure and n_dyads > 2 * n_nonempty:
        integrals -= 0.14 * max(n_nonempty - 4_000, 0)  # most are small counts, which are looked up
    if outcome == "binary" and n_dyads < 20_000:
        integrals += 0.06 * n_dyads  # too few for a table, so empty dyads are integrated too
    microseconds = 80 + integrals + (0.04 if spec.structure else 0.025) * visited
    gradients = 30_000.0 + 3 * n_nodes
    if spec.structure:
        effort = EFFORTS.get(spec.structure, Effort())
        gradients = (effort.large if n_dyads > LARGE else effort.usual) * (100_000 + 500 * n_nodes)
        gradients *= difficulty * (1.8 if spec.dyad_effects == "reciprocal" else 1)
    scoring = 3 + 2e-4 * min(n_dyads, 125_000)
    memory = 500 + 0.15 * n_nodes * (1 + spec.size) + (6e-4 * n_dyads if visits_all else 0)
    return Cost(5 + gradients * microseconds / 1e6 + scoring, memory)
