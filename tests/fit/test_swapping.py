"""Cautious and bold paths must leave the posterior as it is."""

from dataclasses import replace

import numpy as np
import pytest
from support.posteriors import assert_same_posterior
from support.simulate import simulate

from dyadflow.fit import faintness
from dyadflow.fit.problem import Problem
from dyadflow.fit.run import fit_model
from dyadflow.fit.swapping import Cautious
from dyadflow.models.spec import PRESETS, Sampler, resolve
from dyadflow.models.structures import mixed

MMSB = replace(resolve(PRESETS["mmsb"], "count", True), priors=(("block_sd", "Gamma(8, 8)"),))


@pytest.fixture(autouse=True)
def every_structure_is_faint(monkeypatch):
    monkeypatch.setattr(faintness, "CLEAR", np.inf)


def test_a_fit_agrees_with_that_of_plain_nuts(monkeypatch):
    design, sampler = simulate("mmsb", "count", 9)[0], Sampler(chains=2, target_ess=1000)
    ours = fit_model(design, MMSB, sampler, seed=1, cores=2)
    monkeypatch.setattr(mixed, "STRUCTURE", replace(mixed.STRUCTURE, swapping=()))
    plain = fit_model(design, MMSB, sampler, seed=1, cores=2)

    def quantities(fit):
        yield fit.draws["shares"].max(axis=3).mean(axis=2)
        yield from (fit.draws[name] for name in (*fit.parameters, "log_likelihood_total"))

    assert_same_posterior(quantities(plain), quantities(ours))


class Normal:
    """Two entries that the data pin, one that they leave free, and a variable of its own."""

    sd = np.array([0.1, 0.1, 3.0, 5.0])
    places = {"matrix": np.arange(3)}  # noqa: RUF012
    is_by_node = np.full(4, False)

    def __call__(self, point):
        return -0.5 * ((point / self.sd) ** 2).sum(), -point / self.sd**2


def test_a_free_entry_takes_steps_that_would_suit_a_pinned_one_unless_they_are_bold():
    points = np.random.default_rng(0).normal(0, Normal.sd, (2000, 4))
    density = Cautious.from_draws(Normal(), points, ("matrix",))
    assert density.scales * density.boldness == pytest.approx(Normal.sd, rel=0.05)
    assert density.scales[2] < 1.3 * Normal.sd[0]
    assert density.boldness[3] == 1


def test_draws_that_never_moved_still_give_scales():
    task = Problem(simulate("mmsb", "count", 9)[0], MMSB)
    points = np.tile(np.random.default_rng(0).normal(size=task.target.size), (8, 1))
    density = Cautious.from_draws(task.target, points, task.swapping)
    assert (density.scales > 1e-3).all()
    assert np.isfinite(density.boldness).all()
