"""Executes the notebooks in place, with static images so that they read on GitHub."""

import base64
import io
import sys
from typing import Any

import kaleido
import nbformat
import plotly.io
from PIL import Image

from phe_carbon.cli.batch.planning import find_notebooks
from phe_carbon.cli.batch.running import execute
from phe_carbon.paths import NOTEBOOKS
from phe_carbon.views.captions import description
from phe_carbon.views.executed import PLOTLY_MIME, static_bundles
from phe_carbon.views.export import WIDTH_PIXELS


def small_png(figure: dict[str, Any]) -> bytes:
    full = plotly.io.to_image(figure, "png", WIDTH_PIXELS, figure["layout"]["height"], scale=1.25)
    small = io.BytesIO()
    image = Image.open(io.BytesIO(full)).convert("RGB")
    image.quantize(128, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE).save(
        small, "png", optimize=True
    )
    return small.getvalue()


def static_outputs(output: Any) -> list[Any]:
    if output["output_type"] != "display_data":
        return [output]
    outputs = []
    for bundle in static_bundles(output):
        metadata = {}
        if PLOTLY_MIME in bundle:
            image = base64.b64encode(small_png(bundle[PLOTLY_MIME])).decode()
            bundle = {"image/png": image, "text/plain": description(bundle[PLOTLY_MIME])}
            metadata = {"image/png": {"width": WIDTH_PIXELS}}
        outputs.append(nbformat.v4.new_output("display_data", bundle, metadata=metadata))
    return outputs


def main(names: list[str]) -> None:
    kaleido.start_sync_server(silence_warnings=True)
    for path in find_notebooks(names):
        print(path.name, flush=True)
        notebook = nbformat.read(path, as_version=4)
        for cell, executed in zip(notebook.cells, execute(path, {}).cells, strict=True):
            if cell.cell_type == "code":
                cell.execution_count = executed.execution_count
                cell.outputs = [
                    each for output in executed.outputs for each in static_outputs(output)
                ]
        nbformat.write(notebook, path)
        if path.stem == "00-start":
            images = (
                output.get("data", {}).get("image/png")
                for cell in notebook.cells
                for output in cell.get("outputs", [])
            )
            (NOTEBOOKS.parent / "docs/headline.png").write_bytes(
                base64.b64decode(next(filter(None, images)))
            )
    kaleido.stop_sync_server()


if __name__ == "__main__":
    main(sys.argv[1:])
