"""A normal approximation to what the data alone say of each node's effects, beside a structure."""

from typing import NamedTuple

import numpy as np

from dyadflow.models.design import Floats
from dyadflow.models.kernels.network import network
from dyadflow.models.packing import Packed
from dyadflow.models.structures.structure import Values

PROBES, STEP = 32, 0.05
LEAST = 0.3  # precision, so that a node with no ties still has an anchor
ENDS = np.array([[1.0, 1.0], [1.0, -1.0]])  # how the mean and the contrast move η out and η in


class Evidence(NamedTuple):
    """Rows are for a node's mean, and for its contrast plus `skew` times its mean.

    The skew makes the two independent. It nears 1 for a node that only sends, as the data then fix
    its η out and not its η in.
    """

    information: Floats
    anchors: Floats  # where the data put them
    skew: Floats


def evidence_near(values: Values, places: Floats, packed: Packed, unit: float) -> Evidence:
    """By the likelihood's slope and curvature at `values`, whose means and contrasts are `places`.

    An undirected network has the means alone. Random signs probe all nodes at once.
    """
    count, rng = len(places), np.random.default_rng(0)
    totals = np.array([values["sender_total"], values["receiver_total"]])
    rest = [np.array(values[name], order="C") for name in ("dyad_coefficients", "left", "right")]
    spread = float(values["sigma"]), float(values["rho"])

    def slope(move: Floats) -> Floats:
        out = network(*(totals + ENDS[:count].T @ move), *rest, *spread, *packed)
        return (ENDS[:count] @ out[1:3]).T * count / 2  # an undirected dyad is packed twice

    here, bends = slope(0 * places), np.zeros((places.shape[1], count, count))
    for k in np.repeat(np.arange(count), PROBES):
        move = np.zeros_like(places)
        move[k] = STEP * unit * rng.choice([-1.0, 1.0], places.shape[1])
        bends[:, k] += (here - slope(move)) / (PROBES * move[k, :, None])
    sizes, axes = np.linalg.eigh((bends + bends.mT) / 2)
    precision = axes * (np.maximum(sizes, 0) + LEAST / unit**2)[:, None] @ axes.mT
    anchors = places + np.linalg.solve(precision, here[:, :, None])[:, :, 0].T
    information, skew = np.einsum("ikk->ki", precision).copy(), np.zeros(places.shape[1])
    if count == 2:
        skew = precision[:, 0, 1] / information[1]
        information[0] -= skew**2 * information[1]
        anchors[1] += skew * anchors[0]
    return Evidence(information, anchors, skew)
