"""The samplers, each run on a whitened density. All return the number of divergences.

nutpie's NUTS has the least overhead. PyMC's can take turns with Gibbs sweeps, and tunes `Paths`.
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
from pymc.step_methods.hmc.quadpotential import QuadPotentialDiag, QuadPotentialDiagAdaptExp

from dyadflow.fit.paths import LEAPFROG, TWO_STAGES, Paths
from dyadflow.fit.whitening import Whitened
from dyadflow.models.blocks_given_rest import BlocksGivenRest
from dyadflow.models.design import Floats
from dyadflow.models.structures.structure import Values

CAUTION = 0.25, 1.0  # the range by which cautious steps are shortened, as stiffness varies widely
LEARNING = 0.75  # the share of warm-up in which PyMC's steps learn a diagonal metric

type Take = Callable[[Floats], bool]  # is given each draw, and says whether to go on


@dataclass(frozen=True)
class Tuning:
    iterations: int
    acceptance: float
    most_draws: int
    depth: int = 8
    framed: bool = False  # a frame evens out the stiffness
    two_stages: bool = False


def with_paths(
    density: Whitened,
    white: Floats,
    tuning: Tuning,
    rng: np.random.Generator,
    take: Take,
    blocks: BlocksGivenRest | None = None,
) -> int:
    """NUTS to warm up, and then two `Paths` for each draw, with any labels redrawn after each.

    NUTS draws from anywhere on its path and then forgets its way, so it goes less far for the same
    gradients. It also sticks where its step is too long, as when blocks trade roles. Bold paths may
    diverge there and are not counted, as the cautious ones go where they cannot. In a
    frame all paths are bold. With two stages, each coordinate's step goes by its slopes in warm-up.
    """

    def redraw_labels() -> None:
        if blocks:
            blocks.redraw(density.target.by_block(density.point(white)), density.target.labels, rng)

    nuts, squares = _tunable_nuts(density, white, tuning, rng), 0 * white
    for _ in range(tuning.iterations):
        state, (stats,) = nuts.astep(RaveledVars(white, ()))
        white, step = state.data, stats["step_size_bar"]
        if tuning.two_stages:
            squares += density(white)[1] ** 2
        redraw_labels()
    metric, integrator = nuts.potential, LEAPFROG
    if tuning.two_stages:
        variances = np.median(metric.velocity(squares)) / squares
        metric, integrator = QuadPotentialDiag(variances, rng=rng.spawn(1)[0]), TWO_STAGES
    paths, divergences = Paths(density, metric, step, 2**tuning.depth / 4, integrator), 0
    while True:
        for boldness in (1.0, 1.0 if tuning.framed else rng.uniform(*CAUTION)):
            white = paths.wander(white, rng, boldness)
            redraw_labels()
        divergences += paths.diverged
        if not take(density.point(white)):
            return divergences


def _tunable_nuts(
    density: Whitened, white: Floats, tuning: Tuning, rng: np.random.Generator
) -> Any:
    # Draws alone would give the spread over all labellings, which is too wide for any one.
    metric = QuadPotentialDiagAdaptExp(
        len(white),
        0 * white,
        np.ones_like(white),
        alpha=0.02,
        use_grads=True,
        stop_adaptation=LEARNING * tuning.iterations,
        discard_window=20,
        rng=rng.spawn(1)[0],  # PyMC copies a generator, so a shared one would repeat itself
    )
    # What PyMC's steps read from a model's compiled density.
    function = SimpleNamespace(
        _pytensor_function=density, _raveled_inputs=True, _extra_vars_shared={}, dtype="float64"
    )
    with pm.Model():
        pm.Flat("white", shape=len(white))
        return pm.NUTS(
            logp_dlogp_func=function,
            initial_point={"white": 0 * white},
            rng=rng.spawn(1)[0],
            potential=metric,
            target_accept=tuning.acceptance,
            max_treedepth=tuning.depth,
            early_max_treedepth=4,  # in the first 200 iterations
        )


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


def short_run(density: Whitened, white: Floats, tuning: Tuning, rng: np.random.Generator) -> Floats:
    """The points of `tuning.most_draws` draws."""
    points = []

    def take(point: Floats) -> bool:
        points.append(point)
        return len(points) < tuning.most_draws

    with_nutpie(density, white, tuning, rng, take)
    return np.array(points)
