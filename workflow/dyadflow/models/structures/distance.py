"""Latent distance: structure_ij = −τ·sqrt(‖z_i − z_j‖² + SMOOTHING²), with z standard normal."""

import numpy as np
from scipy.sparse.csgraph import shortest_path

from dyadflow.models.design import Floats
from dyadflow.models.fitted import Draws
from dyadflow.models.kernels.compiling import kernel
from dyadflow.models.kernels.lanes import LANES, larger, load, sqrt, store
from dyadflow.models.structures.alignment import rotated
from dyadflow.models.structures.sketch import Sketch
from dyadflow.models.structures.structure import Factors, Kit, Structure, Values

SMOOTHING = 0.2  # rounds the cusp at zero distance, where the gradient would jump


@kernel
def negative_root(values: Floats, slopes: Floats) -> None:
    for i in range(0, len(values), LANES):
        root = sqrt(larger(1e-300, load(values, (i,))))
        store(values, (i,), -root)
        store(slopes, (i,), -0.5 / root)


def build(kit: Kit, size: int) -> Factors:
    """Positions are τ·z, in the units of η. A squared distance is |p|² + |q|² − 2p·q."""
    scale = kit.scale("distance_scale")
    position = kit.normal(
        "position", scale, np.outer(kit.node_information, np.full(size, 1 / size))
    )
    square = (position**2).sum(axis=1, keepdims=True) + 0.5 * (SMOOTHING * scale) ** 2
    one = kit.math.ones_like(square)
    left = kit.math.concatenate([position, square, one], axis=1)
    right = kit.math.concatenate([-2 * position, one, square], axis=1)
    return Factors(left, right, turning=("position",))


def start(sketch: Sketch, size: int, attempt: int, rng: np.random.Generator) -> Values:
    """Classical scaling of path lengths, or of the residuals, in a few more dimensions than needed.

    Later attempts look at those dimensions from a random side.
    """
    if attempt % 2:
        similarity = sketch.residual + sketch.residual.T
    else:
        paths = shortest_path(sketch.normalised > np.median(sketch.normalised), unweighted=True)
        similarity = -(np.minimum(paths, paths[np.isfinite(paths)].max() + 1) ** 2)
    similarity = similarity - similarity.mean(axis=0)
    strength, axes = np.linalg.eigh(similarity - similarity.mean(axis=1, keepdims=True))
    points = (axes * np.sqrt(np.abs(strength)))[:, ::-1][:, : size + 2]
    view = rng.normal(0, 0.5 * (attempt > 1), (size + 2, size)) + np.eye(size + 2, size)
    points = points @ view + rng.normal(0, 1e-3, (len(points), size))
    return {"distance_scale": sketch.spread, "position": sketch.spread * points / points.std()}


def align(draws: Draws) -> Draws:
    position = draws["position"]
    return {"position": rotated(position - position.mean(axis=1, keepdims=True))}


STRUCTURE = Structure(build, start, align, curve=lambda outcome: negative_root)
