"""The advisor's choices: beside the paper's Table 22, and split by what causes their carbon."""

from typing import Any

import pandas as pd
import plotly.graph_objects as go

import carbon_model as cm
from phe_carbon.advisor.ranking import NOT_TIMED, Advisor
from phe_carbon.advisor.workload import Workload
from phe_carbon.views.tables import number
from phe_carbon.views.theme import TEMPLATE, chart_text, display_name

# A job for each of the table's rows, with the schemes that the paper recommends for its kind.
_TABLE22 = {
    "Multiply 10,000 values in tens": (
        ["rsa"],
        Workload(1, 10_000, 9_000, 1_000, "multiplication"),
    ),
    "Add 10,000 64-bit values, decrypting often": (
        ["paillier"],
        Workload(1, 10_000, 10_000, 5_000, value_bits=64),
    ),
    "Add 20,000 64-bit values, for the paper's row on regeneration": (
        ["damgard-jurik", "okamoto-uchiyama"],
        Workload(1, 20_000, 20_000, 100, value_bits=64),
    ),
    "Add 10,000 small values, decrypting once": (["ec-elgamal"], Workload(1, 10_000, 10_000, 1)),
    "Exclusive or of 10,000 values": (
        ["goldwasser-micali"],
        Workload(1, 10_000, 10_000, 100, "xor"),
    ),
    "Add one owner's million values, packed": ([], Workload(1, 10**6, 10**6, 1, batched=True)),
}


def table22(advisor: Advisor, scenario: cm.Scenario) -> pd.DataFrame:
    """One row for each job. "Same choice" is empty unless both have made one."""

    def row(name: str, papers: list[str], job: Workload) -> dict[str, Any]:
        advice = advisor.advise(job, scenario)
        safe = advice[advice["objection"] == ""]
        untimed = advice.index[advice["objection"].str.startswith(NOT_TIMED)]
        best, runner_up = [*safe.index, None, None][:2]
        return {
            "Job": name,
            "The paper": " or ".join(map(display_name, papers)) or None,
            "The advisor": best,
            "Same choice": ("yes" if best in papers else "no") if best and papers else None,
            "CPU time (s)": safe["cpu_seconds"].get(best),
            "Runner-up": runner_up,
            "Not timed": "; ".join(map(display_name, untimed)) or None,
        }

    table = pd.DataFrame(row(name, *each) for name, each in _TABLE22.items())
    return table if table["Not timed"].any() else table.drop(columns="Not timed")


def causes_chart(grams: pd.DataFrame, job: str) -> go.Figure:
    """`grams` has a row for each scheme, cheapest first, and a column for each cause."""
    best = grams.iloc[0]
    title = (
        f"{chart_text(best.name)} is cheapest for {job}, at {number(best.sum())} g CO₂e; "
        f"its largest part is {best.idxmax()}, with {best.max() / best.sum():.0%}"
    )
    schemes = list(map(chart_text, grams.index))
    figure = go.Figure([go.Bar(x=grams[c].tolist(), y=schemes, name=c) for c in grams])
    figure.update_traces(orientation="h").update_yaxes(autorange="reversed")
    return figure.update_xaxes(title_text="g CO₂e (modelled)").update_layout(
        template=TEMPLATE,
        title_text=title,
        barmode="stack",
        legend_traceorder="normal",
        height=190 + 28 * len(grams),
    )
