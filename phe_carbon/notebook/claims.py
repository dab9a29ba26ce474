"""The audit on a page: claims with their verdicts, and a table's cells beside ours."""

from collections import Counter

import pandas as pd

from phe_carbon.notebook.page import Page, Source
from phe_carbon.studies.common.claims import VERDICTS, Claim, Found, is_known
from phe_carbon.studies.main_paper.cells import table_cells
from phe_carbon.views.tables import number
from phe_carbon.views.theme import display_name


def _names(labels: list[str]) -> str:
    """["rsa keygen", "paillier"] is "RSA key generation, Paillier"."""
    return ", ".join(" ".join(map(display_name, label.split())) for label in labels)


def _published(claim: Claim) -> str:
    if isinstance(claim.published, list):
        return _names(claim.published)
    return f"{claim.published} (read as: {claim.read_as})" if claim.read_as else claim.published


def _spelt(claim: Claim, found: Found) -> str:
    if isinstance(found, list):
        return _names(found) or "–"
    return number(found, max(3, claim.digits)) + claim.unit if is_known(found) else "–"


def _ours(claim: Claim) -> str:
    ours = _spelt(claim, claim.ours)
    if is_known(claim.ours_under_condition):
        return f"{ours}; with the condition, {_spelt(claim, claim.ours_under_condition)}"
    return ours


def _how(claim: Claim) -> str:
    if claim.basis == "none":
        return claim.check
    if not is_known(claim.ours):
        return f"These results lack the timings for it. {claim.check}"
    label = "Recomputed" if claim.basis == "paper" else "Rerun"
    condition = claim.condition and f"Condition: {claim.condition}"
    return " ".join(filter(None, [f"{label}: {claim.check}", condition, claim.note]))


def claims_table(claims: list[Claim]) -> pd.DataFrame:
    """In words, with what is reproduced first."""
    return pd.DataFrame(
        {
            "Verdict": claim.verdict,
            "Claim": f"“{claim.quote}” ({claim.where})",
            "Published": _published(claim),
            "Ours": _ours(claim),
            "How it was checked": _how(claim),
        }
        for claim in sorted(claims, key=lambda claim: VERDICTS.index(claim.verdict))
    )


def _unrounded(claims: list[Claim]) -> pd.DataFrame:
    table = pd.DataFrame(vars(claim) | {"verdict": claim.verdict} for claim in claims)
    return table.map(lambda cell: _names(cell) if isinstance(cell, list) else cell).set_index(
        ["name", "verdict"]
    )


def show_claims(
    page: Page, claims: list[Claim], name: str, subject: str = "The paper", source: Source = None
) -> None:
    """Shows the claims and exports them as `name`. `subject` starts the table's caption."""
    counts = Counter(claim.verdict for claim in claims)
    tally = "; ".join(f"{verdict} ({counts[verdict]})" for verdict in VERDICTS if counts[verdict])
    page.say(
        f"**Verdicts:** {tally}.",
        **{f"{name} {each}".replace("-", "_").replace(" ", "_"): counts[each] for each in VERDICTS},
    )
    caption = f"{subject}: each claim as published, beside our figure."
    page.table(_unrounded(claims), name, caption, shown=claims_table(claims), source=source)


def _one_digit_more(ours: float, printed: str) -> str:
    """In the printed figure's notation, so that the two compare at a glance."""
    mantissa, exponent_mark, _ = printed.partition("e")
    return f"{ours:.{len(mantissa.partition('.')[2]) + 1}{exponent_mark or 'f'}}"


def show_cells(page: Page, table: int) -> None:
    """One of the main paper's tables, with each computed cell beside ours."""
    cells = table_cells(table)
    shown = {
        "Cell": cells["row"].map(display_name) + ": " + cells["column"],
        "Agreement": cells["agreement"],
        "Published": cells["published"],
        "Ours": list(map(_one_digit_more, cells["ours"], cells["published"])),
    }
    tally = "; ".join(f"{how} ({count})" for how, count in Counter(cells["agreement"]).items())
    page.table(
        cells.astype({"published": float}),
        f"table{table}-cells",
        f"Table {table}, cell by cell. Agreement: {tally}.",
        shown=pd.DataFrame(shown),
        source=f"Published: Ozpınar and Serengil 2026, Table {table}; recomputed from its inputs",
    )
