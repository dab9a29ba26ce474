"""An executed notebook as the report sees it: its parameters, outputs and findings."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

PLOTLY_MIME = "application/vnd.plotly.v1+json"
# Findings that say what a run's numbers rest on. Runs that differ in one are not comparable.
GROUNDS = ("machine", "grid_basis", "model_used")


class Executed(NamedTuple):
    name: str  # of its page
    cells: list[dict[str, Any]]
    notebook: str
    parameters: dict[str, Any]
    notes: list[str] = []
    error: str = ""
    finished: float = 0

    def _in_prose(self, pattern: str) -> re.Match[str] | None:
        texts = ("".join(cell["source"]) for cell in self.cells if cell["cell_type"] == "markdown")
        return re.search(pattern, "\n\n".join(texts), re.MULTILINE)

    @property
    def title(self) -> str:
        heading = self._in_prose(r"^# (.+)")
        return heading[1] if heading else self.notebook

    @property
    def opening(self) -> str:
        """The first paragraph under its title, in markdown."""
        found = self._in_prose(r"^# .+\n+((?:[^#\n].*\n?)+)")
        return found[1].strip() if found else ""

    def methods(self) -> list[str]:
        """A paragraph for each run that it loaded."""
        stated = (output.get("metadata", {}).get("methods") for output in self.outputs())
        return list(dict.fromkeys(filter(None, stated)))

    def settings(self) -> dict[str, str]:
        """The parameters, unrounded, as `-p` would take them."""
        return {name: _spelt(value) for name, value in self.parameters.items()}

    def outputs(self) -> Iterator[dict[str, Any]]:
        return (output for cell in self.cells for output in cell.get("outputs", []))

    def findings(self) -> dict[str, Any]:
        recorded = [output.get("metadata", {}).get("findings", {}) for output in self.outputs()]
        grounds = {
            name: "; ".join(dict.fromkeys(filter(None, (each.get(name) for each in recorded))))
            for name in GROUNDS
        }
        return {name: value for each in recorded for name, value in each.items()} | grounds

    def result(self) -> str:
        """All that its page shows, for telling a repeat from a new result."""
        bundles = [bundle for output in self.outputs() for bundle in static_bundles(output)]
        texts = [
            "".join(part) if isinstance(part, list | str) else json.dumps(part, sort_keys=True)
            for bundle in bundles
            for _, part in sorted(bundle.items())
        ]
        return json.dumps([self.parameters, self.findings(), "".join(texts)], sort_keys=True)


def as_executed(name: str, notebook: dict[str, Any]) -> Executed:
    return Executed(name, notebook["cells"], **notebook["metadata"]["phe_carbon_run"])


def read_executed(path: Path) -> Executed | None:
    """None for any file but a notebook that `run` executed."""
    try:
        return as_executed(path.stem, json.loads(path.read_bytes()))
    except (OSError, ValueError, KeyError, TypeError):
        return None


def static_bundles(output: dict[str, Any]) -> list[dict[str, Any]]:
    """An output's content by MIME type. A panel of sliders gives its first answer."""
    if output["output_type"] == "stream":
        return [{"text/plain": output["text"]}] if output["name"] == "stdout" else []
    return output.get("metadata", {}).get("snapshot", [output.get("data", {})])


def _spelt(value: Any) -> str:
    if isinstance(value, list):
        return ", ".join(map(str, value))
    return f"{value:,.15g}" if type(value) in (int, float) else str(value)
