"""What the data say of each node, against the Poisson likelihood's own derivatives."""

import numpy as np
import pytest
from support.simulate import design_of, simulate

from dyadflow.fit.node_evidence import LEAST, evidence_near
from dyadflow.fit.problem import Problem
from dyadflow.models.packing import pack
from dyadflow.models.spec import PRESETS, resolve

N = 30


def evidence_for(sender, receiver, directed):
    rates = np.exp(sender[:, None] + receiver) * (1 - np.eye(N))
    y = np.random.default_rng(0).poisson(rates)
    y = y if directed else np.triu(y) + np.triu(y).T
    values = dict.fromkeys(("left", "right"), np.zeros((N, 1))) | {"sigma": 0.0, "rho": 0.0}
    values |= {"sender_total": sender, "receiver_total": receiver, "dyad_coefficients": np.empty(0)}
    packed = pack(design_of(y, directed=directed), True, None)
    return evidence_near(values, np.zeros((1 + directed, N)), packed, 1.0), rates, y


def test_a_directed_node_has_its_own_skew():
    rank = np.linspace(-1.5, 1.5, N)
    (information, anchors, skew), rates, y = evidence_for(rank, -rank, True)
    sent, received = rates.sum(axis=1) + LEAST / 2, rates.sum(axis=0) + LEAST / 2
    assert skew == pytest.approx((sent - received) / (sent + received), abs=0.1)
    expected = np.array([4 / (1 / sent + 1 / received), sent + received])
    assert information == pytest.approx(expected, rel=0.3)
    out, back = (y - rates).sum(axis=1) / sent, (y - rates).sum(axis=0) / received
    expected = np.array([out + back, out - back + skew * (out + back)]) / 2
    assert anchors == pytest.approx(expected, abs=0.05)


def test_an_undirected_pair_counts_once():
    effects = np.linspace(-1, 1, N)
    (information, anchors, _), rates, y = evidence_for(effects, effects, False)
    assert information[0] == pytest.approx(rates.sum(axis=1), rel=0.15)
    assert anchors[0] == pytest.approx((y - rates).sum(axis=1) / information[0], abs=1e-3)


def test_anchors_do_not_depend_on_the_level_that_the_search_began_with():
    design, _ = simulate("srm_blocks", "count", 12)
    problem = Problem(design, resolve(PRESETS["srm_blocks"], "count", True))
    values = problem.target.values(np.zeros(problem.target.size))
    anchors = []
    for level in (-4.0, 4.0):
        problem.set_coordinates(level, 0.0, 1.0, 0.0)
        problem.settle_on(values)
        anchors.append(problem.guess.nodes.anchors)
    assert anchors[0] == pytest.approx(anchors[1], abs=1e-4)
