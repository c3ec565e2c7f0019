"""Paths must leave a distribution as it is, even with steps that are far too long."""

import numpy as np
import pytest
from pymc.step_methods.hmc.quadpotential import QuadPotentialDiag
from scipy import stats

from dyadflow.fit.paths import Paths

SHAPES = np.array([1.0, 4.0])


def log_gammas(x):
    return (SHAPES * x - np.exp(x)).sum(), SHAPES - np.exp(x)


@pytest.mark.parametrize(("step", "points"), [(0.9, 1), (0.9, 4), (1.1, 3)])
def test_exact_draws_stay_exact(step, points):
    rng = np.random.default_rng(0)
    paths = Paths(log_gammas, QuadPotentialDiag(np.array([1.5, 0.5]), rng=1))
    starts = np.log(rng.gamma(SHAPES, size=(8000, 2)))
    with np.errstate(over="ignore", invalid="ignore"):
        ends = np.array([paths.follow(start, step, points, rng) for start in starts])
    assert (ends != starts).mean() > 0.3
    for values, shape in zip(ends.T, SHAPES, strict=True):
        assert stats.kstest(values, stats.loggamma(shape).cdf).pvalue > 0.01


def test_a_path_that_leaves_the_density_counts_as_divergent_and_stays():
    def walled(x):
        return (0.0 if abs(x[0]) < 1e-3 else -np.inf), 0 * x

    paths, start = Paths(walled, QuadPotentialDiag(np.ones(1), rng=1)), np.zeros(1)
    assert paths.follow(start, 1.0, 5, np.random.default_rng(0)) == start
    assert paths.divergences == 1
