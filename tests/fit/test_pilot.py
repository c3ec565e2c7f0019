"""Frames, pilots and paths must leave the posterior as it is."""

from dataclasses import replace

import numpy as np
import pytest
from support.posteriors import assert_same_posterior
from support.simulate import simulate

from dyadflow.fit import pilot, problem
from dyadflow.fit.node_effects import coordinates_of
from dyadflow.fit.run import fit_model
from dyadflow.models.spec import PRESETS, Sampler, resolve

AME = replace(resolve(PRESETS["ame"], "count", True), size=3)


def test_a_frame_moves_no_draw_but_for_turning_it(monkeypatch):
    monkeypatch.setattr(problem, "FRAME_FROM", 0)
    task, rng = problem.Problem(simulate("ame", "count", 12)[0], AME), np.random.default_rng(0)
    points = rng.normal(0, 0.3, task.target.size) + rng.normal(0, 0.1, (3, task.target.size))
    before = [coordinates_of(task.target.values(point)) for point in points]
    guess, points = pilot.reframed(task, [dict(state) for state in before], rng)
    target = task.target_for(guess)
    for old, new in zip(before, map(target.values, points), strict=True):
        assert new["left"] != pytest.approx(old["left"], abs=0.01)
        assert new["left"] @ new["right"].T == pytest.approx(old["left"] @ old["right"].T)
        for name in ("sender_total", "receiver_total", "log_likelihood_total"):
            assert new[name] == pytest.approx(old[name], abs=1e-4)


@pytest.mark.parametrize(
    ("model", "scale"), [("ame", "factor_scale"), ("latent_distance", "distance_scale")]
)
def test_a_piloted_fit_agrees_with_a_plain_one(model, scale, monkeypatch):
    """On so few nodes that the volume of the turns is a good part of the posterior."""
    design, sampler = simulate(model, "count", 6)[0], Sampler(chains=2, target_ess=1000)
    spec = replace(
        resolve(PRESETS[model], "count", True), size=3, priors=((scale, "Gamma(8, 16)"),)
    )
    plain = fit_model(design, spec, sampler, seed=1, cores=2)
    monkeypatch.setattr(problem, "FRAME_FROM", 0)
    framed = fit_model(design, spec, sampler, seed=1, cores=2)

    def quantities(fit):
        structure = fit.draws["left"] @ fit.draws["right"].mT
        yield np.log((structure**2).mean(axis=(2, 3)))
        yield from (fit.draws[name] for name in (*fit.parameters, "log_likelihood_total"))

    assert_same_posterior(quantities(plain), quantities(framed))
