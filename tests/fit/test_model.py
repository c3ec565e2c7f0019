"""The sampled coordinates must leave the model itself unchanged."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats
from scipy.special import softmax
from support.simulate import simulate

from dyadflow.fit.node_evidence import Evidence
from dyadflow.fit.problem import Problem
from dyadflow.models.priors import density
from dyadflow.models.spec import PRESETS, resolve


def any_evidence(rng, n):
    return Evidence(rng.uniform(1, 9, (2, n)), rng.normal(size=(2, n)), rng.uniform(-1, 1, n))


def test_the_density_is_that_of_the_plain_model_in_any_coordinates():
    """Up to a constant, which is zero: plain density = sampled density / the map's Jacobian."""
    design, _ = simulate("srm", "continuous", 6)
    rng = np.random.default_rng(0)
    age, kin = rng.normal(40, 10, (6, 1)), rng.normal(2, 3, (15, 2, 1))
    design = replace(design, sender_covariates=age, sender_names=("age",), dyad_names=("kin",))
    design = replace(design, listed=replace(design.listed, covariates=kin))
    priors = ("sender_sd", "InverseChi(4, 0.8)"), ("receiver_sd", "Gamma(3, 2)")
    problem = Problem(design, resolve(replace(PRESETS["srm"], priors=priors), "continuous", True))
    pairs = design.listed.pairs

    def plain_parameters(point):
        values = problem.target.values(point)
        values |= {"intercept": values["baseline"], "sender:age": values["sender_coefficients"][0]}
        values |= {"dyad:kin": values["dyad_coefficients"][0]}
        scalars = [values[name] for name in problem.priors]
        return np.concatenate([scalars, values["sender_effect"], values["receiver_effect"]])

    def plain_density(flat):
        x, (a, b) = dict(zip(problem.priors, flat, strict=False)), flat[-12:].reshape(2, 6)
        total = sum(np.log(density(str(prior), x[name])) for name, prior in problem.priors.items())
        sds, r = np.array([x["sender_sd"], x["receiver_sd"]]), x["generalized_reciprocity"]
        nodes = stats.multivariate_normal(cov=np.outer(sds, sds) * [[1, r], [r, 1]])
        eta = x["intercept"] + (a + x["sender:age"] * age[:, 0])[pairs] + b[pairs[:, ::-1]]
        rho, error = x["reciprocity"], design.listed.y - eta - x["dyad:kin"] * kin[:, :, 0]
        dyads = stats.multivariate_normal(cov=x["dyad_sd"] ** 2 * np.array([[1, rho], [rho, 1]]))
        return total + nodes.logpdf(np.column_stack([a, b])).sum() + dyads.logpdf(error).sum()

    for guess in ((3.0, 3.0, 0.7, 0.6), (-1.0, -1.0, 4.0, -0.5)):
        problem.set_coordinates(*guess, any_evidence(rng, 6))
        point, steps = rng.normal(0, 0.5, problem.target.size), 1e-5 * np.eye(problem.target.size)
        jacobian = [
            (plain_parameters(point + h) - plain_parameters(point - h)) / 2e-5 for h in steps
        ]
        expected = plain_density(plain_parameters(point)) + np.linalg.slogdet(jacobian)[1]
        value, gradient = problem.target(point)
        assert value == pytest.approx(expected, abs=1e-4)
        slopes = [
            (problem.target(point + h)[0] - problem.target(point - h)[0]) / 2e-5 for h in steps
        ]
        assert gradient == pytest.approx(slopes, rel=1e-5, abs=1e-5)


@pytest.mark.parametrize("directed", [True, False])
def test_the_gibbs_step_draws_from_the_density_that_nuts_samples(directed):
    """The first node's label, whose totals and prior both change with its block."""
    design, _ = simulate("srm_blocks", "count", 7, directed=directed)
    problem = Problem(design, resolve(PRESETS["srm_blocks"], "count", directed))
    rng = np.random.default_rng(1)
    problem.set_coordinates(0.5, 0.5, 0.7, 0.3, any_evidence(rng, 7))
    target = problem.target
    point, labels = rng.normal(0, 0.5, target.size), rng.integers(problem.spec.size, size=7)
    heights = []
    for block in range(problem.spec.size):
        target.labels[:] = [block, *labels[1:]]
        heights.append(target(point)[0])
    options, drawn = target.by_block(point), []
    for _ in range(4000):
        state = labels.copy()
        problem.blocks.redraw(options, state, rng)
        drawn.append(state[0])
    assert len({option["sender_total"][0] for option in options}) == len(options)
    shares = np.bincount(drawn, minlength=len(options)) / len(drawn)
    assert shares == pytest.approx(softmax(heights), abs=0.03)
    assert shares.max() < 0.9


def test_an_active_node_that_changes_block_keeps_about_as_many_ties():
    """Nodes differ widely here. If its ties changed much, a node could hardly ever move."""
    design, _ = simulate("dcsbm", "binary", 90, intercept=-3.5, sender_sd=2, receiver_sd=2)
    problem = Problem(design, resolve(PRESETS["dcsbm"], "binary", True))
    labels, rng = np.arange(90) % 3, np.random.default_rng(0)
    matrix = np.array([[2.0, 0.5, 0.5], [-1.5, 2.0, -1.5], [0.0, -1.0, 1.0]])
    totals = np.repeat(np.sort(rng.normal(-1.75, 2, 30)), 3)
    state = {"block": labels, "block_weights": np.full(3, 1 / 3), "block_matrix": matrix}
    state |= {"level": -3.5, "block_sd": 1.5, "sender_sd": 2.0, "receiver_sd": 2.0}
    state |= {"node_mean": totals, "node_contrast": np.zeros(90)}
    evidence = Evidence(np.full((2, 90), 50.0), np.zeros((2, 90)), np.zeros(90))
    node = 72  # in the most active fifth

    def change_in_ties(node_spread):
        problem.set_coordinates(-3.5, -2.0, 1.0, 0.0, evidence, node_spread)
        options = problem.target.by_block(problem.target.locate(state))
        own = np.array([option["sender_total"][node] for option in options])
        return np.ptp(stats.norm.cdf(own[:, None] + totals + matrix[:, labels]).sum(axis=1))

    chances = stats.norm.cdf(totals[node] + totals + matrix[labels[node], labels])
    noise = np.sqrt((chances * (1 - chances)).sum())  # the SD of its number of ties
    assert change_in_ties(node_spread=2.8) < noise < change_in_ties(node_spread=0.0)
