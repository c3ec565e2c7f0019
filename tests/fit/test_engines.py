"""Bold and cautious paths must leave the posterior as it is."""

from dataclasses import replace

from support.posteriors import assert_same_posterior
from support.simulate import simulate

from dyadflow.fit import chains
from dyadflow.fit.engines import with_nutpie
from dyadflow.fit.run import fit_model
from dyadflow.models.spec import PRESETS, Sampler, resolve

MMSB = replace(resolve(PRESETS["mmsb"], "count", True), priors=(("block_sd", "Gamma(8, 8)"),))


def test_a_fit_agrees_with_that_of_plain_nuts(monkeypatch):
    design, sampler = simulate("mmsb", "count", 9)[0], Sampler(chains=2, target_ess=1000)
    ours = fit_model(design, MMSB, sampler, seed=1, cores=2)
    monkeypatch.setattr(chains, "with_paths", lambda *arguments: with_nutpie(*arguments[:-1]))
    plain = fit_model(design, MMSB, sampler, seed=1, cores=2)

    def quantities(fit):
        yield fit.draws["shares"].max(axis=3).mean(axis=2)
        yield from (fit.draws[name] for name in (*fit.parameters, "log_likelihood_total"))

    assert ours.draws["sigma"].mean() != plain.draws["sigma"].mean()
    assert_same_posterior(quantities(plain), quantities(ours))
