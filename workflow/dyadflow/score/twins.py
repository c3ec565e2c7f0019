"""Nodes that the data cannot tell apart, such as those with no ties.

Their posteriors are equal. If their draws were not pooled, sampling noise would scatter them among
the blocks that are about equally likely.
"""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from dyadflow.models.design import Design, Floats, Ints
from dyadflow.models.packing import mirrored


def pooled_over_twins(design: Design, values: Floats) -> Floats:
    """Each node's row of `values` becomes the mean over its twins and itself."""
    return pd.DataFrame(values).groupby(first_twins(design)).transform("mean").to_numpy()


def first_twins(design: Design) -> Ints:
    """For each node, the first that could swap places with it and leave the data as they are.

    A node's signature is a sum of hashes, so its dyad with the other can be taken out of it.
    """
    dyads, count = design.all_dyads(), design.n_nodes
    dyads = dyads if design.directed else mirrored(dyads)
    data = np.dstack([dyads.y, dyads.trials, dyads.offset, dyads.covariates])
    (a, b), seen = dyads.pairs.T, np.zeros((count, count), np.uint64)
    seen[a, b], seen[b, a] = _hashes(data), _hashes(data[:, ::-1])
    partners = np.random.default_rng(0).integers(2**64, size=count, dtype=np.uint64) | 1
    own = np.column_stack([design.group, design.sender_covariates, design.receiver_covariates])
    terms = seen * partners
    without = (_hashes(own) + terms.sum(axis=1))[:, None] - terms
    return ((without == without.T) & (seen == seen.T)).argmax(axis=1)


def _hashes(rows: Floats) -> NDArray[np.uint64]:
    frame = pd.DataFrame(rows.reshape(len(rows), -1) + 0.0)  # which turns −0 into 0
    return np.asarray(pd.util.hash_pandas_object(frame, index=False), np.uint64)
