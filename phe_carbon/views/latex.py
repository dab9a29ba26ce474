r"""Rows of text as a LaTeX table that fits the width of a page.

TeX cannot choose column widths, so they are estimated here from the widths of letters. Text wraps
first; then the type shrinks; and last the columns are split into parts that repeat the key columns.
Only booktabs is needed, and longtable for a captioned table of more than one page.
"""

import math
import re
import textwrap
import unicodedata
from typing import NamedTuple

from pylatexenc.latexencode import RULE_DICT, UnicodeToLatexConversionRule, UnicodeToLatexEncoder

_TEXT_WIDTH_PT = 345  # the article class's, and narrower than most journals' single column
_GAP_PT = 8  # between two columns
_EM_PT = {r"\small": 9.3, r"\footnotesize": 8.5, r"\scriptsize": 8.0}
_LINES_IN_A_FLOAT = 36
_READABLE_EM = 12  # sentences are not wrapped narrower than this
_LONGEST_WORD = 20  # letters; a longer one may be broken
# Computer Modern's letters, in em, rounded up.
_LETTER_EM = (
    dict.fromkeys("ijlfI.,:;'!|[] ", 0.34)
    | dict.fromkeys("rst()-", 0.4)
    | dict.fromkeys("0123456789acegoz–/", 0.5)
    | dict.fromkeys("bdhknpquvxy", 0.56)
    | dict.fromkeys("mM%", 0.92)
    | dict.fromkeys("W—→", 1.05)
)
SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹⁻"
_RAISED = str.maketrans(SUPERSCRIPTS, "0123456789-")
# Where the library's choice needs another package, or could be read as an option of `\\`.
_OWN = {"[": "{[}", "*": "{*}", "|": r"\textbar{}", "✓": "yes", "✗": "no", "\n": " "}
_OWN |= {"<": r"\textless{}", ">": r"\textgreater{}", '"': "''", "\u202f": r"\,"}
_OWN |= {chr(0x2080 + digit): f"$_{digit}$" for digit in range(10)}
_OWN |= {letter: f"$^{{{letter.translate(_RAISED)}}}$" for letter in SUPERSCRIPTS}
_ENCODER = UnicodeToLatexEncoder(
    conversion_rules=[
        UnicodeToLatexConversionRule(RULE_DICT, {ord(old): new for old, new in _OWN.items()}),
        "defaults",
    ],
    unknown_char_policy="unihex",
    unknown_char_warning=False,
)


def escaped(text: str) -> str:
    encoded = _ENCODER.unicode_to_latex(text).replace("}$$^{", "")  # one exponent, not several
    return re.sub(r"(?<![^\s(])-(?=\d)", "$-$", encoded)


def _em(text: str) -> float:
    letters = (unicodedata.normalize("NFKD", letter)[0] for letter in text)  # without accents
    return sum(_LETTER_EM.get(letter, 0.79) for letter in letters)


def _pieces(word: str) -> list[str]:
    return textwrap.wrap(word, _LONGEST_WORD, break_on_hyphens=False) or [""]


class Column(NamedTuple):
    cells: list[str]  # the heading first
    numeric: bool

    def natural_em(self) -> float:
        return max(map(_em, self.cells))

    def least_em(self) -> float:
        words = (piece for cell in self.cells for word in cell.split() for piece in _pieces(word))
        body_em = max(map(_em, self.cells[1:]), default=0)
        return max(
            max(map(_em, words), default=0),
            min(body_em, _READABLE_EM if self.numeric or body_em > 2 * _READABLE_EM else 8),
            min(_em(self.cells[0]) / 4, _READABLE_EM),  # a heading of about four lines at most
        )

    def cell(self, row: int, width_em: float) -> str:
        text = self.cells[row]
        if _em(text) <= width_em:
            return escaped(text)
        words = (r"\allowbreak{}".join(map(escaped, _pieces(word))) for word in text.split())
        ragged, edge = "left" if self.numeric else "right", "t" if row else "b"
        wrapped = rf"\ragged{ragged}\strut {' '.join(words)}\strut"
        return rf"\parbox[{edge}]{{{math.ceil(10 * width_em) / 10}em}}{{{wrapped}}}"


