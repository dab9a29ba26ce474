"""The paper's emission tables beside their rebuilt values, and its model at all ten sites."""

import pandas as pd

import carbon_model as cm
from phe_carbon.results.sources import published
from phe_carbon.results.statistics import summarize
from phe_carbon.studies.main_paper.emissions import CELLS, cells_within_rounding, emissions

_HEADINGS = {
    "total_mg": "Total (mg)",
    "energy_wh": "Energy (Wh)",
    "scope1_mg": "Scope 1 (mg)",
    "scope2_mg": "Scope 2 (mg)",
    "scope3_mg": "Scope 3 (mg)",
}


def emission_table(table_number: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Table 16 or 17, published beside rebuilt: as numbers, and as text with the paper's digits."""
    paper = published("table16-17-emissions").query("table == @table_number")
    rebuilt = emissions(paper.assign(seconds=paper["duration_s"]))
    agrees = cells_within_rounding().all(axis=1)[paper.index]
    numbers = paper[["data_centre", "scheme", "key_bits", "operation", "duration_s"]].copy()
    text = pd.DataFrame(
        {
            "Site": paper["data_centre"],
            "Scheme, key bits": paper["scheme"] + " " + paper["key_bits"].astype(str),
            "Operation": paper["operation"].replace({"operation": "combine"}),
            "Time (s)": paper["duration_s"].map("{:.4f}".format),
        }
    )
    for name, heading in _HEADINGS.items():
        numbers[f"published_{name}"], numbers[f"rebuilt_{name}"] = paper[name], rebuilt[name]
        as_printed = f"{{:.{CELLS[name]}f}}".format
        text[heading] = paper[name].map(as_printed) + " / " + rebuilt[name].map(as_printed)
    keys = list(text.columns[:3])
    return numbers.assign(agrees=agrees), text.assign(Agrees=agrees).set_index(keys)


def cycle_timings(rows: pd.DataFrame | None, library: str, security: int) -> pd.DataFrame:
    """The seconds of each scheme's four operations: `library`'s in `rows`, or else DC1's printed.

    An operation that has no time, such as one that timed out, is NaN.
    """
    if rows is None:
        paper = published("table16-17-emissions").query("data_centre == 'DC1'")
        timings = paper.rename(columns={"duration_s": "seconds"})
    else:
        own = rows[(rows["implementation"] == library) & (rows["variant"] == "")]
        timings = summarize(own).rename(columns={"mean": "seconds"})
    timings = timings[timings["security"] == security]
    table = timings.groupby(["scheme", "operation"], sort=False)["seconds"].mean().unstack()
    table = table.reindex(index=timings["scheme"].unique(), columns=list(cm.UTILIZATION))
    if table.dropna().empty:
        raise ValueError(
            f"no scheme has {library} timings of all four operations at {security} bits. "
            "The published ones are at 80 and 128 bits, and the quick profile stops at 128"
        )
    return table


def at_every_site(seconds: pd.DataFrame, watts: float) -> pd.DataFrame:
    """The paper's model of complete `cycle_timings`, in each of its data centres."""
    timings = seconds.stack().rename("seconds").reset_index()
    sites = pd.DataFrame({"data_centre": list(cm.DATA_CENTRES)})
    return emissions(timings.merge(sites, how="cross"), watts)
