"""Mixed membership: link(π_i′ link⁻¹(intercept + B) π_j) takes the intercept's place."""

import numpy as np

from dyadflow.models.fitted import Draws
from dyadflow.models.structures import blocks
from dyadflow.models.structures.alignment import column_orders, reordered_matrix
from dyadflow.models.structures.sketch import Sketch
from dyadflow.models.structures.structure import Factors, Kit, Structure, Values, margins_of

# Of the Dirichlet prior on a node's shares. Below 1 it piles up at the corners, which splits the
# posterior into modes that chains seldom cross.
CONCENTRATION = 1.0


def build(kit: Kit, size: int) -> Factors:
    shares = kit.dirichlet("shares", np.full((len(kit.node_information), size), CONCENTRATION))
    matrix = blocks.block_matrix(kit, size)
    rates = kit.inverse_link(kit.level + matrix)
    left = (shares[:, :, None] * rates).sum(axis=1)
    means = left.mean(axis=0), shares.mean(axis=0)
    blocks.report_typical(kit, rates, means[1])
    margins = margins_of(left, shares, *means, lambda rate: kit.rough_link(rate) - kit.level)
    return Factors(left, shares, -kit.level, margins)


def start(sketch: Sketch, size: int, attempt: int, rng: np.random.Generator) -> Values:
    values = blocks.start(sketch, size, attempt, rng)
    shares = 0.8 * np.eye(size)[values["block"]] + 0.2 / size
    return values | {"shares": shares, "block_matrix": 1.5 * values["block_matrix"]}


def align(draws: Draws) -> Draws:
    orders = column_orders(draws["shares"])
    return {
        "shares": np.take_along_axis(draws["shares"], orders[:, None], 2),
        "block_matrix": reordered_matrix(draws["block_matrix"], orders),
    }


STRUCTURE = Structure(build, start, align, lambda outcome: outcome.link_curve)
