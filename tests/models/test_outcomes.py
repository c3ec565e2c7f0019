"""Each outcome's kernel against brute force, and its gradient against its own value."""

import numpy as np
import pytest
from scipy import integrate, stats
from scipy.special import log_ndtr, softmax
from support import brute_force

from dyadflow.models.outcomes.outcome import outcome_named

SCALES = [
    (0.05, 0.998),
    (0.05, -0.5),
    (0.5, 0.0),
    (1.1, 0.88),
    (2.5, -0.998),
    (4, 0.3),
    (6, 0.998),
    (6, -0.7),
    (6, 0.0),
    (2.0, 0.969),  # the widest rows that counts take in closed form
    (0.6, -0.56),
]


def terms(outcome, eta, y, trials, sigma, rho):
    """Rows: the log-likelihood, then its derivatives in η₁, η₂, σ and ρ."""
    outcome, out = outcome_named(outcome), np.empty((5, y.shape[1]))
    y, trials = np.nan_to_num(y), np.where(np.isnan(y), 0.0, trials)
    outcome.dyad_terms(eta, y, trials, float(sigma), float(rho), np.empty((0, 0)), out)
    out[0] += outcome.log_constant(y, trials).sum(axis=0)
    return out


def extreme_dyads(outcome, seed, count=32):
    rng, shape = np.random.default_rng(seed), (2, count)
    wide = rng.random(count) < 0.5
    eta = np.where(wide, rng.uniform(-30, 10, shape), rng.uniform(-6, 3, shape))
    trials = np.ones(shape)
    if outcome == "count":
        y = rng.choice([0, 0, 0, 0, 1, 1, 2, 5, 30, 1000, 100_000.0], shape)
    elif outcome == "binomial":
        trials = rng.choice([1, 3, 20, 500, 100_000.0], shape)
        y = np.round(trials * rng.choice([0, 0, 0.001, 0.3, 0.5, 0.9, 1, 1], shape))
    elif outcome == "binary":
        y = rng.integers(0, 2, shape).astype(float)
    else:
        y = rng.normal(eta, 2)
    y[0, 0] = y[1, 1] = np.nan
    return eta, y, trials


@pytest.mark.parametrize("outcome", ["count", "binomial"])
@pytest.mark.parametrize(("seed", "scales"), list(enumerate(SCALES)))
def test_the_integral_agrees_with_brute_force(outcome, seed, scales):
    eta, y, trials = extreme_dyads(outcome, seed)
    dyads = zip(eta.T, y.T, trials.T, strict=True)
    exact = np.array([brute_force.log_likelihood(outcome, *dyad, *scales) for dyad in dyads])
    allowed = np.maximum(np.where((y == 0).all(axis=0), 1e-5, 1e-3), 1e-4 * abs(exact))
    assert (abs(terms(outcome, eta, y, trials, *scales)[0] - exact) < allowed).all()


@pytest.mark.parametrize("scales", [(2.0, 0.969), (2.1, 0.985), (0.5, 0.0)])
def test_narrow_rows_leave_no_bias_to_add_up_over_ordinary_counts(scales):
    rng = np.random.default_rng(0)
    eta, trials = rng.uniform(-1, 2, (2, 32)), np.ones((2, 32))
    y = rng.poisson(np.exp(eta + scales[0] * rng.normal(size=32))).astype(float)
    dyads = zip(eta.T, y.T, trials.T, strict=True)
    exact = [brute_force.log_likelihood("count", *dyad, *scales) for dyad in dyads]
    assert abs((terms("count", eta, y, trials, *scales)[0] - exact).mean()) < 2e-5


@pytest.mark.parametrize("rho", [0.998, 0.9, -0.998])
def test_a_binomial_whose_prior_puts_a_rare_outcome_near_certainty(rho):
    """The integral reaches far below a mode at which single precision rounds p to 1."""
    rng = np.random.default_rng(0)
    eta = np.array([rng.uniform(-30, -9, 16), np.sign(rho) * rng.uniform(5, 30, 16)])
    y, trials = np.repeat([[[2.0], [rho < 0]], [[20], [1]]], 16, axis=2)
    dyads = zip(eta.T, y.T, trials.T, strict=True)
    exact = [brute_force.log_likelihood("binomial", *dyad, 6, rho) for dyad in dyads]
    assert terms("binomial", eta, y, trials, 6, rho)[0] == pytest.approx(exact, abs=1e-3)


def log_orthant(h, k, r):
    """log ∫ φ(x)·Φ((k − rx)/√(1 − r²)) dx up to h, by adaptive quadrature about its peak."""

    def height(x):
        return stats.norm.logpdf(x) + log_ndtr((k - r * x) / np.sqrt(1 - r * r))

    x = h - np.geomspace(1e-7, 70, 6000)
    heights = height(x)
    near = x[heights > heights.max() - 40]
    x = np.linspace(near[-1], h if near[0] == x[0] else near[0], 20_001)
    return heights.max() + np.log(integrate.simpson(np.exp(height(x) - heights.max()), x=x))


