"""Tables about nodes: effects, strength and centrality, latent positions and blocks."""

import numpy as np
import pandas as pd

from dyadflow.models.design import Floats
from dyadflow.models.fitted import Fit
from dyadflow.score.draws import flat, summarise
from dyadflow.score.twins import pooled_over_twins

ROLES = {"position": "position", "sender_factor": "sender", "receiver_factor": "receiver"}


def node_tables(fit: Fit, measures: dict[str, Floats]) -> dict[str, pd.DataFrame]:
    """`nodes`, and whichever of `positions`, `memberships` and `block_matrix` the model has."""
    effects = {
        name: flat(fit, name) for name in ("sender_effect", "receiver_effect") if name in fit.draws
    }
    nodes = pd.DataFrame({"node": fit.design.nodes})
    for name, values in (effects | measures).items():
        for statistic, column in summarise(values).items():
            nodes[name if statistic == "mean" else f"{name}_{statistic}"] = column
    tables = {"nodes": nodes}

    if positions := [_positions(fit, name) for name in ROLES if name in fit.draws]:
        tables["positions"] = pd.concat(positions)
    if "block_matrix" in fit.draws:
        matrix = flat(fit, "block_matrix")
        blocks = range(1, matrix.shape[1] + 1)
        if "shares" in fit.draws:
            membership = flat(fit, "shares").mean(axis=0)
        else:
            labels = flat(fit, "block") + 1
            membership = np.column_stack([(labels == block).mean(axis=0) for block in blocks])
        membership = pooled_over_twins(fit.design, membership)
        nodes["block"] = membership.argmax(axis=1) + 1
        nodes["block_probability"] = membership.max(axis=1)
        tables["memberships"] = _long(
            {"probability": membership}, node=fit.design.nodes, block=blocks
        )
        # Only differences between the entries are identified, so the average pair's is taken out.
        sizes = membership.sum(axis=0)
        pairs = np.outer(sizes, sizes) - membership.T @ membership
        matrix = matrix - (matrix * pairs).sum(axis=(1, 2), keepdims=True) / pairs.sum()
        tables["block_matrix"] = _long(
            summarise(matrix), sender_block=blocks, receiver_block=blocks
        )
    return tables


def _positions(fit: Fit, name: str) -> pd.DataFrame:
    values = flat(fit, name)
    return _long(
        {"mean": values.mean(axis=0), "sd": values.std(axis=0, ddof=1)},
        node=fit.design.nodes,
        dimension=range(1, values.shape[2] + 1),
    ).assign(role=ROLES[name])


def _long(matrices: dict[str, Floats], **axes: tuple[str, ...] | range) -> pd.DataFrame:
    """One row for each cell of some equally shaped matrices."""
    index = pd.MultiIndex.from_product([list(labels) for labels in axes.values()], names=list(axes))
    columns = {name: matrix.ravel() for name, matrix in matrices.items()}
    return pd.DataFrame(columns, index=index).reset_index()
