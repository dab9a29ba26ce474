"""Executed notebooks as one linked set of HTML pages that works offline."""

import html
import json
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import jinja2
import mistune

from phe_carbon.views.executed import PLOTLY_MIME, Executed, static_bundles
from phe_carbon.views.own_files import OwnFiles
from phe_carbon.views.summary import comparisons, summary_csv

_own_markdown = mistune.create_markdown(escape=False, plugins=["table"])
_computed_markdown = mistune.create_markdown(escape=True, plugins=["table"])


def _block(bundle: dict[str, Any]) -> dict[str, Any]:
    if PLOTLY_MIME in bundle:
        return {"figure": bundle[PLOTLY_MIME]}
    if "text/html" in bundle:
        return {"html": f'<div class="wide">{"".join(bundle["text/html"])}</div>'}
    if "text/markdown" in bundle:
        finding = _computed_markdown("".join(bundle["text/markdown"]))
        return {"html": f'<div class="finding">{finding}</div>'}
    if "image/png" in bundle:
        return {
            "html": f'<img alt="" src="data:image/png;base64,{html.escape(bundle["image/png"])}">'
        }
    return {"text": "".join(bundle.get("text/plain", ""))}


def _blocks(page: Executed, links: dict[str, str]) -> Iterator[dict[str, Any]]:
    def relink(found: re.Match[str]) -> str:
        return f"[{found[1]}]({links[found[2]]}.html)" if found[2] in links else found[1]

    for cell in page.cells:
        source = "".join(cell["source"])
        if {"install", "injected-parameters", "badge"} & set(cell["metadata"].get("tags", [])):
            continue
        if cell["cell_type"] == "markdown":
            yield {
                "html": _own_markdown(re.sub(r"\[([^\]]+)\]\(([\w-]+)\.ipynb\)", relink, source))
            }
            continue
        # Arithmetic and examples are part of the essay; plumbing is folded away.
        plumbing = "page." in source or "import " in source or cell["metadata"].get("tags")
        yield {"code": source, "open": not plumbing}
        for output in cell.get("outputs", []):
            yield from map(_block, static_bundles(output))


def _preference(page: Executed) -> tuple[Any, ...]:
    """Among a notebook's pages, links lead to one that is measured, then plain, then new."""
    return bool(page.parameters.get("measure")), -len(page.parameters), page.finished


def write_report(pages: list[Executed], files: OwnFiles) -> None:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent), autoescape=True
    )
    template = environment.get_template("report.html")
    pages = sorted(
        pages, key=lambda p: (p.notebook, json.dumps(p.parameters, sort_keys=True), p.finished)
    )
    preferred = {page.notebook: page for page in sorted(pages, key=_preference) if not page.error}
    links = {notebook: page.name for notebook, page in preferred.items()}
    runs = Counter(page.notebook for page in pages)
    repeats = Counter((page.notebook, str(page.parameters)) for page in pages)
    repeated = {page.name for page in pages if repeats[page.notebook, str(page.parameters)] > 1}

    def write(name: str, page: Executed | None, **extra: Any) -> None:
        exports = sorted((files.folder / "exports" / page.name).glob("[!.]*.*")) if page else []
        text = template.render(
            pages=pages,
            repeated=repeated,
            page=page,
            blocks=list(_blocks(page, links)) if page else [],
            exports=[path.relative_to(files.folder).as_posix() for path in exports],
            **extra,
        )
        files.write(f"{name}.html", text)

    for page in pages:
        write(page.name, page)
    files.write("summary.csv", summary_csv(pages))
    varied = {
        p.notebook
        for p in pages
        if runs[p.notebook] > 1 or set(p.parameters) - {"measure", "profile"}
    }
    write(
        "index",
        preferred.get("00-start"),
        failures=[page for page in pages if page.error],
        comparisons=comparisons([page for page in pages if page.notebook in varied]),
    )
