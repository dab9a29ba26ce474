"""Table 18's intervals, the same cycles timed afresh, and whether their order matters."""

import pandas as pd

from phe_carbon.results.comparisons import compare
from phe_carbon.results.sources import published
from phe_carbon.results.statistics import summarize
from phe_carbon.studies.main_paper.cells import TABLE18_REPETITIONS, recompute_table18


def _configuration(rows: pd.DataFrame) -> pd.Series:
    return (rows["scheme"] + " " + rows["variant"]).rename("configuration")


def table18() -> pd.DataFrame:
    """As published, with each interval recomputed from its mean and standard deviation."""
    table = published("table18-variability")
    table = table.set_index(_configuration(table)).drop(columns=["scheme", "variant"])
    ours = recompute_table18(table)
    table["recomputed low"], table["recomputed high"] = ours["ci_low_s"], ours["ci_high_s"]
    return table


def cycles_beside_table18(rows: pd.DataFrame) -> pd.DataFrame:
    """Each configuration's wall time in each `series`: the paper's, and each library's."""
    timed = rows[rows["status"] == "ok"]
    fresh = summarize(
        timed.assign(configuration=_configuration(timed), series=timed["implementation"]),
        by=["configuration", "series"],
    )
    printed = table18().rename(columns=lambda name: name.removesuffix("_s")).reset_index()
    printed = printed.assign(series="published", n=TABLE18_REPETITIONS)
    both = pd.concat([printed, fresh], ignore_index=True)
    columns = ["configuration", "series", "n", "processes", "mean", "ci_low", "ci_high"]
    order = {name: at for at, name in enumerate(both["configuration"].unique())}
    return both[[*columns, "cv_percent"]].sort_values(
        "configuration", key=lambda names: names.map(order), kind="stable", ignore_index=True
    )


def compare_orders(rows: pd.DataFrame) -> pd.DataFrame:
    """Each configuration's mean wall time when shuffled, over that in sequence, with a verdict."""

    def shuffled_over_sequential(group: pd.DataFrame) -> pd.Series:
        shuffled = group["order"] == "shuffled"
        ratio = compare(group[shuffled], group[~shuffled], "seconds")
        return pd.Series({"verdict": ratio.verdict, **ratio._asdict()})

    groups = rows.groupby(["implementation", _configuration(rows)], sort=False)
    return groups[list(rows)].apply(shuffled_over_sequential)
