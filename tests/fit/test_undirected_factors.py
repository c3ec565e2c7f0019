"""Chains must cross the ridge on which longer factors make up for smaller weights."""

import numpy as np
import pytest
from support.simulate import simulate

from dyadflow.fit.run import fit_model
from dyadflow.models.spec import PRESETS, Sampler, resolve


def test_the_scale_follows_its_exact_distribution_given_what_the_data_see():
    """With u = √s·z, the data see z and λ = s·w alone. So s given λ comes from the priors."""
    design, _ = simulate("ame", "count", 25, directed=False)
    spec = resolve(PRESETS["ame"], "count", False)
    fit = fit_model(design, spec, Sampler(chains=2, draws=1000), seed=1, cores=2)
    scale = fit.draws["factor_scale"].reshape(-1, 1)
    squares = ((scale * fit.draws["factor_weights"].reshape(-1, spec.size)) ** 2).sum(axis=1)
    grid = np.linspace(0.005, 20, 4000)
    density = np.exp(-grid - 0.5 * squares[:, None] / grid**2) / grid**spec.size
    ranks = (density * (grid < scale)).sum(axis=1) / density.sum(axis=1)
    assert fit.status == "ok"
    assert np.quantile(ranks, [0.05, 0.5, 0.95]) == pytest.approx([0.05, 0.5, 0.95], abs=0.04)
