"""A PyMC model as a compiled log density of one flat vector."""

import math
from itertools import compress
from typing import Any

import numpy as np
import pymc as pm

from dyadflow.fit.compiling import compiled
from dyadflow.fit.kit import PyMCKit
from dyadflow.models.design import Floats
from dyadflow.models.structures.structure import Values


class Target:
    """Call it for (log density, gradient). Block labels are state, which `labels` holds."""

    def __init__(self, model: pm.Model, kit: PyMCKit, form: Any) -> None:
        self._function, data_names = compiled(model, kit, form)
        self._kit, self.n_nodes = kit, len(kit.node_information)
        ends = np.cumsum([math.prod(shape) for shape in kit.shapes.values()])
        self.size = int(ends[-1])
        self._point = np.zeros(self.size)

        def by_variable(flat: Any) -> Values:
            pieces = zip(kit.shapes.items(), np.split(flat, ends[:-1]), strict=True)
            return {name: piece.reshape(shape) for (name, shape), piece in pieces}

        self._views, self.places = by_variable(self._point), by_variable(np.arange(self.size))
        self.turning = tuple(kit.substitutes)  # the variables that a frame holds still
        self.labels = np.zeros(self.n_nodes if "block" in kit.reported else 0, np.int64)
        sizes = [view.size for view in self._views.values()]
        by_node = [shape[:1] == kit.node_information.shape for shape in kit.shapes.values()]
        spreads = set(kit.coordinates) - {"dyad_sd", "reciprocity"}
        self.is_spread = np.repeat([n in spreads and not x for n, x in kit.shapes.items()], sizes)
        self.is_by_node = np.repeat(by_node, sizes)
        columns = [x.reshape(self.n_nodes, -1) for x in compress(self.places.values(), by_node)]
        self.nodes = np.hstack([np.empty((self.n_nodes, 0), np.int64), *columns])
        self.is_drifting = self.is_by_node & np.repeat(
            [len(x) > 1 for x in kit.shapes.values()], sizes
        )
        self._arguments = (
            *self._views.values(),
            *([self.labels] if self.labels.size else []),
            *(kit.arrays[name] for name in data_names),
        )
        weight = kit.arrays["packed_weight"]
        self._without_dyads = tuple(x[:0] if x is weight else x for x in self._arguments)
        self._first_report = 1 + len(self._views)
        self._last: tuple[bytes, Any] = b"", None

    def __call__(self, point: Floats) -> tuple[float, Floats]:
        out = self._outputs(point)
        value = float(out[0])
        gradient = np.concatenate(out[1 : self._first_report], axis=None)
        return (value if math.isfinite(value) else -math.inf), gradient

    def values(self, point: Floats) -> Values:
        """All that the model reports at this point."""
        return self._named(self._outputs(point))

    def by_block(self, point: Floats) -> list[Values]:
        """For each block, the values at this point if every node were in it, without the dyads."""
        labels, options = self.labels.copy(), []
        self._point[:] = point
        for block in range(self._kit.shapes["block_weights"][0]):
            self.labels[:] = block
            options.append(self._named(self._function(*self._without_dyads)))
        self.labels[:] = labels
        return options

    def locate(self, values: Values) -> Floats:
        """The point (and labels) at which the model reports these values; others are central."""
        self._point[:] = 0
        if self.labels.size:
            self.labels[:] = values["block"]
        for name, find in self._kit.coordinates.items():
            self._views[name][...] = find(values)
        for name, view in self._views.items():
            if name in values and name not in self._kit.coordinates:
                at_zero = self.values(self._point)[name]
                view += 1
                view[...] = (values[name] - at_zero) / (self.values(self._point)[name] - at_zero)
        return self._point.copy()

    def _named(self, out: Any) -> Values:
        reported = zip(self._kit.reported, out[self._first_report :], strict=True)
        return {name: value.copy() for name, value in (("log_posterior", out[0]), *reported)}

    def _outputs(self, point: Floats) -> Any:
        """A path's last point is asked for again: to be reported, and to start the next path."""
        self._point[:] = point
        state = self._point.tobytes() + self.labels.tobytes()
        if state != self._last[0]:
            self._last = state, self._function(*self._arguments)
        return self._last[1]
