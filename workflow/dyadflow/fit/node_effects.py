"""Bivariate normal sender and receiver effects, in coordinates that sample well."""

import pytensor.tensor as pt

from dyadflow.fit.kit import PyMCKit
from dyadflow.fit.node_evidence import Evidence
from dyadflow.models.design import Floats
from dyadflow.models.structures.structure import Tensor, Values

SAMPLED = "node_mean", "node_contrast"  # an undirected network has the first alone
FOR_SAMPLING = (  # reported, and not kept in a fit
    *(f"{name}{part}" for name in SAMPLED for part in ("", "_anchor", "_sd", "_own")),
    "node_log_prior",
    "typical",
)


def add_node_effects(
    kit: PyMCKit,
    terms: tuple[Tensor, Tensor],
    margins: tuple[Tensor, Tensor],
    evidence: Evidence,
    anchored: bool,
) -> tuple[Tensor, Tensor]:
    """Adds (a, b) to the nodes' terms, sampled as their mean and then half their difference.

    Those two are what the data determine separately. Both are sampled with the intercept, the
    covariates and the structure's margins included, which removes the ridges along them. They are
    counted from the evidence's anchors. If `anchored`, those are where the data put them, and the
    mean's coordinate also allows for the difference's anchor, where the prior ties the two.
    """
    (sender, receiver), (information, anchors, skew) = terms, evidence
    origins = [kit.data(f"{name}_guess", row) for name, row in zip(SAMPLED, anchors, strict=False)]

    def sampled(k: int, sd: Tensor, expected: Tensor, offset: Tensor, *borrowed: Tensor) -> Tensor:
        name, anchor = SAMPLED[k], origins[k]
        sd = kit.report(f"{name}_sd", sd)
        value = kit.normal(name, sd, information[k], expected + offset - anchor, *borrowed)
        kit.report(f"{name}_own", kit.own_parts[name])
        return kit.report(name, kit.report(f"{name}_anchor", value + anchor) - offset)

    level = kit.data("level_guess", kit.level_guess)
    expected, offset = (sender + receiver) / 2, (margins[0] + margins[1] - level) / 2
    if not kit.directed:
        total = sampled(0, kit.scale("node_sd"), expected, offset)
        kit.report("receiver_effect", kit.report("sender_effect", total - sender))
        return total, total
    a_sd, b_sd = kit.scale("sender_sd"), kit.scale("receiver_sd")
    r = kit.correlation("generalized_reciprocity")
    variance = (a_sd**2 + b_sd**2 + 2 * r * a_sd * b_sd) / 4
    slope = (a_sd**2 - b_sd**2) / (4 * variance)
    rest = a_sd * b_sd * pt.sqrt((1 - r**2) / variance) / 2
    # The data speak of the mean also through the difference, as far as the prior ties the two.
    known = kit.data("contrast_information", information[1])
    noise = 1 + known * rest**2
    tilt = (margins[0] - margins[1]) / 2

    def given(mean: Tensor) -> Tensor:
        return (sender - receiver) / 2 + slope * (mean - expected)

    tie, pull = slope, None
    if anchored:
        skew = kit.data("node_skew", skew)
        surprise = origins[1] - tilt - skew * origins[0] - given(origins[0] - offset)
        tie = slope + skew
        pull = tie * known * surprise / noise
    mean = sampled(0, pt.sqrt(variance), expected, offset, tie**2 * known / noise, pull)
    contrast = sampled(1, rest, given(mean), tilt + skew * (mean + offset) if anchored else tilt)
    totals = mean + contrast, mean - contrast
    kit.report("sender_effect", totals[0] - sender)
    kit.report("receiver_effect", totals[1] - receiver)
    return totals


def coordinates_of(values: Values) -> Values:
    """Reported values, with the node variables that are sampled in their place."""
    if "sender_effect" not in values:
        return values
    sender = values["sender_total"] - values["structure_constant"]
    return values | {
        "node_mean": (sender + values["receiver_total"]) / 2,
        "node_contrast": (sender - values["receiver_total"]) / 2,
    }


def part_of(values: Values, part: str) -> list[Floats]:
    """The `anchor`, `sd` or `own` part of each node variable that the model has."""
    return [values[f"{name}_{part}"] for name in SAMPLED if f"{name}_{part}" in values]
