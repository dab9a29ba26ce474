"""A page is passed on, so it names a file without the folders of the user's machine."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

_FOLDERS = re.compile(r"""(?<![^\s'"(=\[,])(?:[A-Za-z]:|~)?(?:[\\/]+[^\\/\s'"]+)+[\\/]+""")


def file_name(value: Any) -> Any:
    """An absolute path's last part, alone or in a list. Any other value is left as it is."""
    if isinstance(value, list):
        return list(map(file_name, value))
    return Path(value).name if isinstance(value, str) and Path(value).is_absolute() else value


def without_folders(text: str, values: Iterable[Any]) -> str:
    """`values` are the parameters in play. They find the paths that have spaces in them."""
    for value in values:
        for part in value if isinstance(value, list) else [value]:
            if file_name(part) not in (part, ""):
                text = text.replace(part, file_name(part))
    return _FOLDERS.sub("", text)
