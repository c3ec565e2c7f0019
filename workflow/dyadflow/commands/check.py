"""`dyadflow check`: what a study's data hold, and what would be fitted."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd

from dyadflow.config.load import load_study
from dyadflow.dyads.rehearsal import rehearse
from dyadflow.dyads.run import Analysis
from dyadflow.fit.cost import Cost
from dyadflow.hints import some
from dyadflow.jobs.costs import cost_of


def main(config: Path) -> int:
    found = rehearse(load_study(config), ["inputs", "dropped", "networks", "notes"])
    tables = found.tables
    print("\n".join(_inputs(tables["inputs"], tables["dropped"])))
    costs, said = [], set()
    for analysis, row in zip(found.analyses, tables["networks"].itertuples(), strict=True):
        print("\n".join(["", *_network(analysis, row)]))
        for model in analysis.models:
            costs.append(cost_of(analysis, model))
            print(f"    {model.name:<20} {_cost(costs[-1])}")
        notes = tables["notes"]
        notes = notes[(notes.network == analysis.network) & (notes.period == analysis.period)]
        for note, models in notes.groupby("note", sort=False).model:
            line = f"  {', '.join(models.dropna()) or 'Note'}: {note}"
            if (analysis.network, line) not in said:  # once, not for every period
                print(line)
                said.add((analysis.network, line))
    if costs:
        total = Cost(sum(cost.seconds for cost in costs), max(cost.megabytes for cost in costs))
        print(f"\nFits planned: {len(costs)}, {_cost(total)} at the peak of one fit.")
    else:
        print("\nNo fits are planned.")
    return 0


def _inputs(inputs: pd.DataFrame, dropped: pd.DataFrame) -> Iterator[str]:
    for file in inputs.itertuples():
        yield f"{file.file} ({file.role}: {file.read_as})"
        yield (
            f"  {file.rows:,} rows: {file.used:,} used, {file.filtered:,} filtered out by the "
            f"config, {file.dropped:,} dropped"
        )
        for (reason, whole), lines in (
            dropped[dropped.file == file.file].groupby(["reason", "whole_row"]).line
        ):
            part = "" if whole else " (part of the row)"
            yield f"    {reason}{part}: line{'s' * (len(lines) > 1)} {some(lines)}"


def _network(analysis: Analysis, row: Any) -> Iterator[str]:
    period = "" if analysis.period == "all" else f", period {analysis.period}"
    direction = "directed" if analysis.directed else "undirected"
    dates = ""
    if pd.notna(row.period_start):
        dates = f", {row.period_start:%Y-%m-%d} to {row.period_end:%Y-%m-%d}"
    yield f"Network {analysis.network}{period} ({analysis.outcome}, {direction}{dates})"
    yield (
        f"  {analysis.n_nodes:,} nodes, {analysis.n_dyads:,} observable dyads, "
        f"{analysis.n_nonempty:,} not empty, total {row.total:,.10g}"
    )
    if analysis.skipped:
        yield f"  Skipped: {analysis.skipped}."


def _cost(cost: Cost) -> str:
    time = f"{cost.seconds:.0f} s" if cost.seconds < 90 else f"{cost.seconds / 60:,.0f} min"
    return f"roughly {time} of CPU, {cost.megabytes / 1000:.1f} GB"
