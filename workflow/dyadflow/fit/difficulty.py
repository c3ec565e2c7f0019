"""A quick look at how hard the data make it to fit a structure, for the estimate of its time."""

from dyadflow.fit.summary import Summary
from dyadflow.models.spec import ModelSpec

CLEAR = 1.2  # a pattern this many times the strongest that noise would make
AMPLE = 8  # pairs that interacted, for each node
MOST_SKETCHED = 200  # nodes; a sketch holds every pair


def difficulty(summary: Summary, spec: ModelSpec) -> float:
    """A multiple of the usual work, from three factors that were fitted to the benchmark's times.

    Chains wander where the structure is faint, and where few ties hold each node in its place.
    Widely spread counts make each integral slower.
    """
    design = summary.design
    if not spec.structure or design.n_nodes > MOST_SKETCHED:
        return 1.0
    sketch = summary.sketch(node_effects=True)
    faint = 1.5 if sketch.strength < CLEAR else 1.0
    thin = min(max(AMPLE * design.n_nodes / max(len(design.active_pairs), 1), 1), 5) ** 0.65
    wide = min(max(sketch.spread, 1), 3) ** 0.8 if design.outcome == "count" else 1.0
    return float(faint * thin * wide)
