"""Executed notebooks as one linked set of HTML pages that works offline."""

import html
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import jinja2
import mistune
from plotly.offline import get_plotlyjs

PLOTLY_MIME = "application/vnd.plotly.v1+json"
MARKER = '<meta name="generator" content="phe-carbon">'
_own_markdown = mistune.create_markdown(escape=False, plugins=["table"])
_computed_markdown = mistune.create_markdown(escape=True, plugins=["table"])


class Executed(NamedTuple):
    name: str  # of its page
    notebook: str
    parameters: dict[str, Any]
    cells: list[dict[str, Any]]

    @property
    def title(self) -> str:
        texts = ("".join(cell["source"]) for cell in self.cells if cell["cell_type"] == "markdown")
        heading = re.search(r"^# (.+)", "\n".join(texts), re.MULTILINE)
        return heading[1] if heading else self.notebook

    def outputs(self) -> Iterator[dict[str, Any]]:
        return (output for cell in self.cells for output in cell.get("outputs", []))

    def findings(self) -> dict[str, Any]:
        recorded = (output.get("metadata", {}).get("findings", {}) for output in self.outputs())
        return {name: value for findings in recorded for name, value in findings.items()}


def read_executed(path: Path) -> Executed:
    notebook = json.loads(path.read_text(encoding="utf-8"))
    run = notebook["metadata"]["phe_carbon_run"]
    return Executed(path.stem, run["notebook"], run["parameters"], notebook["cells"])


def static_bundles(output: dict[str, Any]) -> list[dict[str, Any]]:
    """An output's content by MIME type. A panel of sliders gives its first answer."""
    if output["output_type"] == "stream":
        return [{"text/plain": output["text"]}] if output["name"] == "stdout" else []
    return output.get("metadata", {}).get("snapshot") or [output.get("data", {})]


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


def write_report(pages: list[Executed], folder: Path, summary_html: str) -> None:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent), autoescape=True
    )
    template = environment.get_template("report.html")
    links = {page.notebook: page.name for page in reversed(pages)}
    (folder / "plotly.min.js").write_text(get_plotlyjs(), encoding="utf-8")

    def write(name: str, page: Executed | None, **extra: Any) -> None:
        exports = sorted((folder / "exports" / page.name).glob("*.*")) if page else []
        text = template.render(
            marker=MARKER,
            pages=pages,
            page=page,
            blocks=list(_blocks(page, links)) if page else [],
            exports=[path.relative_to(folder).as_posix() for path in exports],
            **extra,
        )
        (folder / f"{name}.html").write_text(text, encoding="utf-8")

    for page in pages:
        write(page.name, page)
    start = next((page for page in pages if page.notebook == "00-start"), None)
    write("index", start, is_index=True, summary_html=summary_html)
