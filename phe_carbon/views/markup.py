"""Markdown, LaTeX and Python as HTML that needs no script and no network."""

import html
import re
from xml.etree import ElementTree

import mistune
from latex2mathml.converter import convert_to_element
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import get_lexer_by_name

_MARKDOWN = {
    escape: mistune.create_markdown(escape=escape, plugins=["table"]) for escape in (False, True)
}
# Pandoc's rule, which leaves "$5 and $6" alone. Code is matched only to be passed over.
_FORMULA = re.compile(
    r"(`+).+?\1|\\\$|\$\$(?P<block>.+?)\$\$|\$(?P<inline>[^\s$](?:[^$]*?[^\s$])?)\$(?!\d)",
    re.DOTALL,
)
_PMOD = re.compile(r"\\pmod\s*(\{(?:[^{}]|\{[^{}]*\})*\}|\w)")
_PLACEHOLDER = "\ue000"  # a private character, which markdown leaves alone


def mathml(latex: str, display: str = "inline") -> str:
    """A formula that cannot be read is shown as it was typed."""
    # The converter knows only the second name.
    known = latex.replace("{aligned}", "{align*}").replace("{gathered}", "{matrix}")
    known = _PMOD.sub(r"\\;\\,(\\text{mod }\1)", known)  # its brackets would stretch
    try:
        formula = convert_to_element(known.strip(), display=display)
    except Exception:  # the converter's errors share no base class
        return f'<code class="unread-formula">{html.escape(latex)}</code>'
    # Its own serializer would let markup through, and \href would add a link.
    for element in formula.iter():
        element.text = html.unescape(element.text or "")
        for attribute in ("href", "style"):
            element.attrib.pop(attribute, None)
    return ElementTree.tostring(formula, encoding="unicode", short_empty_elements=False)


def markdown_html(text: str, *, trusted: bool) -> str:
    """Text that is not `trusted` may hold a user's labels, so its HTML stays text."""
    formulas = []

    def set_aside(found: re.Match[str]) -> str:
        if found.lastgroup is None:
            return found[0]
        formulas.append(mathml(found[found.lastgroup], found.lastgroup))
        return f"{_PLACEHOLDER}{len(formulas) - 1}{_PLACEHOLDER}"

    page = str(_MARKDOWN[not trusted](_FORMULA.sub(set_aside, text.replace(_PLACEHOLDER, ""))))
    return re.sub(rf"{_PLACEHOLDER}(\d+){_PLACEHOLDER}", lambda at: formulas[int(at[1])], page)


def code_html(source: str) -> str:
    return highlight(source, get_lexer_by_name("python"), HtmlFormatter(nowrap=True)).rstrip()
