"""Whether two samplers drew from one distribution."""

import numpy as np
import pytest

from dyadflow.models.diagnostics import ess_bulk


def assert_same_posterior(first, second):
    """Each yields the same quantities, as (chain, draw). Too few draws to tell is a failure."""
    for pair in zip(first, second, strict=True):
        error = np.sqrt(sum(x.var() / ess_bulk(x) for x in pair))
        assert error < 0.07 * pair[0].std()
        assert pair[1].mean() == pytest.approx(pair[0].mean(), abs=3.5 * error)
