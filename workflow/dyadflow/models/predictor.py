"""What a fit implies for any dyads, one draw at a time."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import softmax

from dyadflow.models.blocks_given_rest import BlocksGivenRest
from dyadflow.models.design import Dyads, Floats, Ints
from dyadflow.models.fitted import Draws, Fit
from dyadflow.models.kernels.interfaces import CURVE
from dyadflow.models.kernels.lanes import LANES
from dyadflow.models.kernels.predictor import linear_terms, structure_of
from dyadflow.models.kernels.rows import pointwise
from dyadflow.models.outcomes.outcome import Outcome, outcome_named
from dyadflow.models.packing import columns, kernel_links, mirrored, observations, pack, split_rows
from dyadflow.models.structures.structure import structure_named


@dataclass(frozen=True)
class Terms:
    """Each (dyad, direction). The latent tie is dyad_covariates + structure + g."""

    eta: Floats  # the whole predictor but g, offset included
    dyad_covariates: Floats
    structure: Floats


class _Layout:
    """Some dyads as the kernels take them, kept while a caller runs through the draws."""

    def __init__(self, dyads: Dyads, outcome: Outcome, directed: bool) -> None:
        self.source, self._outcome = dyads, outcome
        self.dyads = dyads if directed else mirrored(dyads)
        self.pairs = columns(dyads.pairs).astype(np.int64)
        self.offset, self.covariates = columns(self.dyads.offset), columns(self.dyads.covariates)
        self.y, self.trials = map(columns, observations(self.dyads))

    @cached_property
    def likelihood(self) -> tuple[Ints, Floats, Floats, Ints, Floats]:
        """(order, y, trials, links, constant): observable rows as `pointwise` takes them."""
        direct, empty = map(columns, split_rows(self.dyads, self._outcome))
        constant = self._outcome.log_constant(*observations(self.dyads)).sum(axis=1)
        links = kernel_links(self._outcome, None, len(empty) > 0)
        y, trials = self.y.take(direct, axis=1), self.trials.take(direct, axis=1)
        return np.concatenate([direct, empty]), y, trials, links, constant


class Predictor:
    def __init__(self, fit: Fit) -> None:
        self._fit, self._outcome = fit, outcome_named(fit.design.outcome)
        self.n_draws: int = fit.draws["sigma"].size
        self._curve = None
        if fit.spec.structure:
            self._curve = structure_named(fit.spec.structure).curve(self._outcome)
        self._curve_address = CURVE.address(self._curve) if self._curve else 0
        self._last: _Layout | None = None
        self._log_odds: dict[int, Floats] = {}

    def terms(self, index: int, dyads: Dyads) -> Terms:
        draw, layout = self._fit.draw(index), self._layout(dyads)
        curved = self._curved(draw, layout)
        eta = self._linear(draw, layout) + curved
        covariates = layout.dyads.covariates @ draw["dyad_coefficients"]
        structure = curved.T[: len(dyads)] + draw["structure_constant"]
        return Terms(eta.T[: len(dyads)], covariates, structure)

    def log_likelihood(self, index: int, dyads: Dyads) -> Floats:
        """log p(y_ab, y_ba) with the dyad effects integrated out; 0 if neither is observed."""
        draw, layout = self._fit.draw(index), self._layout(dyads)
        eta = self._linear(draw, layout) + self._curved(draw, layout)
        return self._pointwise(draw, layout, eta[None])[0]

    def loo_term(self, index: int, dyads: Dyads) -> Floats:
        """The log-likelihood, but summed over the dyad's two block labels if the model has any.

        Their weights are their conditional distribution with the dyad itself left out. That takes
        the labels, which the dyad can sway the most, out of the importance ratios.
        """
        draw, layout = self._fit.draw(index), self._layout(dyads)
        if "block" not in draw:
            return self.log_likelihood(index, dyads)
        if index not in self._log_odds:
            self._log_odds[index] = self._blocks.log_odds(draw)
        matrix, rows = draw["block_matrix"], np.arange(len(dyads))
        shifts = np.stack([matrix.ravel(), matrix.T.ravel()], axis=1)[:, :, None]
        terms = self._pointwise(draw, layout, self._linear(draw, layout) + shifts)
        terms = terms.reshape(*matrix.shape, -1)
        (a, b), odds = dyads.pairs.T, self._log_odds[index]
        weight_a = softmax(odds[a].T - terms[:, draw["block"][b], rows], axis=0)
        weight_b = softmax(odds[b].T - terms[draw["block"][a], :, rows].T, axis=0)
        top = terms.max(axis=(0, 1))
        mass = (weight_a[:, None] * weight_b * np.exp(terms - top)).sum(axis=(0, 1))
        return top + np.log(np.maximum(mass, 1e-300))

    def draw_dyad_effects(self, index: int, dyads: Dyads, rng: np.random.Generator) -> Floats:
        """One draw of g given y: the first direction, then the second given the first."""
        draw, layout = self._fit.draw(index), self._layout(dyads)
        sigma, rho = float(draw["sigma"]), float(draw["rho"])
        if sigma == 0:
            return np.zeros((len(dyads), 2))
        eta = self._linear(draw, layout) + self._curved(draw, layout)
        first = second = self._outcome.draw_first(eta, layout.y, layout.trials, sigma, rho, rng)
        if self._fit.design.directed:
            eta[1] += rho * first
            eta, y, trials = (x[[1, 1]] * [[1.0], [0.0]] for x in (eta, layout.y, layout.trials))
            rest = sigma * math.sqrt(1 - rho * rho)
            second = rho * first + self._outcome.draw_first(eta, y, trials, rest, 0.0, rng)
        return np.column_stack([first, second])[: len(dyads)]

    def simulate(self, index: int, dyads: Dyads, rng: np.random.Generator) -> Floats:
        """New outcomes with new dyad effects, NaN where the data are unobserved."""
        draw, layout = self._fit.draw(index), self._layout(dyads)
        eta = self._linear(draw, layout) + self._curved(draw, layout)
        g, rho = rng.standard_normal(eta.shape), draw["rho"]
        g[1] = rho * g[0] + math.sqrt(1 - rho * rho) * g[1]
        y = self._outcome.simulate(eta + draw["sigma"] * g, layout.trials, rng)
        return np.where(np.isnan(dyads.y), np.nan, y.T[: len(dyads)])

    def expected(self, eta: Floats, g: Floats, dyads: Dyads) -> Floats:
        """The outcome's mean given g; where g is the outcome's own noise, averaged over it."""
        return self._outcome.mean(eta, g, dyads.trials)

    @cached_property
    def _blocks(self) -> BlocksGivenRest:
        return BlocksGivenRest(pack(self._fit.design, True), self._fit.design.directed)

    def _layout(self, dyads: Dyads) -> _Layout:
        if self._last is None or self._last.source is not dyads:
            self._last = _Layout(dyads, self._outcome, self._fit.design.directed)
        return self._last

    def _linear(self, draw: Draws, layout: _Layout) -> Floats:
        totals = np.array([draw["sender_total"], draw["receiver_total"]])
        coefficients = draw["dyad_coefficients"]
        return linear_terms(totals, coefficients, layout.pairs, layout.offset, layout.covariates)

    def _curved(self, draw: Draws, layout: _Layout) -> Floats:
        if not self._fit.spec.structure:
            return np.zeros(layout.offset.shape)
        return structure_of(draw["left"], draw["right"], layout.pairs, self._curve_address)

    def _pointwise(self, draw: Draws, layout: _Layout, etas: Floats) -> Floats:
        """(version, dyad) for several versions of η, which share one table of empty dyads."""
        order, y, trials, links, constant = layout.likelihood
        versions, direct = len(etas), y.shape[1]
        result = np.zeros((versions, len(layout.dyads)))
        if len(order) < LANES:
            return result
        parts = [etas.take(rows, axis=2) for rows in (order[:direct], order[direct:])]
        eta = np.concatenate([version for part in parts for version in part], axis=1)
        y, trials = np.tile(y, versions), np.tile(trials, versions)
        out = pointwise(eta, y, trials, float(draw["sigma"]), float(draw["rho"]), links)[0]
        result[:, order[:direct]] = out[: versions * direct].reshape(versions, direct)
        result[:, order[direct:]] = out[versions * direct :].reshape(versions, len(order) - direct)
        return (result + constant) * (1.0 if self._fit.design.directed else 0.5)
