"""A quick look at whether the data hold a structure. It changes no posterior."""

import numpy as np

from dyadflow.fit.summary import Summary
from dyadflow.models.design import Floats
from dyadflow.models.spec import ModelSpec

CLEAR = 1.2  # a pattern this many times the strongest that noise would make
MOST_SKETCHED = 200  # nodes; a sketch holds every pair, and larger networks seldom lack structure


def is_faint(summary: Summary, spec: ModelSpec) -> bool:
    """Whether the model looks for a structure that hardly shows. Its chains then mix slowly."""
    return bool(_strengths(summary, spec)[0] < CLEAR)


def slowdown(summary: Summary, spec: ModelSpec) -> int:
    """How many times the usual gradients the model needs on these data."""
    strengths = _strengths(summary, spec)
    faint = strengths[0] < CLEAR
    # K blocks make K − 1 patterns. The shares of a spare block trade with the node effects.
    spare = (strengths > 1).sum() < spec.size - 1
    if spec.structure == "mixed" and spec.node_effects and (faint or spare):
        return 5
    return 3 if faint else 1


def _strengths(summary: Summary, spec: ModelSpec) -> Floats:
    if not spec.structure or summary.design.n_nodes > MOST_SKETCHED:
        return np.full(summary.design.n_nodes, np.inf)
    return summary.sketch(spec.node_effects).strengths
