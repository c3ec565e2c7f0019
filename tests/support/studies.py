"""Configs for the real data sets, and a way to run the data stages on any config."""

import csv
from pathlib import Path

import pandas as pd

from dyadflow.config.load import parse_study
from dyadflow.dyads.rehearsal import Rehearsal, rehearse
from dyadflow.dyads.tables import DATA_TABLES

RETHINKING_PRIORS = {
    "intercept": "Normal(0, 1)",
    "reciprocity": "LKJ(8)",
    "generalized_reciprocity": "LKJ(4)",
}
EDGES = {"sender": "sender", "receiver": "receiver", "value": "value"}


class Built(Rehearsal):
    @property
    def design(self):
        return self.analyses[0].models[0].design

    @property
    def ties(self):
        """Each direction of the published dyads that is not zero; None where unobserved."""
        directed = dict(
            zip(self.tables["networks"].network, self.tables["networks"].directed, strict=True)
        )
        ties = {}
        for row in self.tables["dyads"].itertuples():
            ties[row.a, row.b] = row.y_ab
            if directed[row.network]:
                ties[row.b, row.a] = row.y_ba
        return {pair: None if pd.isna(y) else y for pair, y in ties.items() if y != 0}

    @property
    def dropped(self):
        return list(self.tables["dropped"][["line", "reason"]].itertuples(index=False, name=None))

    @property
    def notes(self):
        return " ".join(self.tables["notes"].note)


def build_study(raw: dict) -> Built:
    return Built(**vars(rehearse(parse_study(raw, "test"), list(DATA_TABLES))))


def reference_study(name: str, data: Path) -> dict:
    """The raw config of one case. Its first network is the one to model."""
    return {"name": name, "networks": {"all": {}}} | _cases(data)[name]


def reference_design(name: str, data: Path, model: str = "srm"):
    """(Design, ModelSpec) of a preset, or of one of the case's own models, in its first network."""
    raw = reference_study(name, data)
    first, *others = raw["networks"]
    networks = {key: raw["networks"][key] | {"models": []} for key in others}
    raw["networks"] = {first: raw["networks"][first] | {"models": [model]}} | networks
    planned = next(each for each in build_study(raw).analyses if each.models).models[0]
    return planned.design, planned.spec


def _largest(path, column, count):
    with path.open() as file:
        rows = sorted(csv.DictReader(file), key=lambda row: -float(row[column]))
    return [row["id"] for row in rows[:count]]


def _amen_priors(df, variance):
    """The margins of amen's inverse-Wishart(df, df·variance·I) on the node effects."""
    scale = f"InverseChi({df - 1}, {(df * variance / (df - 1)) ** 0.5:.3f})"
    correlation = f"LKJ({(df - 1) / 2})"
    return {"sender_sd": scale, "receiver_sd": scale, "generalized_reciprocity": correlation}


