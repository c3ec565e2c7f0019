"""Data that hold a structure must be told from data that do not."""

import pytest
from support.simulate import simulate

from dyadflow.fit.difficulty import CLEAR, difficulty
from dyadflow.fit.summary import Summary
from dyadflow.models.spec import PRESETS


@pytest.mark.parametrize("outcome", ["count", "binomial", "binary", "continuous"])
@pytest.mark.parametrize("directed", [True, False])
@pytest.mark.parametrize(("truth", "faint"), [("srm", True), ("srm_blocks", False)])
def test_a_structure_is_faint_where_none_was_planted(outcome, directed, truth, faint):
    summary = Summary(simulate(truth, outcome, 40, directed=directed)[0])
    assert (summary.sketch(node_effects=True).strength < CLEAR) == faint


def test_faint_or_few_ties_make_only_a_structure_harder():
    clear, faint, few = (
        Summary(simulate(truth, "binary", 40, intercept=intercept)[0])
        for truth, intercept in (("srm_blocks", 0), ("srm", 0), ("srm", -2.5))
    )
    found = [difficulty(summary, PRESETS["sbm"]) for summary in (clear, faint, few)]
    assert 1 == found[0] < found[1] < found[2]
    assert difficulty(few, PRESETS["srm"]) == 1


def test_widely_spread_counts_make_a_structure_harder():
    narrow, wide = (
        Summary(simulate("srm", "count", 40, intercept=2, dyad_sd=sd)[0]) for sd in (0.3, 2.5)
    )
    assert difficulty(wide, PRESETS["sbm"]) > 1.5 * difficulty(narrow, PRESETS["sbm"])
