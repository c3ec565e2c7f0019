"""How far a posterior moves when the priors, or the likelihood, are raised to a power near 1.

This is the power-scaling of Kallioinen et al. (2024), through ArviZ.
"""

import numpy as np
from arviz_stats.base import array_stats

from dyadflow.models.design import Floats

POWERS = (0.99, 1.01)
THRESHOLD = 0.05
TAIL = 0.055  # ArviZ's usual quantile for the tail ESS, which sets how many weights are smoothed


def sensitivity(values: Floats, log_density: Floats) -> Floats:
    """For each parameter of (parameter, chain, draw), to the (chain, draw) density being scaled."""
    scaled = (array_stats.power_scale_lw(log_density, x, axis=(0, 1), prob=TAIL) for x in POWERS)
    lower, upper = (np.broadcast_to(np.exp(weights), values.shape) for weights, _ in scaled)
    return array_stats.power_scale_sense(values, lower, upper, *POWERS)


def prior_driven(to_prior: float, to_likelihood: float) -> bool:
    """The priors matter, and either more than the data do, or by twice the usual threshold."""
    return to_prior >= THRESHOLD and to_prior >= min(to_likelihood, 2 * THRESHOLD)
