"""A quick look at whether the data hold a structure. It changes no posterior."""

from dyadflow.fit.summary import Summary
from dyadflow.models.design import Design
from dyadflow.models.spec import ModelSpec

CLEAR = 1.2  # a pattern this many times the strongest that noise would make
MOST_SKETCHED = 200  # nodes; a sketch holds every pair, and larger networks seldom lack structure


def is_faint(design: Design, spec: ModelSpec) -> bool:
    """Whether the model looks for a structure that hardly shows. Its chains then mix slowly."""
    if not spec.structure or design.n_nodes > MOST_SKETCHED:
        return False
    return Summary(design).sketch(spec.node_effects).clarity < CLEAR
