"""Each node's block given everything else: the Gibbs step, and the weights of label-summed LOO."""

import math

import numpy as np

from dyadflow.models.design import Floats, Ints
from dyadflow.models.kernels.compiling import kernel
from dyadflow.models.kernels.lanes import lane
from dyadflow.models.kernels.rows import TABLE, TERMS, call_table, extent
from dyadflow.models.kernels.table import call_dyad_terms, interpolate, padded


@kernel
def sweep(
    labels: Ints,
    matrix: Floats,
    totals: Floats,
    log_prior: Floats,
    base: Floats,
    sigma: float,
    rho: float,
    share: float,
    y: Floats,
    trials: Floats,
    bounds: Ints,
    incident: Ints,
    links: Ints,
    uniforms: Floats,
) -> Floats:
    """Unnormalised log probabilities (node, block). Given uniforms, redraws each label in turn.

    `totals` are (role, block, node), and `log_prior` is (block, node). `base` is η without the
    totals and the blocks. Node i's dyads are the columns bounds[2i] to bounds[2i + 2] of `incident`
    (row, own direction, partner), and the empty ones start at bounds[2i + 1].
    """
    blocks, table = len(matrix), (np.empty((0, 0, 0), np.float32), 0, 1.0)
    if base.shape[1] > y.shape[1]:
        low, high = extent(base, y.shape[1])
        low += totals[0].min() + totals[1].min() + matrix.min()
        high += totals[0].max() + totals[1].max() + matrix.max()
        table = call_table(links[TABLE], (low, high, sigma, rho, links, False))
        if not len(table[0]):
            raise OverflowError("the linear predictor spans more than the table of empty dyads can")
    coefficients, first, inverse = table[0], table[1], 1 / table[2]
    scores, odds = np.zeros((len(labels), blocks)), np.empty(blocks)
    for node in range(len(labels)):
        start, count = bounds[2 * node], bounds[2 * node + 1] - bounds[2 * node]
        width = padded(count * blocks)
        parts, out = np.zeros((3, 2, width)), np.empty((5, width))
        for at in range(bounds[2 * node + 2] - start):
            row, side = incident[0, start + at], incident[1, start + at]
            partner = incident[2, start + at]
            other = labels[partner]
            outward = base[side, row] + totals[1, other, partner]
            inward = base[1 - side, row] + totals[0, other, partner]
            for block in range(blocks):
                forth = outward + totals[0, block, node] + matrix[block, other]
                back = inward + totals[1, block, node] + matrix[other, block]
                if at < count:
                    k = at * blocks + block
                    parts[0, side, k], parts[0, 1 - side, k] = forth, back
                    parts[1, 0, k], parts[1, 1, k] = y[0, row], y[1, row]
                    parts[2, 0, k], parts[2, 1, k] = trials[0, row], trials[1, row]
                else:
                    cell = interpolate(
                        coefficients, forth * inverse - first, back * inverse - first
                    )
                    scores[node, block] += lane(cell, 0)
        none = np.empty((0, 0))
        call_dyad_terms(links[TERMS], (parts[0], parts[1], parts[2], sigma, rho, none, out))
        top = -math.inf
        for block in range(blocks):
            for at in range(count):
                scores[node, block] += out[0, at * blocks + block]
            scores[node, block] = share * scores[node, block] + log_prior[block, node]
            top = max(top, scores[node, block])
        if len(uniforms):
            total = 0.0
            for block in range(blocks):
                total += math.exp(scores[node, block] - top)
                odds[block] = total
            for block in range(blocks - 1, -1, -1):
                if odds[block] > uniforms[node] * total:
                    labels[node] = block
    return scores
