"""Simulation-based calibration: where the truth ranks among the draws of its own fit."""

import zlib
from contextlib import nullcontext
from dataclasses import replace
from unittest.mock import patch

import numpy as np
from validation.faults import FAULTS
from validation.generator import (
    Setting,
    draw_network,
    intercept_and_eta,
    log_likelihood,
    structure_of,
)

from dyadflow.fit import problem
from dyadflow.fit.run import fit_model
from dyadflow.models.priors import parse_prior

THINNED = 99  # draws; at the default target of 400 effective draws they are all but independent
LOG_LIKELIHOOD = "log-likelihood"

SETTINGS = {
    "count": Setting("srm", "count", 200, exposure=True),
    "binary": Setting("srm", "binary", 200),
    "binomial": Setting("srm", "binomial", 200),
    "continuous": Setting("srm", "continuous", 200),
    "distance": Setting("srm_distance", "count", 50, nodes=10),
    "multiplicative": Setting("ame", "count", 50, nodes=10),
    "piloted": Setting("ame", "count", 50, nodes=10),  # sampled as a large network is
    "blocks": Setting("srm_blocks", "count", 50, nodes=10),
    "mixed": Setting("srm_mixed", "count", 50, nodes=10),
    "covariates": Setting("srm", "count", 50, covariates=True),
    "undirected": Setting("srm", "count", 50, directed=False),
    "sparse": Setting("srm", "count", 50, nodes=40, intercept=-5),  # uses the table of empty dyads
}


def generator_for(case, replicate):
    return np.random.default_rng([zlib.crc32(case.encode()), replicate])


def run_replicate(case, replicate, sampler, fault=None):
    setting, rng = SETTINGS[case], generator_for(case, replicate)
    design, truth, priors, redraws = draw_network(setting, rng)
    spec = replace(setting.spec, priors=_stated_priors(design, priors))
    frames = patch.object(problem, "FRAME_FROM", 0) if case == "piloted" else nullcontext()
    with frames, FAULTS[fault]() if fault else nullcontext():
        fit = fit_model(design, spec, sampler, seed=replicate, cores=1)
    for name, text in fit.priors.items():
        used = parse_prior(name, text)
        assert used.family == priors[name][0], name
        np.testing.assert_allclose(used.arguments, priors[name][1:], atol=1e-8, err_msg=name)

    draws = {
        name: x.reshape(fit.draws["sigma"].size, *x.shape[2:]) for name, x in fit.draws.items()
    }
    picks = np.linspace(0, len(draws["sigma"]) - 1, THINNED).astype(int)
    true, drawn = (_quantities(design, values, fit.parameters) for values in (truth, draws))
    places = {name: _place(true[name].item(), x, x[picks], rng) for name, x in drawn.items()}
    thinned = log_likelihood(design, {name: x[picks] for name, x in draws.items()})
    places[LOG_LIKELIHOOD] = _place(log_likelihood(design, truth).item(), thinned, thinned, rng)
    return {
        "status": fit.status,
        "message": fit.message,
        "seconds": fit.seconds,
        "divergences": fit.divergences,
        "redraws": redraws,
        "truth": {name: x.item() for name, x in true.items()},
        "places": places,
    }


def _stated_priors(design, priors):
    """What a config must say for the fit to use the priors that the truth was drawn from.

    A continuous outcome's priors are stated per SD of the data and about their mean. Undoing that
    keeps the prior independent of the data, as calibration requires.
    """
    _, mean, sd = priors["intercept"]
    if design.outcome != "continuous":
        return (("intercept", f"Normal({mean}, {sd})"),)
    centre, unit = design.listed.y.mean(), design.listed.y.std()
    scales = [
        (name, f"Exponential({x[1] * unit})") for name, x in priors.items() if name.endswith("_sd")
    ]
    return (("intercept", f"Normal({(mean - centre) / unit}, {sd / unit})"), *scales)


def _quantities(design, values, parameters):
    """The reported scalars, and identified quantities of the first node and the first pair."""
    intercept, eta = intercept_and_eta(design, values)
    quantities = {name: (values | {"intercept": intercept})[name] for name in parameters}
    quantities |= {"a sender effect": values["sender_effect"][:, 0], "a pair's η": eta[:, 0, 0]}
    if (structure := structure_of(values, design.listed.pairs)).any():
        quantities["a pair's structure"] = structure[:, 0, 0]
    return quantities


def _place(truth, draws, thinned, rng):
    """The rank, spread at random over its step so that it is uniform on (0, 1); and coverage."""
    rank = (thinned < truth).sum()
    # With these positions the nominal coverage is exact, however few the draws.
    low, lower, upper, high = np.quantile(draws, [0.025, 0.25, 0.75, 0.975], method="weibull")
    return {
        "rank": (rank + rng.random()) / (len(thinned) + 1),
        "in_50": bool(lower <= truth <= upper),
        "in_95": bool(low <= truth <= high),
    }
