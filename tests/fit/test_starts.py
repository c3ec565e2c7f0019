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

    def searched():
        task, schedule = (
            problem.Problem(design, spec),
            schedule_for(Sampler(), spec, design, False, False),
        )
        start = task.search(schedule, np.random.SeedSequence(0), 1)[0]
        return task.guess.counts[1].mean(), task.target.values(start.point)["rho"]

    true = problem.Summary(design).information(4.0, 0.6)[1].mean()
    information, rho = searched()
    assert true / 5 < information < 5 * true
    assert abs(rho) < 0.95
    monkeypatch.setattr(problem, "COLLAPSED", 1.0)
    information, rho = searched()
    assert information > 20 * true
    assert abs(rho) > 0.995
