"""Executed notebooks as one linked set of HTML pages that works offline."""

import json
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from phe_carbon.views.calculator import calculator_html
from phe_carbon.views.essay import Block, blocks, opening_html
from phe_carbon.views.executed import Executed
from phe_carbon.views.export import TEMPLATES
from phe_carbon.views.own_files import OwnFiles
from phe_carbon.views.summary import comparisons, summary_csv

_START = "00-start"  # a report that has this notebook tells the whole story on its front page


def _preference(page: Executed) -> tuple[Any, ...]:
    """Among a notebook's pages, links lead to one that is measured, then plain, then new."""
    return bool(page.parameters.get("measure")), -len(page.parameters), page.finished


def _cards(
    findings: Iterable[Any], essays: dict[str, Executed], links: dict[str, str]
) -> Iterator[Block]:
    """Each finding whose notebook is in the report, with the figure from that notebook's page."""
    for finding in findings:
        if page := essays.get(finding.notebook):
            figures = {b["name"]: b for b in blocks(page, links) if "figure" in b}
            yield {"finding": finding, "page": page, "picture": figures.get(finding.figure)}


def write_report(
    pages: list[Executed], files: OwnFiles, findings: Callable[[], Iterable[Any]] = list
) -> None:
    pages = sorted(
        pages, key=lambda p: (p.notebook, json.dumps(p.parameters, sort_keys=True), p.finished)
    )
    preferred = {page.notebook: page for page in sorted(pages, key=_preference) if not page.error}
    essays = dict(sorted(preferred.items()))
    links = {notebook: page.name for notebook, page in essays.items()}
    runs = Counter(page.notebook for page in pages)
    varied = {
        p.notebook
        for p in pages
        if runs[p.notebook] > 1 or set(p.parameters) - {"measure", "profile"}
    }
    shared = {
        "essays": list(essays.values()),
        "varied": varied,
        "manifest": (files.folder / "manifest.json").exists(),
    }

    for page in pages:
        content = list(blocks(page, links))
        exports = sorted((files.folder / "exports" / page.name).glob("[!.]*.*"))
        text = TEMPLATES.get_template("essay.html").render(
            shared,
            page=page,
            blocks=content,
            sections=[section for block in content for section in block.get("sections", [])],
            exports={path.name: path.relative_to(files.folder).as_posix() for path in exports},
            charts=any("figure" in block for block in content),
            # A page with sliders is the one that people mail, so it carries plotly with it.
            alone=links.get(page.notebook) == page.name and any("live" in b for b in content),
        )
        files.write(f"{page.name}.html", text)

    files.write("summary.csv", summary_csv(pages))
    cards = list(_cards(findings(), essays, links)) if _START in essays else []
    front = TEMPLATES.get_template("front.html").render(
        shared,
        cards=cards,
        openings={notebook: opening_html(page) for notebook, page in essays.items()},
        calculator=calculator_html() if _START in essays else "",
        failures=[page for page in pages if page.error],
        comparisons=comparisons([page for page in pages if page.notebook in varied]),
        charts=bool(cards),
        alone=True,
    )
    files.write("index.html", front)
