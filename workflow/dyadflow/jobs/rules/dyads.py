"""Build the dyad tables and the models' arrays, and name every fit after its content."""

from collections.abc import Iterable
from dataclasses import astuple
from pathlib import Path

from dyadflow.dyads.run import Analysis, build
from dyadflow.jobs.costs import cost_of
from dyadflow.jobs.product import mark_done
from dyadflow.jobs.request import Request, make_key
from dyadflow.jobs.task import Task
from dyadflow.publish import atomic, layout
from dyadflow.publish.changes import place
from dyadflow.publish.plan import AnalysisTask, FitTask, Plan


def run(task: Task) -> None:
    request, folder = task.request, layout.DYADS / task.key
    database = layout.EVENTS / request.events / layout.EVENTS_DATABASE
    with atomic.staged(folder) as stage:
        plan = _plan(request, build(request.study, database, stage, task.threads), stage)
    mark_done(folder, plan.model_dump_json())
    waiting = sum(not Path(layout.done(layout.FITS, key)).exists() for key in plan.fits)
    task.say(f"{waiting} of {len(plan.fits)} models need fitting")


def _plan(request: Request, analyses: Iterable[Analysis], folder: Path) -> Plan:
    code, sampler = request.code, astuple(request.study.sampler.settings())
    tasks = []
    fits: dict[str, FitTask] = {}
    for analysis in analyses:
        keys = {}
        for model in analysis.models:
            design = model.design.digest()
            if not (path := folder / f"{design}.npz").exists():
                model.design.save(path)
            # The seed leaves the code out, so an upgrade moves only numbers that it means to.
            content = make_key(design, model.spec.to_json(), sampler)
            keys[model.name] = make_key(content, code.fit)
            cost = cost_of(analysis, model)
            fits[keys[model.name]] = FitTask(
                label=f"{model.name} ({place(analysis.network, analysis.period)})",
                design=design,
                spec=model.spec,
                seed=int(content, 16) % 2**31,
                seconds=cost.seconds,
                megabytes=cost.megabytes,
            )
        if keys:
            tasks.append(
                AnalysisTask(
                    network=analysis.network,
                    period=analysis.period,
                    fits=keys,
                    comparison=make_key(keys, code.score, code.compare),
                )
            )
    return Plan(analyses=tuple(tasks), fits=fits)
