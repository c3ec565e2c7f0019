"""Rough spectral pictures of a network, from which the search for its structure starts."""

import warnings
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.cluster.vq import kmeans2
from scipy.sparse.linalg import svds

from dyadflow.models.design import Floats, Ints


@dataclass(frozen=True)
class Sketch:
    """`residual[i, j]` is roughly η_ij + g_ij less the other terms, and zero where unobserved."""

    residual: Floats
    seen: Floats  # 1 where observed
    level: Floats  # the same with the node terms left in, less its minimum

    @cached_property
    def spread(self) -> float:
        return float(np.sqrt((self.residual**2).sum() / self.seen.sum())) or 1.0

    @property
    def strength(self) -> float:
        """The residual's largest singular value, over that of n × n entries of noise: 2·SD·√n."""
        noise = 2 * self.spread * np.sqrt(self.seen.sum(axis=1).mean())
        return float(np.linalg.norm(self.residual, 2) / noise)

    @cached_property
    def normalised(self) -> Floats:
        """The adjacency matrix scaled by regularised degrees, so that hubs do not dominate."""
        both = self.level + self.level.T
        degree = both.sum(axis=1)
        scale = 1 / np.sqrt(degree + 0.3 * degree.mean() + 1e-9)
        return both * scale * scale[:, None]

    def factors(self, rank: int, attempt: int, rng: np.random.Generator) -> tuple[Floats, Floats]:
        """left @ right.T approximates the residual. Later attempts blur it, to find other modes."""
        noise = rng.normal(0, 1e-3 + 0.25 * attempt, self.residual.shape)
        left, strength, right = svds(self.residual + self.spread * noise, rank, rng=rng)
        return left * np.sqrt(strength), right.T * np.sqrt(strength)

    def embedding(self, size: int, rng: np.random.Generator) -> Floats:
        """Unit vectors that lie close for nodes with the same partners."""
        noise = rng.normal(0, 1e-9, self.normalised.shape)
        vectors = svds(self.normalised + noise, size, rng=rng)[0]
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

    def partition(self, blocks: int, attempt: int, rng: np.random.Generator) -> Ints:
        """Attempts alternate between groups of partners and groups of like behaviour."""
        if attempt % 2:
            points = np.hstack(self.factors(blocks, attempt // 4, rng))
        else:
            points = self.embedding(blocks, rng)
        with warnings.catch_warnings(action="ignore"):  # an empty cluster is a valid start
            tries = [
                kmeans2(points, blocks, minit="++", rng=rng) for _ in range(max(1, 8 - 2 * attempt))
            ]
        best = min(tries, key=lambda found: ((points - found[0][found[1]]) ** 2).sum())
        return best[1].astype(np.int64)

    def block_means(self, members: Floats) -> Floats:
        return (members.T @ self.residual @ members) / (members.T @ self.seen @ members + 1)
