"""Multiplicative factors: structure_ij = u_i·v_j, with entries of variance `factor_scale`.

Undirected: u_i′Λu_j, with Λ diagonal and standard normal, so that likes can attract or repel.
"""

import math

import numpy as np

from dyadflow.models.design import Floats
from dyadflow.models.fitted import Draws
from dyadflow.models.structures.alignment import column_orders, rotated
from dyadflow.models.structures.sketch import Sketch
from dyadflow.models.structures.structure import Factors, Kit, Structure, Values, margins_of


def build(kit: Kit, size: int) -> Factors:
    scale = kit.scale("factor_scale")
    sd = kit.math.sqrt(scale)
    if kit.directed:
        information, contrast = (
            np.outer(known, np.full(size, 0.25 * kit.unit))
            for known in (kit.node_information, kit.contrast_information)
        )
        # Under reciprocity the data fix u − v far better than u + v. Both have the prior of u.
        common = kit.normal("factor_sum", sd, information) * math.sqrt(0.5)
        apart = kit.normal("factor_difference", sd, contrast) * math.sqrt(0.5)
        left = kit.report("sender_factor", common + apart)
        right = common - apart
    else:
        # Longer factors and smaller weights give the same ties, so each is pinned by the other.
        known = kit.data("pair_information", 0.25 * kit.node_information)[:, None]
        weights = kit.normal("factor_weights", 1.0, np.zeros(size), more=known.sum() * scale**2)
        none = np.zeros((len(kit.node_information), size))
        left = kit.normal("sender_factor", sd, none, more=known * weights**2 * scale)
        right = left * weights
    share = kit.data("node_share", (kit.node_information + 1) / (kit.node_information + 1).sum())
    means = ((share[:, None] * factor).sum(axis=0) for factor in (left, right))
    margins = margins_of(left, right, *means)
    turning = ("factor_sum", "factor_difference") if kit.directed else ()
    return Factors(left, kit.report("receiver_factor", right), margins=margins, turning=turning)


def start(sketch: Sketch, size: int, attempt: int, rng: np.random.Generator) -> Values:
    left, right = sketch.factors(size, attempt, rng)
    return {
        "factor_scale": left.std() * right.std(),
        "sender_factor": left,
        **_sum_and_difference(left, right),
        "factor_weights": np.sign((left * right).sum(axis=0)),
    }


def align(draws: Draws) -> Draws:
    left, right = draws["sender_factor"], draws["receiver_factor"]
    if "factor_weights" in draws:
        orders = column_orders(left, signless=True)
        left = np.take_along_axis(left, orders[:, None], 2)
        left = left * np.where((left * left[-1]).sum(axis=1, keepdims=True) < 0, -1, 1)
        weights = np.take_along_axis(draws["factor_weights"], orders, 1)
        return {
            "sender_factor": left,
            "receiver_factor": left * weights[:, None],
            "factor_weights": weights,
        }
    # Any invertible map of u is undone in v. Balancing the two leaves only a rotation.
    (left_basis, left_part), (right_basis, right_part) = np.linalg.qr(left), np.linalg.qr(right)
    u, strength, vt = np.linalg.svd(left_part @ right_part.transpose(0, 2, 1))
    both = np.concatenate([left_basis @ u, right_basis @ vt.transpose(0, 2, 1)], axis=1)
    left, right = np.split(rotated(both * np.sqrt(strength)[:, None]), 2, axis=1)
    return {"sender_factor": left, "receiver_factor": right} | _sum_and_difference(left, right)


def _sum_and_difference(left: Floats, right: Floats) -> Values:
    half = math.sqrt(0.5)
    return {"factor_sum": half * (left + right), "factor_difference": half * (left - right)}


STRUCTURE = Structure(build, start, align)
