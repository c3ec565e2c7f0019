"""Threads, memory and run time for each job, from the size of its data."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from dyadflow.jobs.request import Request
from dyadflow.publish import layout

_MARGIN = 3  # most fits are within this factor of their estimates
_USUAL_CHAINS = 4
_WORTH_THREADS = 120  # seconds; on a cluster, a shorter job starts sooner with one core


@dataclass(frozen=True)
class Need:
    threads: int
    megabytes: float
    seconds: float  # on one core


class Sizing:
    """Makes the functions that a rule gives Snakemake. A second attempt gets twice as much."""

    def __init__(self, request: Request, workflow: Any) -> None:
        self._request = request
        self._workflow = workflow

    def threads(self, rule: str) -> Callable[..., int]:
        return lambda wildcards: self.need(rule, wildcards.key).threads

    def priority(self, rule: str) -> Callable[..., int]:
        """Longest first, so that no long job starts last and runs alone."""
        return lambda wildcards: math.ceil(self.need(rule, wildcards.key).seconds)

    def resources(self, rule: str) -> dict[str, Callable[..., int]]:
        def mem_mb(wildcards: Any, attempt: int) -> int:
            need = self.need(rule, wildcards.key)
            return math.ceil(attempt * (500 + 250 * need.threads + 1.5 * need.megabytes))

        def runtime(wildcards: Any, attempt: int) -> int:
            return math.ceil(attempt * (10 + _MARGIN * self.need(rule, wildcards.key).seconds / 60))

        return {"mem_mb": mem_mb, "runtime": runtime}

    def need(self, rule: str, key: str) -> Need:
        if rule in ("simulate", "ingest", "dyads"):
            size = self._request.input_megabytes
            return Need(min(8, 1 + int(size / 10)), min(200 + 5 * size, 8000), size)
        if _waiting(layout.DYADS, self._request.analysis):
            return Need(1, 0, 0)  # Snakemake asks again once the plan is known
        plan = self._request.plan
        if rule in ("fit", "score"):
            fit = plan.fits[key]
            threads = self._share(fit.seconds, self._fitting_seconds) if rule == "fit" else 1
            return Need(threads, fit.megabytes, fit.seconds)
        if rule == "compare":
            # It may refit a few of its models for cross-validation.
            fits = [plan.fits[fit] for fit in plan.comparisons[key].fits.values()]
            seconds = sum(fit.seconds for fit in fits)
            threads = self._share(seconds, self._comparing_seconds)
            return Need(threads, max(fit.megabytes for fit in fits), _MARGIN * seconds)
        largest = max((fit.megabytes for fit in plan.fits.values()), default=0)
        return Need(1, largest + 2 * len(plan.fits), len(plan.fits))

    def _share(self, seconds: float, of_seconds: float) -> int:
        """Start-up and compiling use one core, so small jobs do best side by side."""
        chains = self._request.study.sampler.chains or _USUAL_CHAINS
        if self._workflow.non_local_exec or self._workflow.remote_exec:
            # A cluster job works this out again, and must come to the same number.
            return chains if seconds > _WORTH_THREADS else 1
        cores = self._workflow.resource_settings.cores or 1
        fair = max(1, round(cores * seconds / max(of_seconds, seconds, 1e-9)))
        return max(count for count in range(1, fair + 1) if chains % count == 0)

    @cached_property
    def _fitting_seconds(self) -> float:
        fits = self._request.plan.fits
        return sum(fit.seconds for key, fit in fits.items() if _waiting(layout.FITS, key))

    @cached_property
    def _comparing_seconds(self) -> float:
        plan = self._request.plan
        return sum(
            plan.fits[fit].seconds
            for key, analysis in plan.comparisons.items()
            if _waiting(layout.COMPARISONS, key)
            for fit in analysis.fits.values()
        )


def _waiting(kind: Path, key: str) -> bool:
    return not Path(layout.done(kind, key)).exists()
