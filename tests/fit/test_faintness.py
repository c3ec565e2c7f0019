"""Data that hold a structure must be told from data that do not."""

import pytest
from support.simulate import simulate

from dyadflow.fit.faintness import is_faint
from dyadflow.fit.summary import Summary
from dyadflow.models.spec import PRESETS


@pytest.mark.parametrize("outcome", ["count", "binomial", "binary", "continuous"])
@pytest.mark.parametrize("directed", [True, False])
@pytest.mark.parametrize(("truth", "faint"), [("srm", True), ("srm_blocks", False)])
def test_a_structure_is_faint_where_none_was_planted(outcome, directed, truth, faint):
    summary = Summary(simulate(truth, outcome, 40, directed=directed)[0])
    assert is_faint(summary, PRESETS["srm_blocks"]) == faint
    assert not is_faint(summary, PRESETS["srm"])
