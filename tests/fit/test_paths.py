"""Paths must leave a distribution as it is, even with steps that are far too long."""

import numpy as np
import pytest
from pymc.step_methods.hmc.quadpotential import QuadPotentialDiag
from scipy import stats

from dyadflow.fit.paths import LEAPFROG, TWO_STAGES, Paths

SHAPES = np.array([1.0, 4.0])


def log_gammas(x):
    return (SHAPES * x - np.exp(x)).sum(), SHAPES - np.exp(x)


@pytest.mark.parametrize(
    ("integrator", "stride", "points"),
    [
        (LEAPFROG, 0.9, 1),
        (LEAPFROG, 0.9, 4),
        (LEAPFROG, 1.1, 3),
        (LEAPFROG, np.array([0.3, 1.3]), 3),
        (TWO_STAGES, 0.6, 2),
    ],
)
def test_exact_draws_stay_exact(integrator, stride, points):
    """Over several paths, so that the momentum that they hand on matters."""
    rng, metric = np.random.default_rng(0), QuadPotentialDiag(np.array([1.5, 0.5]), rng=1)

    def wander(point):
        paths = Paths(log_gammas, metric, step=1.0, integrator=integrator)
        for _ in range(4):
            point = paths.follow(point, stride, points, rng)
        return point

    starts = np.log(rng.gamma(SHAPES, size=(6000, 2)))
    ends = np.array(list(map(wander, starts)))
    assert (ends != starts).mean() > 0.3
    for values, shape in zip(ends.T, SHAPES, strict=True):
        assert stats.kstest(values, stats.loggamma(shape).cdf).pvalue > 0.01


def test_a_diverging_path_stays_and_is_counted():
    """Steps above 2 are unstable on a standard normal."""
    paths = Paths(lambda x: (-0.5 * x @ x, -x), QuadPotentialDiag(np.ones(1), rng=1), step=4.0)
    start = np.ones(1)
    assert paths.follow(start, 1.0, 10, np.random.default_rng(0)) is start
    assert paths.diverged
