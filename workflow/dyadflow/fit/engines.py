"""The libraries' samplers, each run on a whitened density. All return the number of divergences.

nutpie's NUTS has the least overhead. PyMC's steps can take turns with others, and be changed.
"""

import ctypes
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any

import numpy as np
import nutpie
import pyarrow
import pymc as pm
from pymc.blocking import RaveledVars
from pymc.step_methods.hmc.quadpotential import QuadPotentialDiagAdaptExp

from dyadflow.fit.whitening import Whitened
from dyadflow.models.blocks_given_rest import BlocksGivenRest
from dyadflow.models.design import Floats
from dyadflow.models.structures.structure import Values

PATH_SHARE = 0.8  # of the length of a typical NUTS tree

type Take = Callable[[Floats], bool]  # is given each draw, and says whether to go on


@dataclass(frozen=True)
class Tuning:
    iterations: int
    acceptance: float
    most_draws: int
    depth: int = 8


def with_gibbs(
    blocks: BlocksGivenRest,
    density: Whitened,
    white: Floats,
    tuning: Tuning,
    rng: np.random.Generator,
    take: Take,
) -> int:
    """NUTS, and a sweep over the block labels after each step."""
    nuts, target = _tunable_nuts(density, white, tuning, rng, depth=5), density.target
    while True:
        if nuts.iter_count == tuning.iterations:
            nuts.stop_tuning()
        white = nuts.astep(RaveledVars(white, ()))[0].data
        point = density.point(white)
        blocks.redraw(target.by_block(point), target.labels, rng)
        if not nuts.tune and not take(point):
            return int(nuts.divergences)


def with_whole_paths(
    density: Whitened, white: Floats, tuning: Tuning, rng: np.random.Generator, take: Take
) -> int:
    """Plain HMC, on paths about as long as those of NUTS in the warm-up.

    NUTS draws from anywhere on its path, so it goes half as far for the same gradients. That
    matters where a chain must wander along a bent ridge, and the steps fit everywhere.
    """
    nuts, steps = _tunable_nuts(density, white, tuning, rng, depth=6), []
    for _ in range(tuning.iterations):
        state, (stats,) = nuts.astep(RaveledVars(white, ()))
        white = state.data
        steps.append(stats["tree_size"])
    step_size, typical = stats["step_size_bar"], PATH_SHARE * np.median(steps[len(steps) // 2 :])
    scale = step_size * len(white) ** 0.25  # PyMC divides by that root
    hmc = _step(pm.HamiltonianMC, density, rng, potential=nuts.potential, step_scale=scale)
    hmc.stop_tuning()
    while True:
        hmc.path_length = step_size * (0.5 + typical * rng.uniform(0.6, 1.4))
        white = np.asarray(hmc.astep(RaveledVars(white, ()))[0].data)
        if not take(density.point(white)):
            return int(hmc.divergences)


def _tunable_nuts(
    density: Whitened, white: Floats, tuning: Tuning, rng: np.random.Generator, depth: int
) -> Any:
    """`depth` limits the trees of the first 200 iterations of warm-up."""
    # Draws alone would give the spread over all labellings, which is too wide for any one.
    metric = QuadPotentialDiagAdaptExp(
        len(white),
        0 * white,
        np.ones_like(white),
        alpha=0.02,
        use_grads=True,
        stop_adaptation=0.75 * tuning.iterations,
        discard_window=20,
        rng=rng.spawn(1)[0],  # PyMC copies a generator, so a shared one would repeat itself
    )
    depths = {"max_treedepth": tuning.depth, "early_max_treedepth": depth}
    return _step(pm.NUTS, density, rng, potential=metric, target_accept=tuning.acceptance, **depths)


def _step(kind: Any, density: Whitened, rng: np.random.Generator, **options: Any) -> Any:
    # What PyMC's steps read from a model's compiled density.
    function = SimpleNamespace(
        _pytensor_function=density, _raveled_inputs=True, _extra_vars_shared={}, dtype="float64"
    )
    start = {"white": np.zeros(density.target.size)}
    with pm.Model():
        pm.Flat("white", shape=density.target.size)
        return kind(logp_dlogp_func=function, initial_point=start, rng=rng.spawn(1)[0], **options)


def with_nutpie(
    density: Whitened, white: Floats, tuning: Tuning, rng: np.random.Generator, take: Take
) -> int:
    seen, finished = 0, threading.Event()

    def in_its_thread() -> Whitened:
        # Otherwise Python makes and frees a thread state for every gradient. It is never released,
        # as a chain's process ends with the chain.
        ctypes.pythonapi.PyGILState_Ensure()
        return density

    def on_draw(white: Floats) -> Values:
        nonlocal seen
        if not finished.is_set():
            seen += 1
            if seen > tuning.iterations and not take(density.point(white)):
                finished.set()
        return {"unused": np.zeros(())}

    compiled = nutpie.compiled_pyfunc.from_pyfunc(
        density.target.size,
        in_its_thread,
        lambda *_: on_draw,
        [np.dtype("float64")],
        [()],
        ["unused"],
        make_initial_point_fn=lambda _: white,
    )
    sampler = nutpie.sample(
        compiled,
        draws=tuning.most_draws + 1000,  # so that it is still running when we stop it
        tune=tuning.iterations,
        chains=1,
        cores=1,
        seed=int(rng.integers(2**31)),
        maxdepth=tuning.depth,
        target_accept=tuning.acceptance,
        blocking=False,
        progress_bar=False,
        return_raw_trace=True,
    )
    while not finished.wait(0.5):
        with suppress(TimeoutError):
            sampler.wait(timeout=0.001)  # raises if the chain has failed
    stats = pyarrow.record_batch(sampler.abort().get_arrow_trace()[1][0])
    return sum(stats["diverging"].to_pylist()[tuning.iterations : seen])
