"""Names as people type them."""

import difflib
import unicodedata
from collections.abc import Iterable


def simplify(name: str) -> str:
    """Drop case, accents, dashes and spaces: 'Damgård–Jurik' is 'damgardjurik'."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", name[:100]).lower()))


def suggest(name: str, known: Iterable[str]) -> str:
    close = difflib.get_close_matches(name[:100].lower(), list(known), n=3)
    return f"; did you mean {' or '.join(close)}?" if close else ""
