"""Measured watts from a calibration's rows."""

import math

import pandas as pd

from carbon_model import POWER_SCOPES_W
from phe_carbon.results.sources import one_machine
from phe_carbon.results.statistics import half_width

OVERALL = "overall"


def _without_partial_psys(rows: pd.DataFrame) -> pd.DataFrame:
    """A RAPL psys zone that ever read below the package, or was left out for it, never counts."""
    from_rapl = rows["energy_source"] == "rapl-package"
    if (rows["system_w"] >= rows["package_w"])[from_rapl].all():
        return rows
    only_rapl = from_rapl & ~rows["meters"].str.contains("tc66")
    return rows.assign(system_w=rows["system_w"].mask(only_rapl))


def calibration_table(rows: pd.DataFrame) -> pd.DataFrame:
    """Mean watts, each with half of its 95% interval, for each configuration and overall."""
    rows = one_machine(rows[(rows["study"] == "calibration") & (rows["status"] == "ok")])
    rows = _without_partial_psys(rows)
    working = rows[rows["scheme"] != "idle"]
    scopes = [name for name in ("package", "system", "gpu") if working[f"{name}_w"].notna().any()]
    if not {"package", "system"} & set(scopes):
        raise ValueError(
            "these results hold no measured calibration; see `phe-carbon calibrate --help`. "
            "If a log was joined to the file, its .power.json must lie beside it"
        )
    main, idle = f"{scopes[0]}_w", rows[rows["scheme"] == "idle"]
    names = working["scheme"] + " " + working["variant"]
    if working["implementation"].nunique() > 1:
        names = working["implementation"] + " " + names
    groups = {
        **dict(list(idle.groupby("operation", sort=False))),
        **dict(list(working.groupby(names.to_numpy(), sort=False))),
        OVERALL: working,
    }

    def estimate(watts: pd.Series) -> tuple[float, float]:
        return watts.mean(), half_width(watts.std(), watts.count()) if watts.count() else math.nan

    table = {}
    idle_mean, idle_margin = estimate(idle[main])
    for name, group in groups.items():
        row = {"n": group[main].count()}
        for scope in scopes:
            row[f"{scope}_w"], row[f"{scope}_margin_w"] = estimate(group[f"{scope}_w"])
        if not name.startswith("idle"):
            row["above_idle_w"] = row[main] - idle_mean
            row["above_idle_margin_w"] = math.hypot(row[f"{scopes[0]}_margin_w"], idle_margin)
            row["ratio_150_w"] = POWER_SCOPES_W["server"] / row[main]
        table[name] = row
    return pd.DataFrame.from_dict(table, orient="index")


def measured_power_scopes(rows: pd.DataFrame) -> dict[str, float]:
    overall = calibration_table(rows).loc[OVERALL]
    return {
        f"measured-{scope.replace('_', '-')}": float(overall[f"{scope}_w"])
        for scope in ("above_idle", "package", "system")
        if overall.get(f"{scope}_w", 0) > 0
    }


def calibrated_watts(rows: pd.DataFrame) -> float:
    """One busy thread's share of the machine: what it adds, and its share of the idle power."""
    overall = calibration_table(rows).loc[OVERALL]
    busy_w, added_w = overall.get("package_w", overall.get("system_w")), overall["above_idle_w"]
    cores = rows.loc[rows["study"] == "calibration", "cores"].max()
    if not (added_w > 0 and cores > 0):
        raise ValueError(
            "this calibration shows no power above idle, or no count of cores; "
            "run `phe-carbon calibrate` again into a new file, on a machine that is otherwise idle"
        )
    return float(added_w + (busy_w - added_w) / cores)
