"""Where the kit's data and notebooks are."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
# A wheel carries them inside the package; a checkout has them beside it.
_HOME = _PACKAGE / "shipped" if (_PACKAGE / "shipped").exists() else _PACKAGE.parent
DATA, NOTEBOOKS = _HOME / "data", _HOME / "notebooks"
