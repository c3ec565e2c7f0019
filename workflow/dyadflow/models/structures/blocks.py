"""Blocks: structure_ij = B[c_i, c_j], with discrete memberships c that are sampled."""

import numpy as np

from dyadflow.models.fitted import Draws
from dyadflow.models.structures.alignment import column_orders, reordered_matrix
from dyadflow.models.structures.sketch import Sketch
from dyadflow.models.structures.structure import Factors, Kit, Structure, Tensor, Values, margins_of

CONCENTRATION = 2.0  # of the Dirichlet prior on the blocks' sizes


def block_matrix(kit: Kit, size: int) -> Tensor:
    """Independent normal entries; an undirected network uses the upper triangle."""
    used = np.ones((size, size)) if kit.directed else np.triu(np.ones((size, size)))
    information = used * kit.node_information.sum() / (8 * size)
    entries = kit.about_level("block_matrix", kit.scale("block_sd"), information)
    if kit.directed:
        return entries
    return kit.report("block_matrix", kit.math.where(kit.data("upper", used), entries, entries.T))


def rate_margins(kit: Kit, left: Tensor, right: Tensor, means: Tensor) -> tuple[Tensor, Tensor]:
    """Margins on the outcome's scale. Those of η would follow blocks that hardly ever interact."""
    kit.report("typical", kit.rough_link((means[0] * means[1]).sum()))
    return margins_of(
        left, right, means[0], means[1], lambda rate: kit.rough_link(rate) - kit.level
    )


def build(kit: Kit, size: int) -> Factors:
    weights = kit.dirichlet("block_weights", np.full(size, CONCENTRATION))
    labels, matrix = kit.labels("block", weights), block_matrix(kit, size)
    left, right = matrix[labels], kit.data("identity", np.eye(size))[labels]
    # The weights stand for the average partner, so a node's margins depend on its label alone.
    rates = kit.inverse_link(kit.level + matrix)
    means = (weights[:, None] * rates).sum(axis=0), weights
    return Factors(left, right, margins=rate_margins(kit, rates[labels], right, means))


def start(sketch: Sketch, size: int, attempt: int, rng: np.random.Generator) -> Values:
    labels = sketch.partition(size, attempt, rng)
    members = np.eye(size)[labels]
    return {
        "block": labels,
        "block_weights": (members.sum(axis=0) + 1) / (len(labels) + size),
        "block_matrix": sketch.block_means(members),
        "block_sd": sketch.spread,
    }


def align(draws: Draws) -> Draws:
    weights = draws["block_weights"]
    orders = column_orders(np.eye(weights.shape[1])[draws["block"]])
    return {
        "block": np.take_along_axis(np.argsort(orders), draws["block"], 1),
        "block_weights": np.take_along_axis(weights, orders, 1),
        "block_matrix": reordered_matrix(draws["block_matrix"], orders),
    }


STRUCTURE = Structure(build, start, align)
