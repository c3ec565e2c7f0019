"""The coordinates of the node effects beside a structure: exact, and free of the scales."""

import numpy as np
import pymc as pm
import pytensor
import pytest
from scipy import stats

from dyadflow.fit.kit import PyMCKit
from dyadflow.fit.node_effects import SAMPLED, add_node_effects
from dyadflow.fit.node_evidence import Evidence
from dyadflow.models.priors import DEFAULTS

SCALES = {"sender_sd": "scale", "receiver_sd": "scale", "generalized_reciprocity": "correlation"}
RNG = np.random.default_rng(0)
TERMS, MARGINS, ANCHORS = RNG.normal(size=(3, 2, 5))
INFORMATION, SKEW = RNG.uniform(1, 30, (2, 5)), RNG.uniform(-1, 1, 5)
SOME_SCALES = [(1.0, 0.5, 0.3), (0.8, 0.79, -0.99), (1.5, 0.05, 0.0)]


@pytest.fixture(scope="module")
def at():
    """(scales, coordinates) to the nodes' (log prior, effects, the sums that the data see)."""
    priors = {name: DEFAULTS[kind] for name, kind in SCALES.items()}
    kit = PyMCKit(priors, "log", True, 1.0, INFORMATION)
    kit.level_guess, evidence = 0.0, Evidence(INFORMATION, ANCHORS, SKEW)
    with pm.Model() as model:
        totals = add_node_effects(kit, tuple(TERMS), tuple(MARGINS), evidence, True)
    prior = sum(model.logp([model[name] for name in SAMPLED], sum=False))
    outputs = [prior, *model.replace_rvs_by_values(list(totals))]
    function = pytensor.function(model.value_vars, outputs, mode="FAST_COMPILE")

    def evaluate(scales, coordinates):
        prior, *totals = function(*np.log(scales[:2]), 2 * np.arctanh(scales[2]), *coordinates)
        sender, receiver = totals + MARGINS
        mean, contrast = (sender + receiver) / 2, (sender - receiver) / 2
        return prior, totals - TERMS, np.array([mean, contrast + SKEW * mean])

    return evaluate


@pytest.mark.parametrize("scales", SOME_SCALES)
def test_the_effects_keep_their_bivariate_normal_prior(at, scales):
    point = np.random.default_rng(1).normal(size=(2, 5))
    prior, effects, _ = at(scales, point)
    jacobian = np.array([at(scales, point + step[:, None])[1] - effects for step in np.eye(2)])
    *sds, r = scales
    plain = stats.multivariate_normal(cov=np.outer(sds, sds) * [[1, r], [r, 1]]).logpdf(effects.T)
    assert prior == pytest.approx(plain + np.linalg.slogdet(jacobian.T)[1])


@pytest.mark.parametrize("scales", SOME_SCALES)
def test_normal_data_at_the_anchors_leave_the_coordinates_standard_normal(at, scales):
    def log_posterior(point):
        prior, _, seen = at(scales, point)
        return prior - 0.5 * (INFORMATION * (seen - ANCHORS) ** 2).sum(axis=0)

    point = np.random.default_rng(2).normal(size=(2, 5))
    fall = log_posterior(0 * point) - log_posterior(point)
    assert fall == pytest.approx(0.5 * (point**2).sum(axis=0))
