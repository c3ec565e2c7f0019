"""Nodes that the data cannot tell apart."""

from dataclasses import replace

import numpy as np
import pytest
from support.scores import fit_of, near
from support.simulate import design_of

from dyadflow.score.nodes import node_tables
from dyadflow.score.twins import first_twins


def by_swapping(*tables):
    """Tries every swap of two nodes on these node × node tables."""

    def swaps(i, j):
        order = np.arange(len(tables[0]))
        order[[i, j]] = j, i
        return all(np.array_equal(x, x[order][:, order], equal_nan=True) for x in tables)

    return [next(j for j in range(i + 1) if swaps(i, j)) for i in range(len(tables[0]))]


@pytest.mark.parametrize("directed", [True, False])
def test_twins_are_those_that_can_be_swapped(directed):
    rng, pooled = np.random.default_rng(0), 0
    for _ in range(60):
        y = rng.choice([0, 1, 2, np.nan], (7, 7), p=[0.85, 0.08, 0.04, 0.03])
        y = y if directed else np.triu(y) + np.triu(y).T
        np.fill_diagonal(y, 0)
        age, team = (rng.random((2, 7)) < 0.2).astype(float)
        same = (team[:, None] == team).astype(float)
        design = design_of(y, "count", directed=directed)
        pairs = design.listed.pairs
        listed = replace(design.listed, covariates=same[pairs, pairs[:, ::-1], None])
        design = replace(design, listed=listed, dyad_names=("same",))
        design = replace(design, sender_covariates=age[:, None], sender_names=("age",))
        expected = by_swapping(y, same, np.diag(age))
        assert first_twins(design).tolist() == expected
        pooled += 7 - len(set(expected))
    assert pooled > 10


def test_nodes_with_no_ties_get_one_block_whatever_the_noise_in_their_draws():
    y = np.zeros((5, 5))
    y[0, 1] = 1
    drawn = np.zeros((100, 5), int)
    for node, ones in enumerate([0, 100, 48, 53, 55]):
        drawn[:ones, node] = 1
    rng = np.random.default_rng(0)
    blocks = near(rng, 100, block_matrix=np.eye(2), block_weights=[0.5, 0.5])
    scalars = near(rng, 100, intercept=0.0, dyad_sd=1.0)
    nodes = node_tables(fit_of(design_of(y, "count"), "sbm", scalars, block=drawn, **blocks), {})
    assert nodes["nodes"].block.tolist() == [1, 2, 2, 2, 2]
    assert nodes["nodes"].block_probability.tolist() == pytest.approx([1, 1, 0.52, 0.52, 0.52])
