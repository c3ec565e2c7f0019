"""The arrays that one model is fitted to: one network, one period, one set of covariates."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass, fields, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

type Floats = NDArray[np.float64]
type Ints = NDArray[np.int64]
type Bools = NDArray[np.bool_]


@dataclass(frozen=True)
class Dyads:
    """Unordered pairs. On the second axis, 0 is a → b and 1 is b → a.

    An undirected network holds its outcome in direction 0, and NaN in direction 1.
    """

    pairs: Ints  # (m, 2) node positions, a < b
    y: Floats  # (m, 2), NaN where unobserved
    offset: Floats  # (m, 2) log exposure; finite, also where y is NaN
    trials: Floats  # (m, 2) binomial trials; 1 for other outcomes and where unknown
    covariates: Floats  # (m, 2, k) in the user's units

    def __len__(self) -> int:
        return len(self.pairs)

    def __getitem__(self, rows: Any) -> Self:
        return type(self)(*(getattr(self, field.name)[rows] for field in fields(self)))

    @property
    def observable(self) -> NDArray[np.bool_]:
        return ~np.isnan(self.y).all(axis=1)


@dataclass(frozen=True)
class Design:
    """A network as a model sees it.

    With `complete`, `listed` holds every possible pair, unobserved ones included, and any other
    pair is impossible. Without it, every pair within a group is possible, and one that is not
    listed is an observed zero in each direction. That form grows with the events and not with the
    square of the nodes. It has no dyad covariates, no trials and no exposure but the nodes' own.

    The log exposure of i → j is `sender_offset[i] + receiver_offset[j]` plus the listed `offset`.
    """

    outcome: str
    directed: bool
    nodes: tuple[str, ...]  # ids, sorted
    group: Ints  # (n,) codes from 0
    listed: Dyads  # sorted by (a, b)
    complete: bool
    sender_offset: Floats  # (n,)
    receiver_offset: Floats  # (n,)
    sender_covariates: Floats  # (n, p) in the user's units
    receiver_covariates: Floats  # (n, q)
    sender_names: tuple[str, ...] = ()  # one per column, such as "wealth" or "office[2]"
    receiver_names: tuple[str, ...] = ()
    dyad_names: tuple[str, ...] = ()

    @property
    def n_nodes(self) -> int:
        return len(self.nodes)

    @property
    def n_possible(self) -> int:
        if self.complete:
            return len(self.listed)
        sizes = np.bincount(self.group)
        return int((sizes * (sizes - 1) // 2).sum())

    @property
    def n_dyads(self) -> int:
        """The number of observable pairs, empty ones included."""
        return self.n_possible - int((~self.listed.observable).sum())

    @property
    def active_pairs(self) -> Ints:
        """The pairs with something other than zero observed."""
        return self.listed.pairs[np.logical_or(*(np.abs(self.listed.y.T) > 0))]

    def possible_pairs(self, chunk: int = 500_000) -> Iterator[Ints]:
        """Every possible pair, sorted by (a, b), in pieces of at most about `chunk`."""
        if self.complete:
            for start in range(0, len(self.listed), chunk):
                yield self.listed.pairs[start : start + chunk]
            return
        nodes = np.arange(self.n_nodes)
        step = max(1, chunk // self.n_nodes)
        for start in range(0, self.n_nodes, step):
            rows = nodes[start : start + step, None]
            yield np.argwhere((rows < nodes) & (self.group[rows] == self.group)) + np.array(
                [start, 0]
            )

    def take(self, pairs: Ints) -> Dyads:
        """The dyads of these possible pairs (a < b), listed or not, with their whole offset."""
        rows, found = self._find(pairs)
        count = len(pairs)
        y = np.zeros((count, 2))
        if not self.directed:
            y[:, 1] = np.nan
        offset = self.sender_offset[pairs] + self.receiver_offset[pairs[:, ::-1]]
        trials = np.ones((count, 2))
        covariates = np.zeros((count, 2, len(self.dyad_names)))
        known = self.listed[rows[found]]
        y[found], trials[found], covariates[found] = known.y, known.trials, known.covariates
        offset[found] += known.offset
        return Dyads(pairs, y, offset, trials, covariates)

    def all_dyads(self) -> Dyads:
        """Every possible pair at once, so memory grows with the square of the nodes."""
        return self.take(np.concatenate(list(self.possible_pairs())))

    def without(self, pairs: Ints) -> Self:
        """The same design with these pairs unobserved, for cross-validation."""
        added = self.take(pairs[~self._find(pairs)[1]])
        added = replace(added, offset=np.zeros_like(added.offset))
        joined = Dyads(
            *(
                np.concatenate([getattr(part, field.name) for part in (self.listed, added)])
                for field in fields(Dyads)
            )
        )
        joined.y[np.isin(self._key(joined.pairs), self._key(pairs))] = np.nan
        return replace(self, listed=joined[np.argsort(self._key(joined.pairs))])

    def digest(self) -> str:
        """Equal for equal content."""
        sha = hashlib.sha256()
        for name, array in self._arrays().items():
            if array.dtype.kind == "f":
                array = np.where(np.isnan(array), np.nan, array + 0.0)  # one NaN, one zero
            sha.update(f"{name}{array.dtype}{array.shape}".encode())
            sha.update(array.tobytes())
        return sha.hexdigest()

    def save(self, path: Path) -> None:
        with path.open("wb") as file:
            np.savez_compressed(file, allow_pickle=False, **self._arrays())

    @classmethod
    def load(cls, path: Path) -> Self:
        with np.load(path) as stored:
            values: dict[str, Any] = dict(stored)
        listed = Dyads(*(values.pop(field.name) for field in fields(Dyads)))
        for name, array in values.items():
            if array.ndim == 0:
                values[name] = array.item()
            elif array.dtype.kind == "U":
                values[name] = tuple(array.tolist())
        return cls(listed=listed, **values)

    def _arrays(self) -> dict[str, NDArray[Any]]:
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        values |= vars(values.pop("listed"))
        return {
            name: np.asarray(value, dtype=str if isinstance(value, tuple) else None)
            for name, value in values.items()
        }

    def _key(self, pairs: Ints) -> Ints:
        return pairs[:, 0] * self.n_nodes + pairs[:, 1]

    @cached_property
    def _listed_keys(self) -> Ints:
        return np.append(self._key(self.listed.pairs), self.n_nodes**2)

    def _find(self, pairs: Ints) -> tuple[Ints, NDArray[np.bool_]]:
        keys = self._key(pairs)
        rows = np.searchsorted(self._listed_keys, keys)
        return rows, self._listed_keys[rows] == keys
