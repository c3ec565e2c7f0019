"""The curvature of a posterior, by differences of its gradient, averaged over some points."""

from itertools import cycle

import numba
import numpy as np
from scipy.linalg import eigh_tridiagonal

from dyadflow.fit.target import Target
from dyadflow.models.design import Bools, Floats, Ints

PROBES = 12
BLOCK_PROBES = 4, 4, 8, 12  # in each round


@numba.njit("f8[::1](f8[::1], f8[::1], i8[:, ::1], f8[:, :, ::1])", cache=True)
def scaled(x: Floats, sd: Floats, nodes: Ints, blocks: Floats) -> Floats:
    """Multiplies each row of `nodes` by its block, and any other coordinate by its SD."""
    out = x * sd
    for node in range(len(blocks)):
        for i in range(nodes.shape[1]):
            total = 0.0
            for j in range(nodes.shape[1]):
                total += blocks[node, i, j] * x[nodes[node, j]]
            out[nodes[node, i]] = total
    return out


class Curvature:
    """Measured in coordinates that `sd` and `blocks` scale, which each method improves."""

    def __init__(self, target: Target, points: Floats, rng: np.random.Generator) -> None:
        self._target, self._rng, self.nodes = target, rng, target.nodes
        self._places = [(point, target(point)[1]) for point in points]
        self._turns = cycle(self._places)
        self.sd = np.ones(target.size)
        self._set_blocks(np.empty((0, 0, 0)))

    def scale_globals(self) -> None:
        for index in np.flatnonzero(~self._target.is_by_node):
            unit = np.eye(1, len(self.sd), index)[0]
            bend = np.mean([self._bend(unit, 0.01)[index] for _ in self._places])
            self.sd[index] = max(bend, 0.5) ** -0.5

    def scale_nodes(self) -> None:
        """Nodes hardly interact, so random signs probe all of them at once."""
        by_node = self._target.is_by_node
        probes = self._rng.choice([-1.0, 1.0], (PROBES, len(by_node))) * by_node
        diagonal = np.mean([x * self._bend(x, 0.1) for x in probes], axis=0)
        self.sd[by_node] = np.maximum(diagonal[by_node], 0.1) ** -0.5

    def scale_node_blocks(self) -> None:
        """Each node's coordinates together. Stiff ones drown the rest until a round scales them."""
        count, width = self.nodes.shape
        self._set_blocks(np.tile(np.eye(width), (count, 1, 1)))
        for probes in BLOCK_PROBES:
            bends = np.zeros((count, width, width))
            for column in np.repeat(np.arange(width), probes):
                signs, probe = self._rng.choice([-1.0, 1.0], count), np.zeros(len(self.sd))
                probe[self.nodes[:, column]] = signs
                bends[:, column] += signs[:, None] * self._bend(probe, 0.05)[self.nodes] / probes
            values, vectors = np.linalg.eigh(bends + bends.mT)
            values = np.maximum(0.35 * values + 0.3, 0.2)  # a part of the way, as probes are noisy
            self._set_blocks(self.blocks @ (vectors / np.sqrt(values)[:, None]))
        # Along each block's own axes, where the sampler's diagonal metric can correct it.
        vectors, lengths, _ = np.linalg.svd(self.blocks)
        self._set_blocks(vectors * lengths[:, None])

    def extreme_directions(self, among: Bools, steps: int) -> tuple[Floats, Floats]:
        """(axes, curvatures) by Lanczos, from a start that leans on the globals, as ridges do."""
        leaning = among * np.where(self._target.is_by_node, 0.1, 1)
        vector = self._rng.standard_normal(len(among)) * leaning
        basis, centre, side = (vector / np.linalg.norm(vector))[None], [], []
        for _ in range(min(steps, int(among.sum()))):
            vector = among * np.mean([self._bend(basis[-1], 0.1) for _ in self._places], axis=0)
            centre.append(vector @ basis[-1])
            for _ in range(2):  # once is not enough to keep the basis orthogonal
                vector -= (basis @ vector) @ basis
            side.append(np.linalg.norm(vector))
            if side[-1] < 1e-6:
                break
            basis = np.vstack([basis, vector / side[-1]])
        values, vectors = eigh_tridiagonal(centre, side[:-1])
        return vectors.T @ basis[: len(centre)], np.abs(values)

    def _set_blocks(self, blocks: Floats) -> None:
        self.blocks, self.transposed = blocks.copy(), blocks.mT.copy()

    def _bend(self, direction: Floats, step: float) -> Floats:
        """The negative Hessian times a direction, at the next point in turn."""
        point, slope = next(self._turns)
        move = scaled(direction, self.sd, self.nodes, self.blocks)
        change = slope - self._target(point + step * move)[1]
        change = np.nan_to_num(change / step, posinf=0, neginf=0)
        return scaled(change, self.sd, self.nodes, self.transposed)
