from dataclasses import replace

import arviz
import numpy as np
import pytest
from support.simulate import design_of, simulate

from dyadflow.fit import convergence, run
from dyadflow.fit.run import fit_model
from dyadflow.models.diagnostics import ess_bulk
from dyadflow.models.fitted import Fit
from dyadflow.models.predictor import Predictor
from dyadflow.models.spec import PRESETS, Sampler, resolve

SRM = resolve(PRESETS["srm"], "count", True)
QUICK = Sampler(chains=2, target_ess=100)


@pytest.fixture(scope="module")
def fitted():
    design, truth = simulate("srm", "count", 30, reciprocity=-0.6)
    return fit_model(design, SRM, Sampler(chains=2), seed=1, cores=2), truth


def test_true_parameters_are_recovered(fitted):
    fit, truth = fitted
    assert fit.status == "ok"
    for name in fit.parameters:
        assert abs(fit.draws[name].mean() - truth[name]) < 3 * fit.draws[name].std(), name
    assert fit.draws["reciprocity"].max() < 0


def test_loo_terms_add_up_to_the_sampled_likelihood(fitted):
    fit = fitted[0]
    pointwise = Predictor(fit).log_likelihood(7, fit.design.all_dyads())
    assert pointwise.sum() == pytest.approx(fit.draws["log_likelihood_total"][0, 7], abs=1e-3)


def test_a_saved_fit_opens_whole_and_in_arviz(fitted, tmp_path):
    fit = replace(fitted[0], draws=fitted[0].draws | {"dyad:km/h": fitted[0].draws["sigma"]})
    fit.save(tmp_path)
    loaded = Fit.load(tmp_path)
    assert (loaded.spec, loaded.priors, loaded.parameters) == (fit.spec, fit.priors, fit.parameters)
    np.testing.assert_equal(loaded.draws, fit.draws)
    ess = arviz.ess(arviz.from_netcdf(tmp_path / "draws.nc"), var_names=["reciprocity"])
    assert ess["reciprocity"] >= 400


@pytest.mark.parametrize("preset", ["srm", "sbm"])
def test_the_same_seed_gives_the_same_draws_on_any_number_of_cores(preset):
    design, spec = simulate(preset, "count", 12)[0], resolve(PRESETS[preset], "count", True)
    sampler = Sampler(chains=2, tune=60, draws=60)
    one, two, other = (fit_model(design, spec, sampler, *run) for run in [(5, 1), (5, 2), (6, 2)])
    np.testing.assert_equal(one.draws, two.draws)
    assert not np.array_equal(one.draws["dyad_sd"], other.draws["dyad_sd"])


def test_a_sparse_undirected_binary_network_mixes_in_few_draws():
    """Only its ties are listed, which must not hide how rare they are."""
    design, _ = simulate("srm", "binary", 70, directed=False, intercept=-1.2)
    spec = resolve(PRESETS["srm"], "binary", False)
    fit = fit_model(design, spec, Sampler(chains=2, draws=500), 1, cores=2)
    assert min(ess_bulk(fit.draws[name]) for name in fit.parameters) > 400  # under 100 if hidden


def test_a_spent_budget_is_unconverged_and_says_why(fitted):
    fit = fit_model(fitted[0].design, SRM, Sampler(chains=2, draws=60), seed=1, cores=2)
    assert (fit.status, fit.draws["sigma"].shape) == ("unconverged", (2, 60))
    assert "ESS" in fit.message


@pytest.mark.parametrize(
    ("status", "preset", "divergences", "again"),
    [
        ("ok", "srm", 500, False),
        ("unconverged", "srm", 20, False),
        ("unconverged", "srm", 21, True),
        ("multimodal", "ame", 80, False),
        ("multimodal", "ame", 81, True),
        ("unconverged", "sbm", 80, False),
        ("unconverged", "sbm", 81, True),
    ],
)
def test_slow_chains_start_again_only_if_a_share_diverged(status, preset, divergences, again):
    assert run.needs_shorter_steps(status, divergences, 8000, PRESETS[preset]) == again


def test_chains_that_diverge_start_again_with_shorter_steps(fitted, monkeypatch):
    usual = run.schedule_for
    monkeypatch.setattr(
        run, "schedule_for", lambda *x, **y: replace(usual(*x, **y), acceptance=0.01)
    )
    messages, sampler = [], Sampler(chains=2, draws=2000, target_ess=100)
    fit = fit_model(fitted[0].design, SRM, sampler, seed=1, cores=2, progress=messages.append)
    assert "warming up 2 chains with shorter steps" in messages
    assert (fit.status, fit.divergences) == ("ok", 0)


@pytest.mark.parametrize(("shortfall", "draws"), [(4.1, 200), (3.9, 400)])
def test_chains_stop_at_half_the_budget_only_if_far_from_a_status(
    shortfall, draws, fitted, monkeypatch
):
    verdict = convergence.Verdict("unconverged", "slow", 50, shortfall)
    monkeypatch.setattr(convergence, "judge", lambda *_: verdict)
    sampler = Sampler(chains=2, draws=400, target_ess=40)
    fit = fit_model(fitted[0].design, SRM, sampler, seed=1, cores=2)
    assert (fit.status, fit.draws["sigma"].shape[1]) == ("unconverged", draws)


def test_the_unit_of_exposure_moves_only_the_intercept(fitted):
    fit = fitted[0]
    seconds = replace(fit.design, sender_offset=fit.design.sender_offset + np.log(3.6e9))
    moved = fit_model(seconds, SRM, QUICK, seed=1, cores=2)
    for name in fit.parameters:
        expected = fit.draws[name].mean() - (np.log(3.6e9) if name == "intercept" else 0)
        assert moved.draws[name].mean() == pytest.approx(expected, abs=0.4 * fit.draws[name].std())


def test_blocks_are_found():
    design, truth = simulate("sbm", "count", 21)
    fit = fit_model(design, resolve(PRESETS["sbm"], "count", True), QUICK, seed=1, cores=2)
    found = np.eye(3)[fit.draws["block"]].mean(axis=(0, 1)).argmax(axis=1)
    np.testing.assert_array_equal(
        found[:, None] == found, truth["block"][:, None] == truth["block"]
    )


def test_a_network_with_one_tie_is_fitted_and_left_to_its_priors():
    counts = np.zeros((8, 8))
    counts[0, 1] = 1
    fit = fit_model(design_of(counts, sparse=True), SRM, QUICK, seed=1, cores=2)
    assert fit.draws["reciprocity"].std() == pytest.approx(np.sqrt(1 / 5), abs=0.08)  # LKJ(2)
