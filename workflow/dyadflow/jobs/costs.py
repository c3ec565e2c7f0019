"""The estimate for one planned fit, on its own data."""

from dyadflow.dyads.planning import PlannedModel
from dyadflow.dyads.run import Analysis
from dyadflow.fit.cost import Cost, estimate
from dyadflow.fit.faintness import is_faint
from dyadflow.fit.summary import Summary


def cost_of(analysis: Analysis, model: PlannedModel) -> Cost:
    sizes = analysis.n_nodes, analysis.n_dyads, analysis.n_nonempty
    faint = is_faint(Summary(model.design), model.spec)
    return estimate(model.spec, analysis.outcome, *sizes, faint)
