"""Whether chains have converged, or have settled in different modes."""

from dataclasses import dataclass, field
from itertools import combinations

import numpy as np

from dyadflow.fit.schedule import FAR
from dyadflow.models.design import Floats
from dyadflow.models.diagnostics import ess_bulk, r_hat
from dyadflow.models.fitted import Draws, Status

R_HAT = 1.01  # on the scalars
ETA_R_HAT, ETA_SHARE = 1.05, 0.99  # on this share of a sample of η
MODE_R_HAT = 1.05  # on the scalars, within one mode, which has fewer chains
APART = 1.1  # the R-hat at which two chains are in different modes


@dataclass(frozen=True)
class Verdict:
    status: Status
    message: str
    effort: float = 1.0  # roughly, how many times the draws so far it would take
    shortfall: float = 1.0  # the same, for whichever of ok and multimodal is nearer
    modes: list[list[int]] = field(default_factory=list)  # the chains of each; the best first


def judge_draws(draws: Draws, parameters: tuple[str, ...], target: int) -> tuple[Draws, Verdict]:
    """All the draws, or their later half if it has a status that the whole is far from.

    The highest summit may hold little mass, and chains can stay on it long after warm-up. Diluting
    that stay takes many times the draws, and leaves a bias. Where nothing of the kind happened,
    half the draws are further from a status than the whole.
    """

    def verdict_on(draws: Draws) -> Verdict:
        scalars = {name: draws[name] for name in (*parameters, "log_likelihood_total")}
        return judge(scalars, draws["watched_eta"], draws["log_posterior"], target)

    whole = verdict_on(draws)
    if whole.effort > FAR:
        later = {name: values[:, values.shape[1] // 2 :] for name, values in draws.items()}
        half = verdict_on(later)
        distance = whole.effort if half.status == "ok" else whole.shortfall
        if half.status != "unconverged" and distance > FAR:
            return later, half
    return draws, whole


def judge(scalars: dict[str, Floats], eta: Floats, log_posterior: Floats, target: int) -> Verdict:
    """The arrays are (chain, draw), and η has a further axis of dyads."""
    values = np.stack(list(scalars.values()), axis=2)
    ess, mixing = ess_bulk(values), r_hat(values)
    eta_mixing = _eta_r_hat(eta)
    names = list(scalars)
    summary = (
        f"R-hat {mixing.max():.3f} ({names[mixing.argmax()]}), "
        f"ESS {ess.min():.0f} ({names[ess.argmin()]}), R-hat of η {eta_mixing:.3f}"
    )
    if mixing.max() <= R_HAT and ess.min() >= target and eta_mixing <= ETA_R_HAT:
        return Verdict("ok", summary)
    shortfall = effort = max(target / ess.min(), (mixing.max() - 1) / (R_HAT - 1))
    if max(mixing.max(), eta_mixing) > ETA_R_HAT and len(modes := _modes(values, eta)) > 1:
        modes.sort(key=lambda chains: -log_posterior[chains].mean())
        within = _effort_within(values[modes[0]], eta[modes[0]], target)
        shortfall = min(effort, within)
        if within <= 1:
            message = f"The chains settled in {len(modes)} modes. Over all chains: {summary}"
            return Verdict("multimodal", message, effort, shortfall, modes)
    return Verdict("unconverged", summary, effort, shortfall)


def _effort_within(values: Floats, eta: Floats, target: int) -> float:
    """How many times their draws the chains of one mode need to count as settled."""
    needs = (
        target / 4 / ess_bulk(values).min(),
        (r_hat(values).max() - 1) / (MODE_R_HAT - 1),
        (_eta_r_hat(eta) - 1) / (ETA_R_HAT - 1),
    )
    return float(np.max(needs))


def _eta_r_hat(eta: Floats) -> float:
    """Without ranking, which would take a tenth of a small fit's time."""
    return float(np.quantile(r_hat(eta, "split"), ETA_SHARE)) if eta.shape[2] else 1.0


def _modes(values: Floats, eta: Floats) -> list[list[int]]:
    """Groups in which each two chains agree."""

    def agree(pair: list[int]) -> bool:
        return r_hat(values[pair]).max() <= APART and _eta_r_hat(eta[pair]) <= ETA_R_HAT

    agreed = {pair for pair in combinations(range(len(values)), 2) if agree(list(pair))}
    groups: list[list[int]] = []
    for chain in range(len(values)):
        home = next((g for g in groups if all((other, chain) in agreed for other in g)), None)
        groups.append([chain]) if home is None else home.append(chain)
    return groups
