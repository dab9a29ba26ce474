"""The watts that power logs gave for a results file's windows. They live in a file beside it."""

import json
from pathlib import Path

import pandas as pd

from carbon_model.paper import POWER_SCOPES_W
from carbon_model.reading.files import FilePath
from phe_carbon.results.energy import measured_energy, modelled_energy

_FORMAT = "phe-carbon logged power 1"
_WATTS = ("package_w", "system_w", "gpu_w")
# `join` numbers the logs, so that each can be corrected without the others.
_COLUMNS = ["join", *_WATTS]


def logged_power_path(results: FilePath) -> Path:
    target = Path(results).resolve()
    return target.with_name(f"{target.name}.power.json")


def window_names(rows: pd.DataFrame) -> pd.Series:
    """A window is known by its start and its time, so a row measured anew inherits nothing."""
    times = zip(rows["started_at"], rows["seconds"], strict=True)
    return pd.Series([f"{start} {seconds:.6g}" for start, seconds in times], rows.index, object)


def read_logged_power(results: FilePath) -> pd.DataFrame:
    """By window name. A window that its log could not resolve has a `join` and no watts."""
    path = logged_power_path(results)
    if not path.exists():
        return pd.DataFrame(columns=_COLUMNS, dtype=float)
    try:
        saved = json.loads(path.read_bytes())
        if saved["format"] == _FORMAT:
            windows = saved["windows"]
            return pd.DataFrame(list(windows.values()), list(windows), _COLUMNS, dtype=float)
    except (AttributeError, KeyError, TypeError, ValueError):
        pass
    raise ValueError(
        f"{path} is damaged, or is not this release's record of a power log; "
        "move it away, and join the log again"
    )


def write_logged_power(logged: pd.DataFrame, results: FilePath) -> None:
    """Replaces the file whole, or leaves it as it was."""
    windows = {
        name: {column: value for column, value in values.items() if pd.notna(value)}
        for name, values in logged.to_dict("index").items()
    }
    path = logged_power_path(results)
    draft = path.with_name(f".{path.name}.tmp")
    draft.write_text(json.dumps({"format": _FORMAT, "windows": windows}, indent=1))
    draft.replace(path)


def with_logged_power(rows: pd.DataFrame, logged: pd.DataFrame) -> pd.DataFrame:
    """`rows` with these watts and their joules. They replace an earlier log's, not a meter's."""
    if logged.empty:
        return rows
    rows, names = rows.copy(), window_names(rows)
    names = names[names.isin(logged.index) & rows["status"].eq("ok")]
    watts = logged.reindex(index=names, columns=list(_WATTS)).set_axis(names.index)
    joined = rows.loc[names.index]
    from_log = joined["energy_source"].str.fullmatch("log(-package|-system|: below resolution)")
    from_log &= watts["gpu_w"].isna() | watts["package_w"].notna() | watts["system_w"].notna()
    rows.loc[joined.index[from_log], ["package_w", "system_w"]] = float("nan")
    for column in _WATTS:
        rows[column] = rows[column].fillna(watts[column])

    modelled = joined["energy_source"].str.startswith("modelled")
    energies = {}
    for row in joined[from_log | modelled | joined["joules"].isna()].itertuples():
        reading = {name: power for name in _WATTS if (power := watts.at[row.Index, name]) > 0}
        if (energy := measured_energy("log", reading, row.seconds))["joules"]:
            energies[row.Index] = energy
        elif from_log[row.Index]:
            energies[row.Index] = modelled_energy(row.cpu_seconds, row.cpu)
            if row.kit == "0.1.0":  # as its file's other modelled rows
                energies[row.Index]["joules"] = row.cpu_seconds * POWER_SCOPES_W["cpu-package"]
    if energies:
        for column in ("joules", "energy_source"):
            rows.loc[list(energies), column] = [energy[column] for energy in energies.values()]
    return rows
