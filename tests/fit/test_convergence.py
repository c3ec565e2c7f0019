import os

import numpy as np
import pytest
from scipy.signal import lfilter

from dyadflow.fit.convergence import judge, judge_draws
from dyadflow.fit.workers import Workers


def verdict(shift=0.0, eta_shift=0.0, drift=0.0, target=400):
    """Four chains of independent draws, of which the last two may be moved."""
    rng, moved = np.random.default_rng(0), np.array([0, 0, 1, 1])[:, None]
    scalar = rng.normal(size=(4, 500)) + shift * moved + np.linspace(0, drift, 500)
    eta = rng.normal(size=(4, 500, 20)) + eta_shift * moved[:, :, None]
    return judge({"x": scalar}, eta, rng.normal(size=(4, 500)) + 5 * moved, target)


def test_chains_that_agree_are_ok():
    assert verdict().status == "ok"


@pytest.mark.parametrize("difference", [{"shift": 4.0}, {"eta_shift": 4.0}])
def test_modes_are_told_apart_and_the_higher_comes_first(difference):
    found = verdict(**difference)
    assert (found.status, found.modes) == ("multimodal", [[2, 3], [0, 1]])


def test_chains_that_never_moved_are_unconverged():
    stuck = np.arange(4.0)[:, None] + np.zeros(200)
    found = judge({"x": stuck}, stuck[:, :, None], stuck, target=400)
    assert found.status == "unconverged"
    assert np.isfinite(found.effort)


def test_short_chains_in_two_modes_are_nearer_to_multimodal_than_to_ok():
    """Two chains of 500 independent draws have an ESS near 1,000, half of what one mode needs."""
    found = verdict(shift=8.0, target=8000)
    assert found.status == "unconverged"
    assert found.shortfall == pytest.approx(2, rel=0.2)
    assert found.effort > 100


def test_drifting_chains_are_not_called_modes():
    assert verdict(shift=4.0, drift=5.0).status == "unconverged"


def judged(x):
    others = np.random.default_rng(0).normal(size=(*x.shape, 22))
    draws = {"x": x, "watched_eta": others[..., 2:]}
    draws |= {"log_likelihood_total": others[..., 0], "log_posterior": others[..., 1]}
    kept, found = judge_draws(draws, ("x",), target=400)
    assert {values.shape[1] for values in kept.values()} == {kept["x"].shape[1]}
    return kept["x"], found


@pytest.mark.parametrize("late", [[0], [0, 2, 3]])
def test_a_long_stay_at_the_start_does_not_bias_the_draws(late):
    x = np.random.default_rng(1).normal(size=(4, 1000))
    x[late, :400] += 4
    kept, found = judged(x)
    assert found.status == "ok"
    assert kept.mean() == pytest.approx(0, abs=0.1)


def test_a_mode_that_a_chain_has_only_just_found_is_not_dropped():
    x = np.random.default_rng(1).normal(size=(4, 1000))
    x[0, 800:] += 4
    assert judged(x)[1].status != "ok"


@pytest.mark.parametrize("memory", [0.0, 0.8, 0.95, 0.99])
def test_settled_chains_keep_all_their_draws_however_slow(memory):
    for seed in range(10):
        noise = np.random.default_rng(seed).normal(size=(4, 2000))
        x = lfilter([1], [1, -memory], noise)[:, 1000:]
        assert judged(x)[0].shape == x.shape


@pytest.mark.parametrize(
    ("task", "message"),
    [(lambda *_: 1 / 0, "ZeroDivisionError"), (lambda *_: os._exit(1), "killed")],
)
def test_a_failed_worker_raises_in_the_parent(task, message):
    with pytest.raises(RuntimeError, match=message), Workers([task], 1) as workers:
        workers.ask(None)