@pytest.mark.parametrize("rho", [-0.998, -0.6, 0.0, 0.1, 0.9, 0.998])
def test_binary_dyads_are_accurate_far_into_the_tails(rho):
    eta, y, trials = extreme_dyads("binary", 7, 48)
    sign, value = 2 * y - 1, terms("binary", eta, y, trials, 1, rho)[0]
    assert value[:2] == pytest.approx(log_ndtr((sign * eta)[[1, 0], [0, 1]]), abs=1e-7)
    exact = [
        log_orthant(*(s * e), rho * s.prod()) for s, e in zip(sign.T[2:], eta.T[2:], strict=True)
    ]
    assert value[2:] == pytest.approx(exact, abs=1e-5, rel=1e-5)


def test_continuous_dyads_are_bivariate_normal():
    eta, y, trials = extreme_dyads("continuous", 0)
    value = terms("continuous", eta, y, trials, 1.7, -0.6)[0]
    normal = stats.multivariate_normal(cov=1.7**2 * np.array([[1, -0.6], [-0.6, 1]]))
    assert value[2:] == pytest.approx(normal.logpdf((y - eta).T[2:]))
    assert value[:2] == pytest.approx(stats.norm.logpdf((y - eta)[[1, 0], [0, 1]], scale=1.7))


@pytest.mark.parametrize("outcome", ["count", "binomial"])
def test_without_dyad_effects_there_is_no_integral(outcome):
    eta, y, trials = extreme_dyads(outcome, 1)
    exact = np.nansum(brute_force.log_mass(outcome, eta, y, trials), axis=0)
    assert terms(outcome, eta, y, trials, 0, 0)[0] == pytest.approx(exact, rel=1e-8, abs=1e-6)


@pytest.mark.parametrize("outcome", ["count", "binomial", "binary", "continuous"])
@pytest.mark.parametrize(("seed", "scales"), list(enumerate(SCALES)))
def test_the_gradient_is_that_of_the_value(outcome, seed, scales):
    """Each coordinate is measured in the unit over which the value changes."""
    eta, y, trials = extreme_dyads(outcome, 100 + seed)
    sigma, rho = (1.0, scales[1]) if outcome == "binary" else scales
    gradient = terms(outcome, eta, y, trials, sigma, rho)[1:]
    units = [min(sigma, 1) * np.sqrt(1 - rho**2)] * 2 + [sigma, 1 - rho**2]
    for axis in (0, 1, 3) if outcome == "binary" else range(4):

        def value(distance, axis=axis):
            move = np.eye(4)[axis] * units[axis] * distance
            return terms(outcome, eta + move[:2, None], y, trials, sigma + move[2], rho + move[3])[
                0
            ]

        step = 0.02 if outcome in ("count", "binomial") else 1e-3  # those use single precision
        slope = (8 * (value(step) - value(-step)) - (value(2 * step) - value(-2 * step))) / (
            12 * step
        )
        assert gradient[axis] * units[axis] == pytest.approx(slope, rel=2e-3, abs=2e-3)


@pytest.mark.parametrize(
    ("outcome", "y", "trials", "sigma", "rho"),
    [
        ("count", (0, 0), (1, 1), 4.0, 0.97),
        ("count", (1, 7), (1, 1), 2.0, -0.5),
        ("count", (np.nan, 30), (1, 1), 1.0, 0.8),
        ("binomial", (9, 1), (10, 10), 1.5, 0.6),
    ],
)
def test_drawn_dyad_effects_follow_their_posterior(outcome, y, trials, sigma, rho):
    eta, y, trials = np.array([-1.0, 0.5]), np.array(y, float), np.array(trials, float)
    g, log_weight = brute_force.weighted_grid(outcome, eta, y, trials, sigma, rho)
    dyad = eta, np.nan_to_num(y), trials * ~np.isnan(y)
    many = [np.repeat(part[:, None], 16_000, axis=1) for part in dyad]
    drawn = outcome_named(outcome).draw_first(*many, sigma, rho, np.random.default_rng(0))
    for cut in np.quantile(drawn, [0.02, 0.2, 0.5, 0.8, 0.98]):
        below = softmax(log_weight) @ np.clip(0.5 + (cut - g[:, 0]) / (0.1 * drawn.std()), 0, 1)
        assert np.mean(drawn < cut) == pytest.approx(below, abs=0.015)


@pytest.mark.parametrize("y", [(1, 0), (0, 0), (np.nan, 1)])
def test_drawn_binary_effects_match_rejection_sampling(y):
    rng, eta, y = np.random.default_rng(0), np.array([-1.0, 0.3]), np.array(y, float)
    g = rng.multivariate_normal([0, 0], [[1, 0.7], [0.7, 1]], 400_000)
    accepted = g[(((eta + g > 0) == y) | np.isnan(y)).all(axis=1), 0]
    many = [np.repeat(x[:, None], 4000, axis=1) for x in (eta, np.nan_to_num(y), 1.0 - np.isnan(y))]
    drawn = outcome_named("binary").draw_first(*many, 1.0, 0.7, rng)
    assert stats.ks_2samp(drawn, accepted).pvalue > 1e-3
