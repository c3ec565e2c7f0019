"""The one definition of every model, in PyMC."""

from dataclasses import dataclass

import numpy as np
import pymc as pm
import pytensor.tensor as pt

from dyadflow.fit.frames import Frame, add_frame
from dyadflow.fit.kit import PyMCKit
from dyadflow.fit.likelihood import NetworkLikelihood
from dyadflow.fit.node_effects import SAMPLED, add_node_effects, part_of
from dyadflow.fit.node_evidence import Evidence
from dyadflow.fit.summary import Summary
from dyadflow.models.catalogue import OUTCOMES
from dyadflow.models.design import Floats
from dyadflow.models.kernels.network import NETWORK, network
from dyadflow.models.packing import Packed
from dyadflow.models.priors import Prior
from dyadflow.models.spec import ROLES, ModelSpec
from dyadflow.models.structures.structure import Factors, Tensor, structure_named


@dataclass(frozen=True)
class Guess:
    """Rough values that choose the coordinates. They do not change the posterior."""

    level: float
    typical: float  # η between two average nodes
    node_spread: float
    counts: Floats  # the information in the counts alone, which a structure goes by
    nodes: Evidence
    frame: Frame | None  # None compiles the model without one


def build_model(
    summary: Summary, spec: ModelSpec, priors: dict[str, Prior], packed: Packed, guess: Guess
) -> tuple[pm.Model, PyMCKit]:
    design, unit = summary.design, summary.location[1]
    entry = OUTCOMES[design.outcome]
    kit = PyMCKit(priors, entry.link, design.directed, unit, guess.counts)
    kit.level_guess, kit.typical, kit.node_spread = guess.level, guess.typical, guess.node_spread
    with pm.Model(check_bounds=False) as model:
        sender, receiver, coefficients, shift = _fixed_effects(kit, summary, priors)
        none = kit.data("no_factors", np.empty((design.n_nodes, 0)))
        factors = Factors(none, none)
        if spec.structure:
            factors = structure_named(spec.structure).build(kit, spec.size)
        half = kit.report("baseline", kit.level - shift) / 2
        sender, receiver = sender + half, receiver + half
        constant = kit.report("structure_constant", pt.as_tensor(factors.constant, dtype="float64"))
        frame = guess.frame if factors.turning else None
        if spec.node_effects:
            sender, receiver = add_node_effects(
                kit, (sender, receiver), factors.margins, guess.nodes, bool(spec.structure)
            )
        if frame:
            points = {name: model[name] for name in factors.turning}
            add_frame(kit, points, part_of(kit.reported, "own"), frame)

        sigma = rho = kit.data("zero", 0.0)
        if spec.dyad_effects != "none":
            sigma = kit.data("one", 1.0) if entry.fixed_dyad_sd else kit.scale("dyad_sd")
        if spec.dyad_effects == "reciprocal":
            rho = kit.correlation("reciprocity")

        parameters = {
            "sender_total": sender + constant,
            "receiver_total": receiver,
            "dyad_coefficients": coefficients,
            "left": factors.left,
            "right": factors.right,
            "sigma": sigma,
            "rho": rho,
        }
        total = NetworkLikelihood()(
            kit.data("kernel", NETWORK.address(network)),
            *(kit.report(name, value) for name, value in parameters.items()),
            *(kit.data(f"packed_{name}", value) for name, value in packed._asdict().items()),
        )[0]
        total = total * kit.data("share", 1.0 if design.directed else 0.5)
        total += kit.data("log_constant", summary.log_constant)
        pm.Potential("dyads", kit.report("log_likelihood_total", total))
    if "block" in kit.reported:
        own = [model[name] for name in ("block", *SAMPLED) if name in model]
        kit.report("node_log_prior", sum(model.logp(own, sum=False)))
    return model, kit


def _fixed_effects(
    kit: PyMCKit, summary: Summary, priors: dict[str, Prior]
) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    """The nodes' terms as sender and receiver, the dyad's β, and what they add to η on average.

    It also gives the kit the intercept's prior.
    """
    design, unit = summary.design, summary.location[1]
    terms = dict.fromkeys(ROLES[:2], kit.data("no_terms", np.zeros(design.n_nodes)))
    coefficients = {"dyad": kit.data("no_coefficients", np.empty(0))}
    shift = 0.0
    for role in ROLES:
        if not (names := getattr(design, f"{role}_names")):
            continue
        mean, sd = summary.moments(role)
        centre, width = np.array([priors[f"{role}:{name}"].arguments for name in names]).T
        beta = coefficients[role] = kit.location(
            f"{role}_coefficients", kit.data(f"{role}_prior_mean", centre), width, 0 * sd, unit / sd
        )
        uses = 1 if design.directed or role == "dyad" else 2
        shift += (beta * kit.data(f"{role}_means", uses * mean)).sum()
        if role != "dyad":
            values = kit.data(f"{role}_covariates", getattr(design, f"{role}_covariates"))
            terms[role] = (values * beta).sum(axis=1)
    centre, width = priors["intercept"].arguments
    centre = kit.data("level_prior_mean", float(centre)) + shift
    kit.level_prior = centre, float(width)
    receiver = terms["receiver" if design.directed else "sender"]
    return terms["sender"], receiver, coefficients["dyad"], shift
