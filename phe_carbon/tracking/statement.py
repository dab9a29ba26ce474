"""A bill as people read it: in a terminal, and in a notebook."""

import textwrap
from html import escape
from typing import TYPE_CHECKING, Any

import pandas as pd

from phe_carbon.views.tables import duration, number, to_html, to_text
from phe_carbon.views.theme import MUTED, PALETTE, display_name

if TYPE_CHECKING:
    from phe_carbon.tracking.bill import Bill

_WIDTH = 100


def _unit(grams: float) -> tuple[str, float]:
    return ("g", 1) if grams >= 1 else ("mg", 1e3) if grams >= 1e-3 else ("µg", 1e6)


def _parts(bill: "Bill") -> tuple[str, dict[str, str], pd.DataFrame, str]:
    """The heading, the facts, the operations and the advice."""
    data: dict[str, Any] = bill.as_dict()
    facts = {"Ended by": bill.failure} if bill.failure else {}
    facts["Time"] = f"{duration(bill.cpu_seconds)} of CPU in {duration(bill.seconds)} (measured)"
    facts["Energy"] = f"{number(bill.joules)} J ({bill.energy_note})"
    if data["grams"] is None:
        carbon = "not priced"
        facts["Carbon"] = data["errors"]["grams"]
    else:
        unit, factor = _unit(bill.grams)
        grams, low, high = (number(factor * each) for each in (bill.grams, *bill.interval_95_g))
        carbon = f"{grams} {unit} CO2e (modelled; 95%: {low} to {high})"
        facts |= {"Place": bill.place, "Model": bill.model}
    rows = bill.operations
    seconds = rows["cpu_seconds"]
    table = pd.DataFrame(
        {
            "scheme": rows["scheme"],
            "operation": rows["operation"],
            "count": rows["count"].where(rows["count"] > 0),
            "bytes": rows["bytes"].where(rows["bytes"] > 0),
            "CPU ms": 1000 * seconds,
            "% of CPU": (100 * seconds / (seconds.sum() or 1)).round(1),
        }
    )
    return f"{bill.name}: {carbon}", facts, table, data["advice"] or data["errors"]["advice"]


def as_text(bill: "Bill") -> str:
    heading, facts, table, advice = _parts(bill)
    width = max(map(len, facts)) + 2
    lines = [
        textwrap.fill(text, _WIDTH, initial_indent=name.ljust(width), subsequent_indent=" " * width)
        for name, text in facts.items()
    ]
    heading = "".join(filter(str.isprintable, heading))
    return "\n".join([heading, *lines, "", to_text(table), "", textwrap.fill(advice, _WIDTH)])


def as_html(bill: "Bill") -> str:
    heading, facts, table, advice = _parts(bill)
    listed = "".join(
        f'<div style="color:{MUTED}">{name}</div><div>{escape(text)}</div>'
        for name, text in facts.items()
    )
    strip = "".join(
        f'<div title="{escape(display_name(scheme))} {operation}: {percent:g}%" '
        f'style="width:{percent}%;background:{MUTED if not scheme else PALETTE[at % 6]};'
        'color:white;overflow:hidden;white-space:nowrap;text-align:center">'
        f"{display_name(operation) if percent >= 12 else '&nbsp;'}</div>"
        for at, (scheme, operation, *_, percent) in enumerate(table.itertuples(index=False))
    )
    return (
        '<div class="tex2jax_ignore mathjax_ignore" style="max-width:46em;line-height:1.5">'
        f'<div style="font-size:1.15em;margin:6px 0"><b>{escape(heading)}</b></div>'
        f'<div style="display:grid;grid-template-columns:max-content auto;gap:0 1em">{listed}</div>'
        f'<div style="display:flex;gap:1px;margin:10px 0">{strip}</div>'
        f"{to_html(table)}<p>{escape(advice)}</p></div>"
    )
