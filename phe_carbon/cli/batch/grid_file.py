"""Reads a grid file: the sets of parameters for a batch."""

import math
import re
from itertools import pairwise, product
from pathlib import Path
from typing import Any

import yaml

from carbon_model.reading.files import open_text

Parameters = dict[str, Any]
MAX_SETS, MAX_GRID_BYTES = 1000, 1 << 20


class _GridLoader(yaml.BaseLoader):
    """Keeps all as text, since YAML's own types would turn Norway's NO into false."""

    def construct_mapping(self, node: Any, deep: bool = False) -> Any:
        mapping = super().construct_mapping(node, deep)
        if len(mapping) < len(node.value):
            raise ValueError(f"the set at line {node.start_mark.line + 1} gives a name twice")
        return mapping

    def construct_sequence(self, node: Any, deep: bool = False) -> Any:
        """YAML splits [1,000, 50,000] and [1,2, 1,5] into four numbers, which nobody means."""
        pairs = list(pairwise(node.value))
        tight = [(a, b) for a, b in pairs if b.start_mark.index == a.end_mark.index + 1]
        for a, b in tight if node.flow_style else ():
            plain = all(isinstance(n, yaml.ScalarNode) and not n.style for n in (a, b))
            text = f"{a.value},{b.value}" if plain else ""
            grouped = re.fullmatch(r"\d{1,3},\d{3}(\D.*)?", text)
            if grouped or (re.search(r"\d,\d", text) and len(tight) < len(pairs)):
                raise ValueError(
                    f"line {a.start_mark.line + 1}: {text} could be one number or two. Write a "
                    "number without commas, as 50000 or 1.5, and a space after each comma of a list"
                )
        return super().construct_sequence(node, deep)


def read_grid_file(path: Path) -> list[Parameters]:
    """A mapping of lists gives every combination. A list of mappings gives each as it stands."""
    with open_text(path, MAX_GRID_BYTES) as file:
        try:
            grid = yaml.load(file, _GridLoader)
        except (yaml.YAMLError, RecursionError) as error:
            raise ValueError(f"{path} is not valid YAML: {error}") from None
        except ValueError as error:
            raise ValueError(f"{path}: {error}") from None
    if isinstance(grid, dict):
        levels = [values if isinstance(values, list) else [values] for values in grid.values()]
        if math.prod(map(len, levels)) <= MAX_SETS:
            grid = [dict(zip(grid, values, strict=True)) for values in product(*levels)]
    if not (
        isinstance(grid, list)
        and 0 < len(grid) <= MAX_SETS
        and all(isinstance(one, dict) for one in grid)
    ):
        raise ValueError(
            f"{path} must give 1 to {MAX_SETS:,} sets: "
            "names with lists of values, or a list of sets"
        )
    for value in (value for one in grid for value in one.values()):
        if not all(
            isinstance(part, str) for part in (value if isinstance(value, list) else [value])
        ):
            raise ValueError(
                f"{path} nests too deeply: a value is a number, a text or a list of files"
            )
    return grid
