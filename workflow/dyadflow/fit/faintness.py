"""A quick look at whether the data hold a structure, for the estimate of a fit's time."""

from dyadflow.fit.summary import Summary
from dyadflow.models.spec import ModelSpec

CLEAR = 1.2  # a pattern this many times the strongest that noise would make
MOST_SKETCHED = 200  # nodes; a sketch holds every pair, and larger networks seldom lack structure


def is_faint(summary: Summary, spec: ModelSpec) -> bool:
    """Whether the model must tell node effects from a structure that hardly shows."""
    if not (spec.structure and spec.node_effects) or summary.design.n_nodes > MOST_SKETCHED:
        return False
    return summary.sketch(node_effects=True).strength < CLEAR
