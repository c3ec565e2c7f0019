"""The estimate for one planned fit, on its own data."""

from dyadflow.dyads.planning import PlannedModel
from dyadflow.dyads.run import Analysis
from dyadflow.fit.cost import Cost, estimate
from dyadflow.fit.difficulty import difficulty
from dyadflow.fit.summary import Summary


def cost_of(analysis: Analysis, model: PlannedModel) -> Cost:
    sizes = analysis.n_nodes, analysis.n_dyads, analysis.n_nonempty
    hard = difficulty(Summary(model.design), model.spec)
    return estimate(model.spec, analysis.outcome, *sizes, hard)
