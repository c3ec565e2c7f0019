"""Blocks: structure_ij = B[c_i, c_j], with discrete memberships c that are sampled."""

import numpy as np

from dyadflow.models.fitted import Draws
from dyadflow.models.structures.alignment import column_orders, reordered_matrix
from dyadflow.models.structures.sketch import Sketch
from dyadflow.models.structures.structure import Factors, Kit, Structure, Tensor, Values, margins_of

CONCENTRATION = 2.0  # of the Dirichlet prior on the blocks' sizes


def block_matrix(kit: Kit, size: int, blur: float = 0.0) -> Tensor:
    """Independent normal entries; an undirected network uses the upper triangle."""
    used = np.ones((size, size)) if kit.directed else np.triu(np.ones((size, size)))
    information = used * kit.node_information.sum() / (8 * size)
    entries = kit.about_level("block_matrix", kit.scale("block_sd"), information, blur)
    if kit.directed:
        return entries
    return kit.report("block_matrix", kit.math.where(kit.data("upper", used), entries, entries.T))


def report_typical(kit: Kit, rates: Tensor, weights: Tensor) -> None:
    """η between two average nodes, who belong to the blocks by these weights."""
    kit.report("typical", kit.rough_link((weights[:, None] * rates * weights).sum()))


def build(kit: Kit, size: int) -> Factors:
    """A node that changes block keeps its totals plus its margins, so they should suit its ties.

    The weights stand for the average partner, so its margins depend on its label alone. Among
    like nodes they follow the mean rate, and so the highest entries. The more the nodes differ, the
    more ties the active ones have in other blocks, and the nearer margins come to the mean of η.
    """
    weights = kit.dirichlet("block_weights", np.full(size, CONCENTRATION))
    labels, matrix = kit.labels("block", weights), block_matrix(kit, size, kit.node_spread)
    left, right = matrix[labels], kit.data("identity", np.eye(size))[labels]
    report_typical(kit, kit.inverse_link(kit.level + matrix), weights)
    bend = kit.data("margin_bend", kit.convexity / (1 + (kit.node_spread / kit.unit) ** 2))
    bent = kit.math.exp(bend * matrix)
    means = (weights[:, None] * bent).sum(axis=0), weights
    margins = margins_of(bent[labels], right, *means, lambda mean: kit.math.log(mean) / bend)
    return Factors(left, right, margins=margins)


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
