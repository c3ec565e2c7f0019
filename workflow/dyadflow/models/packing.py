"""Dyads laid out for the kernels: directions first, alike dyads together, padded to LANES."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from dyadflow.models.design import Design, Dyads, Floats, Ints
from dyadflow.models.kernels import network, rows
from dyadflow.models.kernels.interfaces import CURVE, DYAD_TERMS, EMPTY_GRID
from dyadflow.models.kernels.lanes import LANES
from dyadflow.models.outcomes.outcome import Outcome, outcome_named

MESH_FROM = 20_000  # the number of empty dyads in a group at which the mesh begins to pay
NEARBY = 512  # nodes whose values fit in the processor's nearest cache, beside their partners'


class Packed(NamedTuple):
    """The data arguments of `kernels.network.network`."""

    pairs: Ints
    offset: Floats
    covariates: Floats
    weight: Floats
    y: Floats
    trials: Floats
    node_offset: Floats
    groups: Ints  # for the mesh: nodes sorted by group, and their groups
    links: Ints


def columns(values: Any) -> Any:
    """Reverses the axes, and repeats the last dyad up to a multiple of LANES."""
    order = np.minimum(np.arange(-(-len(values) // LANES) * LANES), len(values) - 1)
    return np.ascontiguousarray(values[order].T)


def observations(dyads: Dyads) -> tuple[Floats, Floats]:
    """(y, trials), where an unobserved direction has zero of each."""
    return np.nan_to_num(dyads.y), np.where(np.isnan(dyads.y), 0.0, dyads.trials)


def mirrored(dyads: Dyads) -> Dyads:
    """An undirected dyad as two equal, independent directions: half of that is its likelihood."""
    both = [0, 0]
    parts = (dyads.y, dyads.offset, dyads.trials, dyads.covariates)
    return Dyads(dyads.pairs, *(part[:, both] for part in parts))


def split_rows(dyads: Dyads, outcome: Outcome) -> tuple[Ints, Ints]:
    """The observable rows to integrate, sorted so that lanes finish together; and to look up."""
    empty = (dyads.y == 0).all(axis=1)
    if outcome.empty_grid is None or empty.sum() < outcome.table_from:
        empty[:] = False
    direct = np.flatnonzero(dyads.observable & ~empty)
    size = np.minimum(np.nan_to_num(dyads.y[direct]), 100)
    lone = np.isnan(dyads.y[direct]).any(axis=1)
    order = np.lexsort((*(dyads.pairs[direct] // NEARBY).T, *size.T[::-1], size.sum(axis=1), lone))
    return direct[order], np.flatnonzero(empty)


def kernel_links(outcome: Outcome, curve: Any, table: bool, mesh: bool = False) -> Ints:
    """The kernels' addresses, compiling only those that are needed."""
    links = np.zeros(6, np.int64)
    links[rows.TERMS] = DYAD_TERMS.address(outcome.dyad_terms)
    if curve is not None:
        links[rows.CURVE] = CURVE.address(curve)
    if table:
        links[rows.GRID] = EMPTY_GRID.address(outcome.empty_grid)
        links[rows.TABLE] = rows.EMPTY_TABLE.address(rows.empty_table)
    if table and outcome.terms_by_table:
        links[rows.SMALL] = rows.BY_TABLE.address(outcome.terms_by_table)
    if mesh:
        links[rows.MESH] = network.MESH_SUM.address(network.mesh_sum)
    return links


def pack(design: Design, structured: bool, curve: Any = None) -> Packed:
    outcome = outcome_named(design.outcome)
    n_empty = design.n_possible - len(design.listed)
    mesh = not structured and outcome.empty_grid is not None
    mesh = mesh and n_empty >= MESH_FROM * (int(design.group.max()) + 1)
    dyads = design.take(design.listed.pairs) if mesh else design.all_dyads()
    node_offset = np.stack([design.sender_offset, design.receiver_offset])
    node_offset = node_offset if mesh else np.zeros_like(node_offset)
    own = node_offset[0, dyads.pairs] + node_offset[1, dyads.pairs[:, ::-1]]
    dyads = replace(dyads, offset=dyads.offset - own)
    if not design.directed:
        dyads = mirrored(dyads)
    direct, empty = (dyads[chosen] for chosen in split_rows(dyads, outcome))
    if mesh:
        nodes = np.argsort(design.group, kind="stable")
        groups = np.stack([nodes, design.group[nodes]]).astype(np.int64)
        unseen, selves = dyads.pairs[~dyads.observable], np.column_stack([nodes, nodes])
        parts = [(direct, 1.0), (_bare(unseen), -1.0), (_bare(selves), -0.5)]
    else:
        groups = np.empty((2, 0), np.int64)
        parts = [(part, 1.0) for part in (direct, *_in_runs(empty))]

    def joined(name: str) -> Any:
        return np.concatenate([columns(getattr(part, name)) for part, _ in parts], axis=-1)

    weight = [
        np.pad(value * (part.offset[:, 0] != rows.FILLER), (0, -len(part) % LANES))
        for part, value in parts
    ]
    y, trials = map(columns, observations(direct))
    links = kernel_links(outcome, curve, mesh or len(empty) > 0, mesh)
    pairs, covariates = joined("pairs").astype(np.int64), joined("covariates")
    return Packed(
        pairs,
        joined("offset"),
        covariates,
        np.concatenate(weight),
        y,
        trials,
        node_offset,
        groups,
        links,
    )


def _in_runs(dyads: Dyads) -> tuple[Dyads, Dyads]:
    """Those that fill a good part of a run (see `kernels.predictor`), with fillers; the rest."""
    first, second = dyads.pairs.T
    width = second.max(initial=0) // LANES + 1
    keys = first.astype(np.int64) * width + second // LANES
    tiles, counts = np.unique(keys, return_counts=True)
    tiles = tiles[counts >= LANES // 4]
    inside = np.isin(keys, tiles)
    source = np.full(LANES * len(tiles), -1)
    places = LANES * np.searchsorted(tiles, keys[inside]) + second[inside] % LANES
    source[places] = np.flatnonzero(inside)
    partners = LANES * (tiles % width)[:, None] + np.arange(LANES)
    pairs = np.column_stack([np.repeat(tiles // width, LANES), partners.ravel()])
    runs = dyads[source]
    offset = np.where(source[:, None] < 0, rows.FILLER, runs.offset)
    return replace(runs, pairs=pairs, offset=offset), dyads[~inside]


def _bare(pairs: Ints) -> Dyads:
    zeros = np.zeros(pairs.shape)
    return Dyads(pairs, zeros, zeros, zeros + 1, np.empty((*pairs.shape, 0)))
