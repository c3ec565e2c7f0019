"""A quick look at whether the data hold a structure. It changes no posterior."""

import numpy as np

from dyadflow.fit.summary import Summary
from dyadflow.models.design import Floats
from dyadflow.models.spec import ModelSpec

CLEAR = 1.2  # a pattern this many times the strongest that noise would make
FEW_PARTNERS = 4  # a node; with fewer, a handful of ties can pass for a pattern
MOST_SKETCHED = 200  # nodes; a sketch holds every pair, and larger networks seldom lack structure


def is_faint(summary: Summary, spec: ModelSpec) -> bool:
    """Whether the model looks for a structure that hardly shows. Its chains then mix slowly."""
    return bool(_strengths(summary, spec)[0] < CLEAR)


def slowdown(summary: Summary, spec: ModelSpec) -> int:
    """How many times the usual gradients the model needs on these data.

    Chains are slow where the data cannot tell the node effects from the structure, or from noise.
    """
    design = summary.design
    if not spec.node_effects or design.n_nodes > MOST_SKETCHED:
        return 1
    strengths = _strengths(summary, spec)
    faint = strengths[0] < CLEAR
    spare = (strengths > 1).sum() < spec.size - 1  # K blocks make K − 1 patterns
    if {"mixed": faint or spare, "blocks": faint and spare}.get(spec.structure or ""):
        return 7
    return 3 if faint or 2 * len(design.active_pairs) < FEW_PARTNERS * design.n_nodes else 1


def _strengths(summary: Summary, spec: ModelSpec) -> Floats:
    if not spec.structure or summary.design.n_nodes > MOST_SKETCHED:
        return np.full(summary.design.n_nodes, np.inf)
    return summary.sketch(spec.node_effects).strengths
