import os

import numpy as np
import pytest

from dyadflow.fit.convergence import judge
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


@pytest.mark.parametrize(
    ("task", "message"),
    [(lambda *_: 1 / 0, "ZeroDivisionError"), (lambda *_: os._exit(1), "killed")],
)
def test_a_failed_worker_raises_in_the_parent(task, message):
    with pytest.raises(RuntimeError, match=message), Workers([task], 1) as workers:
        workers.ask(None)
