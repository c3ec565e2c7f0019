"""From what the chains record to what a fit reports."""

import math
from functools import cached_property

import numpy as np

from dyadflow.fit.node_effects import FOR_SAMPLING
from dyadflow.models.design import Design, Floats, Ints
from dyadflow.models.fitted import Draws
from dyadflow.models.kernels.predictor import structure_of
from dyadflow.models.packing import columns
from dyadflow.models.spec import ROLES, ModelSpec
from dyadflow.models.structures.structure import Values, structure_named

WATCHED_PAIRS = 100


class Reporter:
    """Runs in the chains, on each kept draw."""

    def __init__(
        self, design: Design, spec: ModelSpec, curve: int, rng: np.random.Generator
    ) -> None:
        self._design, self._spec, self._curve = design, spec, curve
        # Half are pairs that interact, as those are where a structure's modes differ most.
        pools = design.active_pairs, next(design.possible_pairs())
        picks = [rng.permutation(pool)[: WATCHED_PAIRS // 2] for pool in pools]
        self._watched = np.unique(np.concatenate(picks), axis=0)
        self._pairs = design.all_dyads().pairs if spec.structure else self._watched
        self._watched_columns, self._columns = columns(self._watched), columns(self._pairs)

    def __call__(self, values: Values) -> Values:
        values = {name: values[name] for name in values if name not in FOR_SAMPLING}
        for role in ROLES:
            for column, name in enumerate(getattr(self._design, f"{role}_names")):
                values[f"{role}:{name}"] = values[f"{role}_coefficients"][column]
        pairs = self._watched.T
        eta = values["sender_total"][pairs] + values["receiver_total"][pairs[::-1]]
        values["intercept"] = values["baseline"]
        if self._spec.structure:
            eta += self._structure(values, self._watched_columns, len(self._watched))
            mean = self._structure(values, self._columns, len(self._pairs)).mean()
            if self._spec.node_effects:
                mean += (values["sender_effect"] + values["receiver_effect"]) @ self._node_weights
            values["intercept"] = values["baseline"] + values["structure_constant"] + mean
        return values | {"watched_eta": eta.ravel() if self._design.directed else eta[0]}

    @cached_property
    def _node_weights(self) -> Floats:
        return np.bincount(self._pairs.ravel(), minlength=self._design.n_nodes) / self._pairs.size

    def _structure(self, values: Values, pairs: Ints, count: int) -> Floats:
        return structure_of(values["left"], values["right"], pairs, self._curve)[:, :count]


def aligned_draws(draws: Draws, spec: ModelSpec) -> Draws:
    draws = {name: values for name, values in draws.items() if name != "watched_eta"}
    shape = draws["sigma"].shape
    if spec.structure:
        flat = {name: x.reshape(math.prod(shape), *x.shape[2:]) for name, x in draws.items()}
        aligned = structure_named(spec.structure).align(flat)
        draws |= {name: x.reshape(*shape, *x.shape[1:]) for name, x in aligned.items()}
    return draws