def _cases(data):
    def edges(folder, **log):
        return {
            "log": {"path": str(data / folder / "edges.csv")} | EDGES | log,
            "nodes": {"path": str(data / folder / "nodes.csv"), "id": "id"},
        }

    def bare(file, time_format):
        columns = {"sender": 1, "receiver": 2, "time": 3, "time_format": time_format}
        return {"log": {"path": str(data / file)} | columns}

    def one(name="all", **network):
        return {"networks": {name: network}}

    def enron(file, **log):
        columns = {"sender": "sender", "receiver": "recipients", "time": "time"}
        return {"log": {"path": str(data / "enron_employees" / file)} | columns | log}

    households = {
        "path": str(data / "koster_leckie/dyads.csv"),
        "sender": "hidA",
        "receiver": "hidB",
    }
    gifts = {"log": households | {"value": "giftsAB", "reverse_value": "giftsBA"}}
    wide_intercept = {"models": {"srm": {"priors": {"intercept": "Normal(0, 5)"}}}}
    layers = {layer: {"kinds": [layer], "outcome": "binary"} for layer in ("friendship", "cowork")}
    # amen's defaults. For binary ties it takes both numbers from the data's row and column means.
    trade_priors = _amen_priors(4, 1 / 0.831**2)  # a variance of 1, per SD of the outcome
    lawyers = {"dyad": ["network(cowork)"], "priors": _amen_priors(7, 0.142)}
    static = data / "email_eu_core_static"
    institution = {
        "log": {
            "path": str(static / "email-Eu-core.txt"),
            "sender": "source",
            "receiver": "target",
        },
        "nodes": {"path": str(static / "email-Eu-core-department-labels.txt"), "id": "node"},
    }
    baboons = {
        "log": {
            "path": str(data / "sociopatterns_baboons/baboons_obs_data.txt.gz"),
            "time": "DateTime",
            "sender": "Actor",
            "receiver": "Recipient",
            "kind": "Behavior",
            "ignore": ["SELF", "EXTERNE"],
        }
    }
    return {
        "koster_leckie": gifts,
        "koster_leckie_published": gifts
        | one(models=["srm_independent", "srm"])
        | {"models": {key: {"priors": RETHINKING_PRIORS} for key in ("srm", "srm_independent")}},
        "koster_leckie_covariates": gifts
        | one(offset="offset", models=["srm"])
        | {
            "nodes": {"path": str(data / "koster_leckie/households.csv"), "id": "hid"},
            "pairs": households | {"symmetric": True},
            "models": {
                "srm": {
                    "sender": ["hgame"],
                    "dyad": ["drel1", "dlndist", "dass"],
                    "priors": {"intercept": "Normal(0, 5)"},
                }
            },
        },
        "sheep": edges("sheep_dominance"),
        "strand_baboons": edges("strand_baboons")
        | one(outcome="binomial", trials="log.exposure")
        | wide_intercept,
        "strand_baboons_longitudinal": edges("strand_baboons_longitudinal")
        | one(exposure="log.exposure", period={"column": "wave"}),
        "dept3": bare("email_eu_core/email-Eu-core-temporal-Dept3.txt", "elapsed"),
        "dept1": bare("email_eu_core/email-Eu-core-temporal-Dept1.txt", "elapsed"),
        "email": bare("email_eu_core/email-Eu-core-temporal.txt.gz", "elapsed"),
        "college_msg": bare("college_msg/CollegeMsg.txt", "unix"),
        "enron": enron("messages.csv", split=";"),
        "enron_jsonl": enron("messages.jsonl"),
        "enron_roster": enron("messages.csv", split=";")
        | {"nodes": {"path": str(data / "enron_employees/nodes.csv"), "id": "id"}},
        "ir90s": edges("ir90s", value="exports")
        | one(
            outcome="continuous",
            transform="log1p",
            keep_nodes={"id": _largest(data / "ir90s/nodes.csv", "gdp", 30)},
        )
        | {"models": {"srm": {"priors": trade_priors}}},
        "conflicts": edges("ir90s")
        | one(keep_nodes={"id": _largest(data / "ir90s/nodes.csv", "gdp", 50)}),
        "lazega": edges("lazega_law", kind="layer") | one("friendship", **layers["friendship"]),
        "lazega_advice": edges("lazega_law", kind="layer")
        | one(kinds=["advice"], outcome="binary"),
        "lazega_cowork": edges("lazega_law", kind="layer")
        | {
            "networks": {
                "friendship": layers["friendship"] | {"models": ["srm", "ame"]},
                "cowork": layers["cowork"] | {"directed": False, "mirrored": True, "models": []},
            },
            "models": {"srm": lawyers, "ame": lawyers},
        },
        "monks": edges("sampson_monks", kind="layer")
        | one(outcome="binary", kinds=["esteem", "praise", "pos_influence"]),
        "departments": institution
        | {"models": {"dcsbm": {"blocks": 8}}}
        | one(
            outcome="binary", keep_nodes={"label": [4, 14, 1, 21, 15, 7, 0, 10]}, models=["dcsbm"]
        ),
        "department_14": institution | one(outcome="binary", keep_nodes={"label": [14]}),
        "department_21": institution | one(outcome="binary", keep_nodes={"label": [21]}),
        "hospital": {
            "log": {
                "path": str(data / "sociopatterns_hospital/hospital_lyon_contacts.dat.gz"),
                "time": 1,
                "sender": 2,
                "receiver": 3,
                "time_format": "elapsed",
            }
        }
        | one(directed=False),
        "baboons": baboons | one("grooming", kinds=["Grooming"]),
        "baboons_play": baboons | one("play", kinds=["Playing with"]),
        "parakeets": {
            "log": {
                "path": str(data / "parakeets_quarters/aggXquarter.txt"),
                "sender": "actor",
                "receiver": "target",
                "value": "number.wins",
            }
        }
        | one(group="log.group"),
        "sorority": {
            "log": {
                "path": str(data / "sorority_matrix/sorority_matrix_wmissingdata.csv"),
                "layout": "matrix",
            }
        }
        | one(outcome="binary"),
        "classroom": {
            "log": {"path": str(data / "classroom_matrix/class555_matrix.csv"), "layout": "matrix"}
        }
        | one(outcome="binary"),
    }
