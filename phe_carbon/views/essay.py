"""An executed notebook as the blocks of its page: prose, inputs, code, tables and figures."""

import ast
import html
import re
from collections.abc import Iterator
from typing import Any

from phe_carbon.views.captions import description, plain_text, title_and_credit, titled
from phe_carbon.views.executed import PLOTLY_MIME, Executed, static_bundles
from phe_carbon.views.markup import code_html, markdown_html
from phe_carbon.views.parameters import CHANGE_NO_NUMBER
from phe_carbon.views.tables import typeset

Block = dict[str, Any]

_HIDDEN_TAGS = {"install", "injected-parameters", "badge"}
_RELATIVE_LINK = re.compile(r'<a href="(?![a-z]+:|#)([^"#]*)(#[^"]*)?"[^>]*>(.*?)</a>', re.DOTALL)


def _linked(text: str, links: dict[str, str]) -> str:
    """A link to a notebook leads to its page. One to a file outside the report becomes text."""

    def relink(found: re.Match[str]) -> str:
        page = links.get(found[1].removesuffix(".ipynb"))
        return f'<a href="{page}.html{found[2] or ""}">{found[3]}</a>' if page else found[3]

    return _RELATIVE_LINK.sub(relink, text)


def _scrolling(text: str) -> str:
    """A table or formula that is wider than the screen scrolls in a box of its own."""
    text = re.sub("<table.*?</table>", r'<div class="scrolls">\g<0></div>', text, flags=re.DOTALL)
    return re.sub('<math[^>]*"block".*?</math>', r'<span class="formula">\g<0></span>', text)


def _prose(source: str, links: dict[str, str]) -> Block:
    sections = []

    def anchored(found: re.Match[str]) -> str:
        anchor = plain_text(found[2]).replace(" ", "-")  # as Jupyter makes it
        if found[1] == "2":
            sections.append((anchor, plain_text(found[2])))
        return f'<h{found[1]} id="{html.escape(anchor)}">{found[2]}</h{found[1]}>'

    text = _linked(markdown_html(source, trusted=True), links)
    text = re.sub(r"<h([23])>(.*?)</h\1>", anchored, text)
    return {"prose": _scrolling(text), "sections": sections}


def _inputs(source: str, given: dict[str, str]) -> Iterator[dict[str, Any]]:
    """Each parameter with its comment, and the value that this run used."""
    lines = source.encode().splitlines()  # ast counts bytes
    for statement in ast.parse(source).body:
        match statement:
            case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(ast.Name(name), _, value):
                if value and name not in CHANGE_NO_NUMBER:
                    rest = lines[(value.end_lineno or 0) - 1][value.end_col_offset :].decode()
                    yield {
                        "name": name,
                        "value": given.get(name, ast.get_source_segment(source, value)),
                        "given": name in given,
                        "comment": rest.partition("#")[2].strip(),
                    }


def _figure(figure: dict[str, Any], about: dict[str, str]) -> Block:
    title, credit = title_and_credit(figure)
    source = about.get("source", "")
    return {
        "figure": titled(figure),  # which also gives a height to a figure that has none
        "printed": titled(figure, source)["layout"],
        "name": about.get("name", ""),
        "title": typeset(title),
        "caption": about.get("caption", ""),
        "source": f"{credit} {source}".strip(),
        "alt": about.get("alt") or description(figure),
    }


def _outputs(output: dict[str, Any], links: dict[str, str]) -> Iterator[Block]:
    metadata = output.get("metadata", {})
    if "live" in metadata:
        yield {"live": metadata["live"]}
        return
    if "under_figure" in metadata:  # the figure's own block has these words
        return
    for bundle in static_bundles(output):
        if PLOTLY_MIME in bundle:
            yield _figure(bundle[PLOTLY_MIME], metadata.get("figure", {}))
        elif "text/html" in bundle:
            text = "".join(bundle["text/html"])
            kind = "table" if "<table" in text else "prose"
            yield {kind: _scrolling(text), "name": metadata.get("table", "")}
        elif "text/markdown" in bundle:
            text = typeset("".join(bundle["text/markdown"]))
            yield {"finding": _scrolling(_linked(markdown_html(text, trusted=False), links))}
        elif "image/png" in bundle:
            yield {"image": bundle["image/png"], "alt": "".join(bundle.get("text/plain", ""))}
        else:
            yield {"text": "".join(bundle.get("text/plain", ""))}


def opening_html(page: Executed) -> str:
    return _linked(markdown_html(page.opening, trusted=True), {})


def blocks(page: Executed, links: dict[str, str]) -> Iterator[Block]:
    """`links` has the name of the page for each notebook in the report."""
    for cell in page.cells:
        source, tags = "".join(cell["source"]), set(cell["metadata"].get("tags", []))
        if tags & _HIDDEN_TAGS:
            continue
        if cell["cell_type"] == "markdown":
            yield _prose(source, links)
        elif "parameters" in tags:
            yield {"inputs": list(_inputs(source, page.settings()))}
        else:
            yield {"lesson" if "by-hand" in tags else "code": code_html(source)}
        for output in cell.get("outputs", []):
            yield from _outputs(output, links)
