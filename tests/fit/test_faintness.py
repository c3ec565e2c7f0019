"""Data that hold a structure must be told from data that do not."""

from dataclasses import replace

import pytest
from support.simulate import simulate

from dyadflow.fit.faintness import is_faint, slowdown
from dyadflow.fit.summary import Summary
from dyadflow.models.spec import PRESETS, resolve


@pytest.mark.parametrize("outcome", ["count", "binomial", "binary", "continuous"])
@pytest.mark.parametrize("directed", [True, False])
@pytest.mark.parametrize(("truth", "faint"), [("srm", True), ("srm_blocks", False)])
def test_a_structure_is_faint_where_none_was_planted(outcome, directed, truth, faint):
    summary = Summary(simulate(truth, outcome, 40, directed=directed)[0])
    assert is_faint(summary, PRESETS["srm_blocks"]) == faint
    assert not is_faint(summary, PRESETS["srm"])


def test_mixed_membership_is_slow_only_with_more_blocks_than_were_planted():
    summary = Summary(simulate("srm_blocks", "count", 40)[0])
    planted = resolve(PRESETS["srm_mixed"], "count", True)
    assert slowdown(summary, planted) == 1
    assert slowdown(summary, replace(planted, size=planted.size + 2)) > 1
