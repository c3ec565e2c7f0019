"""The coordinates of the intercept and a block matrix leave their priors as they are."""

import numpy as np
import pymc as pm
import pytensor
import pytest
from scipy import stats

from dyadflow.fit.block_coordinates import BlockCoordinates
from dyadflow.fit.kit import PyMCKit
from dyadflow.models.priors import DEFAULTS

LINKS = [("log", -2.0), ("logit", 0.0), ("probit", -1.5), ("probit", 1.5), ("identity", 30.0)]
INFORMATION = np.array([[40.0, 3.0], [0.0, 900.0]])


@pytest.mark.parametrize(("link", "typical"), LINKS)
def test_the_density_is_that_of_the_plain_priors(link, typical):
    kit = PyMCKit({"block_sd": DEFAULTS["scale"]}, link, True, 1.0, np.ones((2, 5)))
    kit.level_prior, kit.typical = (1.0, 10.0), typical
    with pm.Model() as model:
        matrix = kit.about_level("block_matrix", kit.scale("block_sd"), INFORMATION, blur=1.5)
    outputs = [model.logp(), *model.replace_rvs_by_values([kit.level, matrix])]
    function = pytensor.function(model.value_vars, outputs, mode="FAST_COMPILE")

    def at(point):
        density, level, matrix = function(point[0], point[1], point[2:].reshape(2, 2))
        return density, np.array([np.exp(point[0]), level, *matrix.ravel()])

    for point in np.random.default_rng(0).normal(0, 2, (5, 6)):
        density, (sd, level, *entries) = at(point)
        jacobian = [(at(point + h)[1] - at(point - h)[1]) / 2e-5 for h in 1e-5 * np.eye(6)]
        plain = stats.norm(1, 10).logpdf(level) + stats.norm(0, sd).logpdf(entries).sum() - sd
        assert density == pytest.approx(plain + np.linalg.slogdet(jacobian)[1], abs=1e-4)
        values = {"block_sd": sd, "level": level, "block_matrix": np.reshape(entries, (2, 2))}
        assert kit.coordinates["block_matrix"](values).ravel() == pytest.approx(point[2:])


@pytest.mark.parametrize(("typical", "sign"), [(-1.5, 1), (1.5, -1)])
def test_steps_suit_the_data_where_an_entry_matters_and_the_prior_elsewhere(typical, sign):
    layout = BlockCoordinates.of("probit", typical, 1.0, np.array(100.0), 0.0)
    assert layout.slope(typical + 8 * sign, sd=2.0) == pytest.approx(10.5, rel=0.1)
    assert layout.slope(typical - 8 * sign, sd=2.0) == pytest.approx(0.5, rel=0.2)


@pytest.mark.parametrize("typical", [-2.5, 2.5])
def test_steps_follow_the_information_where_nodes_differ_widely(typical):
    """How much less the data say of an entry 3 units short of the typical, by quadrature."""
    blur, entries = 3.0, typical * np.array([1, 2.2])
    eta = entries[:, None] + blur * stats.norm.ppf(np.linspace(0.001, 0.999, 999))
    information = np.exp(2 * stats.norm.logpdf(eta) - sum(stats.norm.logcdf([eta, -eta]))).mean(1)

    def fall(blur):
        layout = BlockCoordinates.of("probit", typical, 1.0, np.array(100.0), blur)
        return np.divide(*layout.slope(entries, sd=1e3))

    exact = np.sqrt(np.divide(*information))
    assert exact / 2 < fall(blur) < 2 * exact
    assert fall(0.0) > 3 * exact


@pytest.mark.parametrize("sd", [0.5, 2.0, 5.0])
def test_the_expected_intercept_gives_the_typical_rate(sd):
    layout = BlockCoordinates.of("log", -2.0, 1.0, np.ones(1), 0.0)
    level, spread = layout.level(sd)
    rates = np.exp(np.random.default_rng(0).normal(level, sd, (2000, 9))).mean(axis=1)
    assert np.log(rates).mean() == pytest.approx(-2.0, abs=0.2 * spread)
    assert np.hypot(np.log(rates).std(), layout.least_spread) == pytest.approx(spread, rel=0.3)
