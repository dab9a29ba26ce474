"""Writes the repository's address into each notebook, with an "Open in Colab" badge."""

import json
import re
import sys
from pathlib import Path

_COLAB = "https://colab.research.google.com"


def stamp(url: str, folder: Path, branch: str = "main") -> None:
    address = re.fullmatch(r"https://github\.com/([\w.-]+/[\w.-]+?)(?:\.git)?/?", url)
    if not address:
        raise SystemExit("usage: make stamp URL=https://github.com/OWNER/REPOSITORY")
    for path in sorted(folder.glob("*.ipynb")):
        notebook = json.loads(path.read_text(encoding="utf-8"))
        target = f"{_COLAB}/github/{address[1]}/blob/{branch}/notebooks/{path.name}"
        badge = {
            "cell_type": "markdown",
            "id": "badge",
            "metadata": {"tags": ["badge"]},
            "source": [f"[![Open in Colab]({_COLAB}/assets/colab-badge.svg)]({target})"],
        }
        notebook["cells"] = [badge, *(cell for cell in notebook["cells"] if cell["id"] != "badge")]
        source = f'SOURCE = "git+https://github.com/{address[1]}"\n'
        for cell in notebook["cells"]:
            cell["source"] = [
                source if line.startswith("SOURCE = ") else line for line in cell["source"]
            ]
        path.write_text(json.dumps(notebook, indent=1, ensure_ascii=False) + "\n", encoding="utf-8")


if __name__ == "__main__":
    stamp(sys.argv[1], Path(__file__).parents[1] / "notebooks")
