"""The JSON of Electricity Maps, WattTime and NESO, as the table that its CSV would be."""

import json
from typing import Any

import pandas as pd

from carbon_model.reading.tables import FilePath, Table, open_text, tidy

MAX_JSON_BYTES = 256 << 20


def read_response(path: FilePath, forecast: bool) -> Table:
    with open_text(path, MAX_JSON_BYTES) as file:
        try:
            document = json.load(file)
        except (json.JSONDecodeError, RecursionError) as error:
            raise ValueError(f"{path} is not valid JSON: {error}") from None
    try:
        entries = document
        if isinstance(document, dict):
            entries = next(
                (document[k] for k in ("history", "data", "forecast") if k in document), [document]
            )
        rows, heading = _rows(document, entries, forecast)
        cells = pd.DataFrame(
            [(str(time), "" if value is None else str(value)) for time, value in rows],
            columns=["time", "value"],
            index=range(1, len(rows) + 1),
            dtype=object,
        )
    except (AttributeError, IndexError, KeyError, TypeError):
        raise ValueError(
            f"{path} is not a response of Electricity Maps, WattTime or NESO"
        ) from None
    return Table(cells, {"time": "time", "value": tidy(heading)}, ",")


def _rows(document: Any, entries: Any, forecast: bool) -> tuple[list[tuple[Any, Any]], str]:
    if "intensity" in entries[0]:
        kind = "forecast" if forecast else "actual"
        return [(entry["from"], entry["intensity"].get(kind)) for entry in entries], f"{kind} g/kWh"
    if "point_time" in entries[0]:
        meta = document["meta"]
        heading = f"{meta['signal_type']} {meta['units']}"
        return [(entry["point_time"], entry["value"]) for entry in entries], heading
    bases = {
        str(entry.get("emissionFactorType", "")) for entry in entries if entry["carbonIntensity"]
    }
    if len(bases) > 1:
        raise ValueError("the response mixes direct and life-cycle figures")
    rows = [(entry["datetime"], entry["carbonIntensity"]) for entry in entries]
    return rows, f"g/kWh {''.join(bases)}"
