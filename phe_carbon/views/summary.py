"""A batch's findings: summary.csv, and one table for each set of runs that can be compared."""

from typing import Any, NamedTuple

import pandas as pd

from phe_carbon.views.executed import GROUNDS, Executed
from phe_carbon.views.tables import to_csv, to_html

_GROUND_LABELS = {"machine": "Timed on", "grid_basis": "Grid basis", "model_used": "Model"}


class Comparison(NamedTuple):
    """Runs of one notebook with the same machine, grid basis and model."""

    pages: list[Executed]
    grounds: dict[str, str]

    def caption(self) -> str:
        return " ".join(f"{_GROUND_LABELS[n]}: {text}." for n, text in self.grounds.items() if text)

    def html(self) -> str:
        rows = [{"page": page.name} | page.settings() | page.findings() for page in self.pages]
        table = pd.DataFrame(rows).drop(columns=list(GROUNDS)).dropna(axis=1, how="all")
        return to_html(
            table[_columns(self.pages, table)], [f"{page.name}.html" for page in self.pages]
        )


def comparisons(pages: list[Executed]) -> list[Comparison]:
    groups: dict[tuple[str, ...], list[Executed]] = {}
    for page in pages:
        if not page.error:
            groups.setdefault(
                (page.notebook, *map(page.findings().__getitem__, GROUNDS)), []
            ).append(page)
    return [
        Comparison(group, dict(zip(GROUNDS, key[1:], strict=True)))
        for key, group in sorted(groups.items())
    ]


def summary_csv(pages: list[Executed]) -> str:
    """Only rows that share a number under `comparison` may be compared. Failed runs have none."""
    numbered: list[tuple[int | None, Executed]] = [
        (number, page)
        for number, comparison in enumerate(comparisons(pages), start=1)
        for page in comparison.pages
    ]
    rows = []
    for number, page in numbered + [(None, page) for page in pages if page.error]:
        row: dict[str, Any] = {
            "notebook": page.notebook,
            "page": page.name,
            "status": "failed" if page.error else "ok",
            "comparison": str(number or ""),
        }
        settings = page.settings()
        # As text, since one empty cell would turn a column's whole numbers into 128.0.
        given = {
            n: settings[n] if isinstance(v, list) else str(v)
            for n, v in page.parameters.items()
            if v is not None
        }
        rows.append(row | given | page.findings() | {"error": page.error})
    table = pd.DataFrame(rows, dtype=object)
    return to_csv(table[_columns(pages, table)])


def _columns(pages: list[Executed], table: pd.DataFrame) -> list[str]:
    """Which run, then its parameters, then what it found."""
    first = ["notebook", "page", "status", "comparison", *GROUNDS]
    first += [name for page in pages for name in page.parameters]
    return [name for name in dict.fromkeys([*first, *table.columns]) if name in table]
