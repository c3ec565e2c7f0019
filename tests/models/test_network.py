"""The table of empty dyads, the mesh, and the whole network's likelihood."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import special
from support import brute_force
from support.simulate import simulate

from dyadflow.models import packing
from dyadflow.models.kernels import links
from dyadflow.models.kernels.network import BATCH, network
from dyadflow.models.kernels.rows import FILLER, WIDEN_FROM, pointwise
from dyadflow.models.outcomes.outcome import outcome_named
from dyadflow.models.structures.distance import negative_root

NO_ROWS = np.empty((2, 0))


@pytest.mark.parametrize("sigma", [0.05, 0.6, 2.5, 6.0])
@pytest.mark.parametrize("rho", [-0.998, 0.0, 0.03, 0.9, 0.998])
def test_the_table_of_empty_dyads_agrees_with_brute_force_and_its_own_slopes(sigma, rho):
    rng = np.random.default_rng(0)
    eta = np.hstack([rng.uniform(-30, 10, (2, 8)), rng.uniform(-5, 2, (2, 8))])
    eta[1, -4:] = eta[0, -4:] + rng.normal(0, 0.3, 4)  # the fold along the diagonal
    addresses = packing.kernel_links(outcome_named("count"), None, table=True)

    def table(move):
        shifted = eta + move[:2, None]
        return pointwise(shifted, NO_ROWS, NO_ROWS, sigma + move[2], rho + move[3], addresses)

    out = table(np.zeros(4))
    dyad = np.zeros(2), np.ones(2), sigma, rho
    exact = [brute_force.log_likelihood("count", point, *dyad, 400) for point in eta.T]
    assert out[0] == pytest.approx(exact, abs=1e-5, rel=1e-4)
    for axis, unit in enumerate([1, 1, sigma, 1 - rho**2]):
        move = 0.02 * unit * np.eye(4)[axis]
        slope = (table(move)[0] - table(-move)[0]) / 0.04
        assert (abs(out[1 + axis] * unit - slope) < 1e-3 * np.maximum(1, 2 * abs(out[0]))).all()


@pytest.mark.parametrize("sigma", [0.3, 1.5, 4.0])
@pytest.mark.parametrize("rho", [-0.9, 0.0, 0.998])
def test_small_counts_from_the_table_agree_with_their_integrals(sigma, rho):
    """Among them are dyads beyond each end of the table, and some with a direction unobserved."""
    rng, count = np.random.default_rng(0), outcome_named("count")
    trials = (rng.random((2, 256)) > 0.05).astype(float)
    y = rng.poisson(0.8, (2, 256)) * trials
    eta = rng.uniform(-6, 3 * sigma, (2, 256)) - sigma**2 * (y + rho * y[::-1])
    eta[0, :8] -= 40
    eta = np.hstack([eta, np.linspace(-4, 3 * sigma, 32).reshape(2, 16)])
    by_table, direct = (
        pointwise(eta, y, trials, sigma, rho, packing.kernel_links(outcome, None, True))[:, :256]
        for outcome in (count, replace(count, terms_by_table=None))
    )
    looked_up = np.flatnonzero(by_table[0] != direct[0])
    assert 30 < len(looked_up) < 240
    units = np.array([[1], [1], [1], [sigma / 10], [(1 - rho**2) / 10]])
    assert by_table * units == pytest.approx(direct * units, abs=2e-4)
    for k in looked_up[:4]:
        exact = brute_force.log_likelihood(
            "count", eta[:, k], y[:, k], trials[:, k], sigma, rho, 400
        )
        assert by_table[0, k] - special.gammaln(y[:, k] + 1).sum() == pytest.approx(exact, abs=5e-5)


def parameters(design, rank=0, seed=0):
    rng, n = np.random.default_rng(seed), design.n_nodes
    sender = rng.normal(-1.2, 0.7, n)
    receiver = rng.normal(-1.2, 0.5, n) if design.directed else sender
    factors = rng.uniform(0.1, 0.4, (2, n, rank))
    return [sender, receiver, rng.normal(0, 0.3, len(design.dyad_names)), *factors, 1.0, 0.8]


@pytest.mark.parametrize(
    ("outcome", "directed", "sigma"),
    [("count", True, 2.5), ("count", False, 1.0), ("count", True, 0.0), ("binary", True, 1.0)],
)
def test_the_mesh_gives_the_sum_over_all_pairs(outcome, directed, sigma, monkeypatch):
    design, _ = simulate("srm", outcome, 60, directed=directed, intercept=-2.0)
    rng, group = np.random.default_rng(1), np.arange(60) % 2
    within = group[design.listed.pairs].std(axis=1) == 0
    offset = rng.normal(0, 0.3, 60)
    design = replace(
        design,
        group=group,
        listed=design.listed[within],
        sender_offset=offset,
        receiver_offset=offset,
    ).without(np.array([[0, 2], [1, 5], [3, 7]]))
    point = [*parameters(design)[:5], sigma, 0.8 if directed and sigma else 0.0]
    by_pairs = network(*point, *packing.pack(design, False))
    monkeypatch.setattr(packing, "MESH_FROM", 0)
    packed = packing.pack(design, False)
    assert packed.groups.size and len(packed.weight) < len(design.listed) + 120
    by_mesh = network(*point, *packed)
    assert by_mesh[0] == pytest.approx(by_pairs[0], abs=5e-3)
    for part in (1, 2, 6, 7) if outcome == "count" and sigma else (1, 2):
        assert by_mesh[part] == pytest.approx(by_pairs[part], abs=0.02, rel=1e-3)


@pytest.mark.parametrize("without", [{}, {"terms_by_table": None}])
def test_rows_in_several_batches_sum_to_what_each_dyad_s_own_integral_does(without, monkeypatch):
    design, _ = simulate("srm", "count", 150, intercept=-1.5)
    point = parameters(design)
    monkeypatch.setattr(packing, "MESH_FROM", 0)
    count = replace(outcome_named("count"), **without)
    monkeypatch.setattr(packing, "outcome_named", lambda name: count)
    packed = packing.pack(design, False)
    assert packed.groups.size and packed.y.shape[1] > max(2 * BATCH, WIDEN_FROM)
    each = replace(outcome_named("count"), empty_grid=None)
    monkeypatch.setattr(packing, "outcome_named", lambda name: each)
    by_dyads = network(*point, *packing.pack(design, False))
    by_batches = network(*point, *packed)
    assert by_batches[0] == pytest.approx(by_dyads[0], abs=0.05)
    for part, dyads in ((1, 150), (2, 150), (6, design.n_dyads), (7, design.n_dyads)):
        assert by_batches[part] == pytest.approx(by_dyads[part], abs=2e-5 * dyads)


@pytest.mark.parametrize("rho", [0.9, -0.9])
@pytest.mark.parametrize("curve", [None, links.log])
def test_runs_of_empty_dyads_sum_to_what_each_dyad_s_own_integral_does(curve, rho, monkeypatch):
    """With runs that end short, strays, and pairs too unlikely to be looked up, one way or both."""
    design, _ = simulate("srm", "count", 53, intercept=-2.5)
    point = [*parameters(design, rank=3)[:5], 1.5, rho]
    point[0][::4] -= 25
    packed = packing.pack(design, True, curve)
    assert (packed.offset == FILLER).any() and packed.weight.sum() == design.n_dyads
    by_runs = network(*point, *packed)
    each = replace(outcome_named("count"), empty_grid=None)
    monkeypatch.setattr(packing, "outcome_named", lambda name: each)
    by_dyads = network(*point, *packing.pack(design, True, curve))
    for ours, exact in zip(by_runs, by_dyads, strict=True):
        assert ours == pytest.approx(exact, abs=5e-3, rel=1e-4)


@pytest.mark.parametrize("curve", [None, links.log, links.logit, links.probit, negative_root])
def test_the_network_gradient_is_that_of_its_value(curve):
    design, _ = simulate("srm", "continuous", 9)
    covariates = np.random.default_rng(2).normal(size=(36, 2, 2))
    design = replace(
        design, listed=replace(design.listed, covariates=covariates), dyad_names=("x", "z")
    )
    packed, point = packing.pack(design, True, curve), parameters(design, rank=5)
    gradients = network(*point, *packed)[1:]
    for part, gradient in enumerate(gradients):
        move = np.random.default_rng(part).normal(0, 1e-6, np.shape(gradient))[()]
        ends = [[*point[:part], point[part] + sign * move, *point[part + 1 :]] for sign in (1, -1)]
        change = (network(*ends[0], *packed)[0] - network(*ends[1], *packed)[0]) / 2
        assert np.sum(gradient * move) == pytest.approx(change, rel=1e-4)


@pytest.mark.parametrize(
    ("curve", "exact"),
    [(links.log, np.log), (links.logit, special.logit), (links.probit, special.ndtri)],
)
def test_links_match_scipy(curve, exact):
    p = np.concatenate([np.geomspace(1e-30, 0.5, 48), 1 - np.geomspace(1e-9, 0.49, 16)])
    values = p.copy()
    curve(values, np.empty(64))
    assert values == pytest.approx(exact(p), abs=1e-7)


@pytest.mark.parametrize("bad", [np.nan, np.inf, 1e6])
def test_a_diverging_sampler_gets_no_likelihood_and_no_crash(bad, monkeypatch):
    design, _ = simulate("srm", "count", 60, intercept=-3.0)
    for mesh_from in (10**9, 0):
        monkeypatch.setattr(packing, "MESH_FROM", mesh_from)
        packed, point = packing.pack(design, False), parameters(design)
        assert not np.isfinite(network(*point[:5], bad, 0.5, *packed)[0])
        assert not np.isfinite(network(*point[:6], bad, *packed)[0])
        point[0][3] = bad
        assert not np.isfinite(network(*point, *packed)[0])
