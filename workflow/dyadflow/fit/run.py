"""Fit one model: find starts, then sample in growing batches until the chains have converged."""

import math
import time
from collections.abc import Callable

import numpy as np
from threadpoolctl import threadpool_limits

from dyadflow.fit.chains import Batch, Chain
from dyadflow.fit.convergence import Verdict, judge_draws
from dyadflow.fit.problem import Problem
from dyadflow.fit.reporting import Reporter, aligned_draws
from dyadflow.fit.schedule import Schedule, schedule_for
from dyadflow.fit.workers import Workers
from dyadflow.models.design import Design
from dyadflow.models.fitted import MANY_DIVERGENCES, Draws, Fit, Status
from dyadflow.models.kernels.rows import CURVE
from dyadflow.models.spec import ModelSpec, Sampler

type Progress = Callable[[str], None]


def fit_model(
    design: Design,
    spec: ModelSpec,
    sampler: Sampler,
    seed: int,
    cores: int,
    progress: Progress = lambda message: None,
    like: Fit | None = None,
) -> Fit:
    """The same arguments give the same numbers, whatever `cores` is.

    `like` is a fit of the same model to nearly the same data, whose draws the chains start from.
    """
    with threadpool_limits(1):
        progress("compiling")
        problem = Problem(design, spec)
        problem.target(np.zeros(problem.target.size))
        framed = bool(problem.target.turning)
        schedule = schedule_for(sampler, spec, design, like is not None, framed)
        search_seed, watch_seed, *chain_seeds = np.random.SeedSequence(seed).spawn(
            2 + schedule.chains
        )
        progress("looking for starting values")
        began = time.perf_counter()
        if like:
            starts = problem.resume(like, schedule.chains)
        else:
            starts = problem.search(schedule, search_seed, cores)
        curve = int(problem.packed.links[CURVE])
        report = Reporter(design, spec, curve, np.random.default_rng(watch_seed))
        for attempt, how in ((schedule, ""), (schedule.with_short_steps(), " with shorter steps")):
            chains = [
                Chain(problem, report, start, attempt, s)
                for start, s in zip(starts, chain_seeds, strict=True)
            ]
            progress(f"warming up {schedule.chains} chains{how}")
            with Workers(chains, cores) as workers:
                draws, verdict, done = _sample(workers, attempt, tuple(problem.priors), progress)
                divergences = workers.ask(None)
            iterations = done * schedule.chains
            if not needs_shorter_steps(verdict.status, sum(divergences), iterations, spec):
                break
            progress(f"{sum(divergences)} transitions diverged")
        seconds = time.perf_counter() - began

        kept = verdict.modes[0] if verdict.modes else list(range(schedule.chains))
        means = {
            name: [draws[name][mode].mean() for mode in verdict.modes] for name in problem.priors
        }
        if verdict.modes:
            draws = {name: values[kept] for name, values in draws.items()}
        return Fit(
            design=design,
            spec=spec,
            status=verdict.status,
            seconds=seconds,
            divergences=sum(divergences[chain] for chain in kept),
            priors={name: str(prior) for name, prior in problem.priors.items()},
            parameters=tuple(problem.priors),
            draws=aligned_draws(draws, spec),
            message="" if verdict.status == "ok" else verdict.message,
            modes={name: (float(min(x)), float(max(x))) for name, x in means.items() if x},
        )


def needs_shorter_steps(status: Status, divergences: int, iterations: int, spec: ModelSpec) -> bool:
    """A structure's stiffness varies, so its chains gather a few divergences at any step."""
    usual = 0.01 * iterations if spec.structure else 0
    return status != "ok" and divergences > max(MANY_DIVERGENCES, usual)


def _sample(
    workers: Workers, schedule: Schedule, parameters: tuple[str, ...], progress: Progress
) -> tuple[Draws, Verdict, int]:
    """With each chain's iterations. Draws are thinned as they grow, and those kept are judged."""
    draws: Draws = {}
    done, goal, stride = 0, schedule.first, 1
    while True:
        while goal > stride * schedule.most_kept:
            stride *= 2
            draws = {name: values[:, 1::2] for name, values in draws.items()}
        batches = workers.ask(Batch(goal - done, stride))
        for name in list(batches[0]):
            new = np.stack([batch.pop(name) for batch in batches])
            draws[name] = np.concatenate([draws[name], new], axis=1) if done else new
        done = goal
        judged, verdict = judge_draws(draws, parameters, schedule.target_ess)
        progress(f"{done} of at most {schedule.budget} draws a chain: {verdict.message}")
        goal = min(schedule.budget, math.ceil(done * min(max(verdict.effort, 1.3), 2.0)))
        goal -= (goal - done) % stride
        patient = verdict.status == "multimodal" and done < schedule.patience
        spent = goal < done + 2 * stride or schedule.is_out_of_reach(done, verdict.shortfall)
        if spent or not (verdict.status == "unconverged" or patient):
            return judged, verdict, done
