"""An exact change of variables for nodes that are points in a space that can turn.

Such a space drifts round as it is sampled, and a point can stand in for its node's own effects.
A frame stops the first and takes out the second. `pilot` learns one for each chain.
"""

from dataclasses import dataclass, field

import numpy as np
import pytensor.tensor as pt

from dyadflow.fit.kit import PyMCKit
from dyadflow.models.design import Floats
from dyadflow.models.structures.structure import Tensor


@dataclass(frozen=True)
class Frame:
    """By the name of each variable that turns. An empty frame changes nothing."""

    # (node effect, node, dimension): how far the point moves to make up for a unit of the effect.
    lean: dict[str, Floats] = field(default_factory=dict)
    # (node, dimension): over all the variables, orthonormal patterns with the strongest last.
    patterns: dict[str, Floats] = field(default_factory=dict)


def add_frame(kit: PyMCKit, points: dict[str, Tensor], moves: list[Tensor], frame: Frame) -> None:
    """Leaning is a shear, so its Jacobian is 1.

    Of all the turns of the points X, the sampler sees the one for which patterns′X is upper
    triangular. The volume of the others is the product of its diagonal to the powers 0, 1, 2, …
    (Bartlett's decomposition). The entries below the diagonal are spare, and standard normal.
    """
    leaning, patterns = {}, {}
    for name, variable in points.items():
        shape = kit.shapes[name]
        leaning[name] = variable
        for k, lean in enumerate(frame.lean.get(name, np.zeros((len(moves), *shape)))):
            leaning[name] += kit.data(f"{name}_lean_{k}", lean) * moves[k][:, None]
        pattern = kit.data(f"{name}_patterns", frame.patterns.get(name, np.zeros(shape)))
        patterns[name] = pattern[:, :, None]
    size = shape[1]
    overlap = sum((patterns[name] * leaning[name][:, None]).sum(axis=0) for name in points)
    spare = overlap * kit.data("frame_spare", np.tri(size, k=-1))
    powers = kit.data("frame_powers", np.diag(np.arange(float(size))) * bool(frame.patterns))
    kit.substitutes = {x: leaning[x] - (patterns[x] * spare).sum(axis=1) for x in points}
    kit.log_jacobian = (powers * pt.log(overlap**2 + 1e-100) - spare**2).sum() / 2