def _spare_em(columns: list[Column], size: str) -> float:
    room_em = (_TEXT_WIDTH_PT - _GAP_PT * (len(columns) - 1)) / _EM_PT[size]
    return room_em - sum(column.least_em() + 0.1 for column in columns)


def _widths_em(columns: list[Column], size: str) -> list[float]:
    """Each column's least width, and a share of the rest by how much it would still wrap."""
    wishes = [column.natural_em() - column.least_em() for column in columns]
    granted = min(1, max(0, _spare_em(columns, size)) / (sum(wishes) or 1))
    return [c.least_em() + granted * wish + 1e-6 for c, wish in zip(columns, wishes, strict=True)]


def _parts(columns: list[Column], keys: int) -> tuple[str, list[list[Column]]]:
    """The largest type in which the table fits whole and wraps little, or else its parts."""
    if lines := {size: _lines(columns, size) for size in _EM_PT if _spare_em(columns, size) >= 0}:
        return next(size for size in lines if lines[size] < 1.25 * min(lines.values())), [columns]
    size = r"\footnotesize"
    while keys > 1 and any(_spare_em([*columns[:keys], c], size) < 0 for c in columns[keys:]):
        keys -= 1
    parts = [columns[:keys]]
    for column in columns[keys:]:
        if _spare_em([*parts[-1], column], size) < 0:
            parts.append(columns[:keys])
        parts[-1].append(column)
    return size, parts


def _tabular(columns: list[Column], size: str, kind: str = "tabular", caption: str = "") -> str:
    widths = list(zip(columns, _widths_em(columns, size), strict=True))
    head, *body = (
        " & ".join(column.cell(row, width_em) for column, width_em in widths) + r" \\"
        for row in range(len(columns[0].cells))
    )
    top = [r"\toprule", head, r"\midrule"]
    if kind == "longtable":
        top = [*[caption + r" \\"] * bool(caption), *top, r"\endfirsthead", *top, r"\endhead"]
    sides = "".join("r" if column.numeric else "l" for column in columns)
    opening = rf"\begin{{{kind}}}{{@{{}}{sides}@{{}}}}"
    return "\n".join([opening, *top, *body, r"\bottomrule", rf"\end{{{kind}}}"])


def _lines(columns: list[Column], size: str) -> int:
    widths = list(zip(columns, _widths_em(columns, size), strict=True))
    return 2 + sum(
        max(math.ceil(_em(column.cells[row]) / width_em) for column, width_em in widths)
        for row in range(len(columns[0].cells))
    )


def _renumbered(found: re.Match[str]) -> str:
    return f"{found[2].upper()}{found[3]} (after the paper's {found[1]})."


def fitted_table(columns: list[Column], keys: int, caption: str, source: str, label: str) -> str:
    """The first `keys` columns name a row. Without a caption, it is not made a float."""
    size, parts = _parts(columns, keys)
    style = rf"{size}\setlength{{\tabcolsep}}{{{_GAP_PT // 2}pt}}"
    note = rf"\par\smallskip{{\footnotesize\raggedright {escaped(source)}\par}}" * bool(source)
    # The manuscript gives the table its own number.
    caption = re.sub(r"^(Table \w+): (.)(.*?)\.?$", _renumbered, caption)
    heading = rf"\caption{{{escaped(caption)}}}"
    heading += rf"\label{{tab:{re.sub('[^A-Za-z0-9]+', '-', label)}}}" * bool(label)
    if caption and sum(_lines(part, size) for part in parts) > _LINES_IN_A_FLOAT:
        # Each longtable takes a number, so the later parts give theirs back.
        body = "\n\\addtocounter{table}{-1}\n".join(
            _tabular(part, size, "longtable", heading * (part is parts[0])) for part in parts
        )
        lines = [r"% Needs \usepackage{booktabs,longtable}", "{" + style, body, note + "}"]
        lines.insert(2, r"\setlength{\LTcapwidth}{\linewidth}\setlength{\LTpost}{0pt}")
    else:
        body = "\n\\par\\medskip\\noindent\n".join(_tabular(part, size) for part in parts)
        lines = ["{" + style + r"\noindent", body + "}" + note]
        if caption:
            lines = [r"\begin{table}[htbp]\centering", heading + r"\smallskip", *lines]
            lines.append(r"\end{table}")
        lines.insert(0, r"% Needs \usepackage{booktabs}")
    return "\n".join([*lines, ""])
