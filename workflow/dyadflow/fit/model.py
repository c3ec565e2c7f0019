"""The one definition of every model, in PyMC."""

from dataclasses import dataclass

import numpy as np
import pymc as pm
import pytensor.tensor as pt

from dyadflow.fit.frames import Frame, add_frame
from dyadflow.fit.kit import PyMCKit
from dyadflow.fit.likelihood import NetworkLikelihood
from dyadflow.fit.node_effects import SAMPLED, add_node_effects, part_of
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
    counts: Floats  # the information in the counts alone, which a structure goes by
    information: Floats  # see `node_effects`
    anchors: Floats
    frame: Frame | None  # None compiles the model without one


def build_model(
    summary: Summary, spec: ModelSpec, priors: dict[str, Prior], packed: Packed, guess: Guess
) -> tuple[pm.Model, PyMCKit]:
    design, unit = summary.design, summary.location[1]
    entry = OUTCOMES[design.outcome]
    kit = PyMCKit(priors, entry.link, design.directed, unit, guess.counts)
    with pm.Model(check_bounds=False) as model:
        sender, receiver, coefficients = _fixed_effects(kit, summary, priors, guess)
        none = kit.data("no_factors", np.empty((design.n_nodes, 0)))
        factors = Factors(none, none)
        if spec.structure:
            factors = structure_named(spec.structure).build(kit, spec.size)
        constant = kit.report("structure_constant", pt.as_tensor(factors.constant, dtype="float64"))
        frame = guess.frame if factors.turning else None
        if spec.node_effects:
            pulled = bool(spec.structure) and not frame  # in a frame it showed no gain
            sender, receiver = add_node_effects(
                kit, (sender, receiver), factors.margins, guess.information, guess.anchors, pulled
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
    kit: PyMCKit, summary: Summary, priors: dict[str, Prior], guess: Guess
) -> tuple[Tensor, Tensor, Tensor]:
    """Each node's terms as sender and as receiver, half of the intercept each; and the dyad's β."""
    design, unit = summary.design, summary.location[1]
    terms = dict.fromkeys(ROLES[:2], kit.data("no_terms", np.zeros(design.n_nodes)))
    coefficients = {"dyad": kit.data("no_coefficients", np.empty(0))}
    shift = 0.0  # η with covariates at their means, less η with covariates at zero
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
    kit.level = kit.location("level", centre, width, guess.level, unit)
    kit.level_origin = kit.data("level_guess", guess.level)
    half = kit.report("baseline", kit.level - shift) / 2
    receiver = terms["receiver" if design.directed else "sender"]
    return terms["sender"] + half, receiver + half, coefficients["dyad"]
