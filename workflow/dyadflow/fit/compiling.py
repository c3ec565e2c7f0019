"""From a PyMC model to machine code, once for each form of model.

PyTensor keeps machine code on disk, but would rewrite the graph for a few seconds in each job to
find it. So the rewritten graph is kept beside it.
"""

import hashlib
import os
import pickle
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pymc as pm
import pytensor
import pytensor.tensor as pt
from pytensor.graph import graph_replace, rewrite_graph
from pytensor.graph.traversal import graph_inputs

from dyadflow.fit.kit import PyMCKit

# With fast math, freshly compiled code can round differently from the same code once it is cached,
# and a first run's draws would not be those of later ones.
pytensor.config.numba__fastmath = False

_PACKAGE = Path(__file__).parents[1]
_DEFINING = (
    "fit/model.py",
    "fit/node_effects.py",
    "fit/frames.py",
    "fit/block_coordinates.py",
    "fit/kit.py",
    "fit/likelihood.py",
    "fit/compiling.py",
    "models/structures/*.py",
)
_loaded: dict[str, tuple[Callable[..., Any], list[str]]] = {}


def compiled(model: pm.Model, kit: PyMCKit, form: Any) -> tuple[Callable[..., Any], list[str]]:
    """(function, names of its data). `form` holds what else shapes the graph, besides its data.

    The function takes the continuous variables, any labels, and those data. It gives the log
    density, the gradient in each variable, and the reported values.
    """
    key = repr((form, [(name, array.ndim) for name, array in kit.arrays.items()]))
    if key not in _loaded:
        sources = [path for pattern in _DEFINING for path in sorted(_PACKAGE.glob(pattern))]
        versions = f"{key}{pm.__version__}{pytensor.__version__}{sys.version}".encode()
        digest = hashlib.sha256(versions + b"".join(path.read_bytes() for path in sources))
        path = Path(pytensor.config.compiledir) / "dyadflow" / f"{digest.hexdigest()}.pickle"
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            partial = path.with_suffix(f".{os.getpid()}")
            partial.write_bytes(pickle.dumps(_rewritten(model, kit)))
            partial.replace(path)
        function, names = pickle.loads(path.read_bytes())
        _loaded[key] = function.vm.jit_fn, names
    return _loaded[key]


def _rewritten(model: pm.Model, kit: PyMCKit) -> tuple[Any, list[str]]:
    free = [model.rvs_to_values[model[name]] for name in kit.shapes]
    rewrites = ["canonicalize", "stabilize", "local_remove_check_parameter"]
    reported = model.replace_rvs_by_values(list(kit.reported.values()))
    # Rewritten together, the density and the reported values share one call of the likelihood.
    density, *reported = rewrite_graph([model.logp(), *reported], include=rewrites)
    if kit.substitutes:
        *new, jacobian = model.replace_rvs_by_values([*kit.substitutes.values(), kit.log_jacobian])
        old = [model.rvs_to_values[model[name]] for name in kit.substitutes]
        density, *reported = graph_replace([density, *reported], dict(zip(old, new, strict=True)))
        density += jacobian
    outputs = [density, *pt.grad(density, free), *reported]
    used = {x.name: x for x in graph_inputs(outputs) if x.name in kit.arrays}
    data = {used[name]: used[name].type(name) for name in kit.arrays if name in used}
    inputs = [*free, *model.discrete_value_vars, *data.values()]
    function = pytensor.function(
        [pytensor.In(x, borrow=True) for x in inputs],
        [pytensor.Out(x, borrow=True) for x in graph_replace(outputs, data, strict=False)],
        mode=pytensor.compile.get_mode("NUMBA").including("local_remove_check_parameter"),
    )
    return function, [x.name for x in data]
