"""Which models are fitted to one network and period, and why the others are not."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from dyadflow.config.terms import parse_term
from dyadflow.dyads.collinearity import why_unidentified
from dyadflow.dyads.covariates import OtherNetwork, with_covariates
from dyadflow.dyads.frame import Frame
from dyadflow.errors import InputError
from dyadflow.fit.cost import estimate
from dyadflow.models.design import Design
from dyadflow.models.spec import PRESETS, ModelSpec, check_identified, resolve

ALWAYS = ("srm", "srm_independent")  # the headline estimate, and the test of it
MOST_SECONDS = 900  # of CPU, for one model of the default set
MOST_MEGABYTES = 2000


@dataclass(frozen=True)
class PlannedModel:
    name: str
    spec: ModelSpec  # resolved, with covariates and their priors named as the design's columns
    design: Design


@dataclass
class Planner:
    name: str
    frame: Frame
    design: Design
    sizes: dict[str, int]
    other: OtherNetwork
    notes: list[tuple[str, str]] = field(default_factory=list)  # model, note
    _designs: dict[object, tuple[Design, dict[str, list[str]]]] = field(default_factory=dict)

    def plan(self) -> tuple[PlannedModel, ...]:
        requested = self.frame.store.study.requested(self.name)
        defaults = self._defaults(requested) if self.frame.network.models is None else ()
        planned = [*defaults, *self._requested(requested)]
        first: dict[ModelSpec, str] = {}
        for model in planned:
            if (twin := first.setdefault(model.spec, model.name)) != model.name:
                self.notes.append((model.name, f"In this network it is the same model as {twin}."))
        return tuple(planned)

    def _leave_out(self, model: str, reason: str) -> None:
        self.notes.append((model, f"Left out: {reason}"))

    def _resolved(self, spec: ModelSpec) -> ModelSpec:
        return resolve(spec, self.design.outcome, self.design.directed)

    def _defaults(self, requested: dict[str, ModelSpec]) -> Iterator[PlannedModel]:
        kept: dict[ModelSpec, str] = {}
        for name in dict.fromkeys([*ALWAYS, *PRESETS]):
            if name in self.frame.store.study.models or name in requested:
                continue
            spec = self._resolved(PRESETS[name])
            if (twin := kept.setdefault(spec, name)) != name:
                self._leave_out(name, f"in this network it is the same model as {twin}.")
            elif reason := _why_too_few(spec, self.design) or self._why_too_costly(name, spec):
                self._leave_out(name, reason)
            else:
                yield PlannedModel(name, spec, self.design)

    def _why_too_costly(self, name: str, spec: ModelSpec) -> str | None:
        if name in ALWAYS:
            return None
        cure = "List it under the network's `models` to fit it."
        if spec.structure and self.frame.network.period:
            return f"models with structure are not fitted to every period by default. {cure}"
        # By size alone, so that what the data hold does not decide which models are compared.
        cost = estimate(spec, self.design.outcome, difficulty=1, **self.sizes)
        if cost.seconds <= MOST_SECONDS and cost.megabytes <= MOST_MEGABYTES:
            return None
        return (
            f"with {self.design.n_nodes:,} nodes it would take about "
            f"{cost.seconds / 60:,.0f} minutes of CPU and {cost.megabytes / 1000:.1f} GB. {cure}"
        )

    def _requested(self, requested: dict[str, ModelSpec]) -> Iterator[PlannedModel]:
        for name, spec in requested.items():
            terms = map(parse_term, spec.dyad)
            if any((term.function, term.argument) == ("network", self.name) for term in terms):
                self._leave_out(name, "it has this network as a covariate.")
                continue
            try:
                model = self._with_covariates(name, self._resolved(spec))
                reason = _why_too_few(model.spec, self.design) or why_unidentified(model.design)
                if reason and not self.frame.network.period:
                    raise InputError(reason)
            except InputError as error:
                raise InputError(f"Model {name!r}: {error}") from None
            if reason:  # one thin period must not stop the others
                self._leave_out(name, reason)
            else:
                yield model

    def _with_covariates(self, name: str, spec: ModelSpec) -> PlannedModel:
        terms = (spec.sender, spec.receiver, spec.dyad)
        if not any(terms):
            return PlannedModel(name, spec, self.design)
        if terms not in self._designs:
            self._designs[terms] = with_covariates(self.frame, self.design, spec, self.other)
        design, coefficients = self._designs[terms]
        priors = {each: text for key, text in spec.priors for each in coefficients.get(key, [key])}
        spec = replace(
            spec,
            sender=design.sender_names,
            receiver=design.receiver_names,
            dyad=design.dyad_names,
            priors=tuple(sorted(priors.items())),
        )
        return PlannedModel(name, spec, design)


def _why_too_few(spec: ModelSpec, design: Design) -> str | None:
    try:
        check_identified(spec, design.n_nodes)
    except InputError as error:
        return str(error)
    return None
