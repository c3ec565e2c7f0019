"""Coordinates must not be chosen at a summit where the structure has fitted the noise."""

import numpy as np
from support.simulate import simulate

from dyadflow.fit import problem
from dyadflow.fit.schedule import schedule_for
from dyadflow.models.spec import PRESETS, Sampler, resolve


def test_a_collapsed_summit_does_not_choose_the_coordinates(monkeypatch):
    """Few pairs have events both ways, so factors can make those exactly reciprocal."""
    design, _ = simulate("srm", "count", 14, dyad_sd=4.0, intercept=-2.0, reciprocity=0.6)
    spec = resolve(PRESETS["ame"], "count", True)

    def contrast_information():
        task = problem.Problem(design, spec)
        task.search(
            schedule_for(Sampler(), spec, design, False, False), np.random.SeedSequence(0), 1
        )
        return task.guess.counts[1].mean()

    true = problem.Summary(design).information(4.0, 0.6)[1].mean()
    assert true / 5 < contrast_information() < 5 * true
    monkeypatch.setattr(problem, "COLLAPSED", 1.0)
    assert contrast_information() > 20 * true
