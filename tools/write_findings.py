"""Writes the README's findings and the manual's measured tables from the committed runs.

Each goes between `<!-- generated: NAME -->` and `<!-- end -->`.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import pandas as pd

from phe_carbon.advisor.estimating import estimate
from phe_carbon.advisor.workload import Workload
from phe_carbon.notebook.findings import findings, rounded
from phe_carbon.results.contributed import contributed_run
from phe_carbon.results.provenance import source_line
from phe_carbon.results.reading import metric
from phe_carbon.results.sources import committed_run
from phe_carbon.results.statistics import summarize
from phe_carbon.studies.ablation import analysis as ablation
from phe_carbon.studies.arrays import analysis as arrays
from phe_carbon.studies.common.building import OURS
from phe_carbon.studies.estimates.checking import accuracy_in_markdown, predicted_and_measured
from phe_carbon.studies.peers.analysis import against_peers
from phe_carbon.views.tables import duration
from phe_carbon.views.theme import display_name

ROOT = Path(__file__).parents[1]
PAGES = (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")))
_BLOCK = re.compile(r"(<!-- generated: (.+?) -->\n).*?(<!-- end -->)", re.DOTALL)
_STUDIES = ("ablation", "peers", "arrays", "features", "kit", "tracking")
_TRACKERS = {
    "`track`: enter and leave": ("enter_and_leave", OURS, ""),
    "`track`, and read `grams`": ("enter_and_leave", OURS, "and read grams"),
    "CodeCarbon: a tracker": ("enter_and_leave", "codecarbon", "tracker"),
    "CodeCarbon: a tracker, given power": ("enter_and_leave", "codecarbon", "tracker, given power"),
    "CodeCarbon: a task on a tracker made beforehand": ("enter_and_leave", "codecarbon", "task"),
    "CodeCarbon: such a task, given power": ("enter_and_leave", "codecarbon", "task, given power"),
    "A new process, its imports and one bill: `track`": ("first_bill", OURS, ""),
    "The same: CodeCarbon, given power": ("first_bill", "codecarbon", ""),
}
_LOOPS = {
    "encrypt": "encryptions, one call each",
    "encrypt_array": "encryptions, as one array",
    "operation": "additions, one call each",
}
_PROCESSORS = {
    "EPYC family 26, with IFMA": "amd-epyc-family-26-model-2-2-cores-linux",
    "EPYC family 25, with AVX2": "amd-epyc-family-25-model-1-2-cores-linux",
}
_SUM = Workload(encryptions=50_000, operations=50_000, decryptions=1)
_VOTE = replace(_SUM, value_bits=1, senders=50_000)
_JOBS = {
    "One owner, Paillier": ("paillier", _SUM),
    "One owner, EC ElGamal": ("ec-elgamal", _SUM),
    "50,000 voters, Paillier": ("paillier", _VOTE),
    "50,000 voters, EC ElGamal": ("ec-elgamal", _VOTE),
}


def markdown(table: pd.DataFrame) -> str:
    table = table.fillna("").reset_index()
    rows = [list(table.columns), *table.itertuples(index=False)]
    head, *body = (f"| {' | '.join(map(display_name, row))} |" for row in rows)
    return "\n".join([head, "|---" * table.shape[1] + "|", *body])


def origin(rows: pd.DataFrame) -> str:
    timed = rows[rows["status"] == "ok"]
    libraries = sorted(set("; ".join(timed["libraries"]).split("; ")) - {""})
    backends = sorted(set(metric(timed, "backend").dropna()))
    lists = {"Libraries": libraries, "Back ends of `phe`": backends}
    return " ".join([source_line(rows), *(f"{k}: {', '.join(v)}." for k, v in lists.items() if v)])


def readme_findings() -> str:
    lines = (
        f"- **{each.headline}** {each.sentence} "
        f"([{each.label.capitalize()}](notebooks/{each.notebook}.ipynb).)"
        for each in findings()
    )
    return re.sub(r"\bphe\b", "`phe`", "\n".join(lines))


def ablation_blocks(rows: pd.DataFrame) -> Iterator[tuple[str, str]]:
    speedups = ablation.lightphe_speedups(rows).drop(columns="schemes").map(rounded)
    speedups = speedups.set_axis(["Median scheme", "Least", "Greatest"], axis=1)
    yield "speed-ups", markdown(speedups.rename_axis(["Use", "Operation"]))
    seconds = ablation.waterfall(rows)
    gains = ablation.stage_gains(seconds).map(lambda gain: "" if gain == 1 else rounded(gain))
    ends = seconds.iloc[:, [0, -1]].map(duration).set_axis(["LightPHE", "At the end"], axis=1)
    table = pd.concat([ends["LightPHE"], gains, ends["At the end"]], axis=1)
    yield "waterfall", markdown(table.rename_axis("Scheme"))


def peer_tables(rows: pd.DataFrame) -> Iterator[str]:
    table = against_peers(rows)
    marks = {"slower": "{}", "faster": "**{}**"}
    table["text"] = [
        marks.get(row.verdict, "({})").format(rounded(row.ratio)) for row in table.itertuples()
    ]
    table["case"] = table["scheme"].map(display_name).replace("BFV", "Packed Paillier against BFV")
    table["case"] += table["security"].map(", {}-bit security".format)
    table["phe"] = table["our_seconds"].map(duration)
    only_lightphe = table.groupby("case")["peer"].transform(
        lambda peers: set(peers) == {"LightPHE"}
    )
    table.loc[only_lightphe, "work"] = table["scheme"].map(display_name) + ": " + table["work"]
    table.loc[only_lightphe, "case"] = "The schemes that only LightPHE shares"
    for case, own in table.groupby("case"):
        ratios = own.pivot_table("text", ["work", "phe"], "peer", "first", sort=False)
        yield f"### {case}\n\n{markdown(ratios.rename_axis(['Work', '`phe`, a value']))}"


def gain_table(rows: pd.DataFrame, before: str, after: str, clock: str) -> str:
    table = arrays.variant_gains(rows, before, after, clock)
    table = table[[before, after]].map(duration).assign(Gain=table["gain"].map("{:.2f}".format))
    table = table.rename(index=lambda name: name.removesuffix("_array"), level="operation")
    table = table.rename(index="{:,}".format, level="size")
    return markdown(table.rename_axis(["Scheme", "Work", "Values"]))


def case_table(rows: pd.DataFrame) -> str:
    means = summarize(rows).dropna(subset="mean").sort_values(["scheme", "operation", "size"])
    table = {
        "Case": (means["scheme"] + " " + means["variant"]).str.strip(),
        "Work": means["operation"].str.replace("_", " "),
        "Size": means["size"].map("{:,}".format),
        "Wall time": means["mean"].map(duration),
        "Peak memory of the process": means["peak_memory_mb"].map("{:.0f} MB".format),
    }
    return markdown(pd.DataFrame(table).set_index("Case"))


def feature_table(rows: pd.DataFrame) -> str:
    means = summarize(rows, "cpu_seconds")
    means["Work"] = means["operation"].str.replace("_", " ")
    table = means.pivot_table("mean", "Work", ["scheme", "size"])
    table.columns = [f"{display_name(scheme)}, {size:,}" for scheme, size in table.columns]
    return markdown(table.map(duration, na_action="ignore"))


def tracker_table(rows: pd.DataFrame) -> str:
    rows = rows[rows["scheme"] == "tracker"]
    seconds = rows.groupby(["operation", "implementation", "variant"])["seconds"].median()
    table = {
        name: (duration(seconds[case]), rounded(seconds[case] / seconds[case[0], OURS, ""]))
        for name, case in _TRACKERS.items()
    }
    columns = ["Wall time", "Times that of `track`"]
    return markdown(pd.DataFrame(table, columns).T.rename_axis("Around an empty job"))


def overhead_table(rows: pd.DataFrame) -> str:
    rows = rows[rows["scheme"] != "tracker"]
    facts = {
        name: metric(rows, name) for name in ("bare_seconds", "idle_percent", "tracked_percent")
    }
    medians = rows.assign(**facts).groupby(["scheme", "operation"])[list(facts)].median()
    medians.index = [f"{display_name(scheme)} {_LOOPS[work]}" for scheme, work in medians.index]
    table = {
        "Each, without counting": medians["bare_seconds"].map(duration),
        "No bill open": medians["idle_percent"].map("{:+.1f}%".format),
        "Inside a bill": medians["tracked_percent"].map("{:+.1f}%".format),
    }
    return markdown(pd.DataFrame(table).rename_axis("A loop of"))


def processor_table() -> str:
    runs = {heading: contributed_run(name) for heading, name in _PROCESSORS.items()}
    table = {
        heading: {
            name: duration(estimate(*job, "France", results=run)["cpu_seconds"])
            for name, job in _JOBS.items()
        }
        for heading, run in runs.items()
    }
    return markdown(pd.DataFrame(table).rename_axis("Job"))


def blocks() -> Iterator[tuple[str, str]]:
    runs = {study: committed_run(study) for study in _STUDIES}
    yield "findings", readme_findings()
    yield from ((f"origin of {study}", origin(rows)) for study, rows in runs.items())
    yield from ablation_blocks(runs["ablation"])
    yield "peers", "\n\n".join(peer_tables(runs["peers"]))
    rows = runs["arrays"]
    yield "back ends", gain_table(rows, arrays.GMPY2, arrays.VECTORS, "cpu_seconds")
    yield "cores", gain_table(rows, arrays.ONE_CORE, arrays.TWO_CORES, "seconds")
    yield "other work", case_table(rows[~rows["operation"].str.endswith("_array")])
    yield "features", feature_table(runs["features"])
    yield "kit", case_table(runs["kit"])
    yield "trackers", tracker_table(runs["tracking"])
    yield "overhead", overhead_table(runs["tracking"])
    yield "processors", processor_table()
    yield "estimates", accuracy_in_markdown(predicted_and_measured())


def rewritten() -> dict[Path, str]:
    texts = dict(blocks())
    pages = {
        page: _BLOCK.sub(
            lambda block: f"{block[1]}{texts.pop(block[2])}\n{block[3]}", page.read_text("utf-8")
        )
        for page in PAGES
    }
    if texts:
        raise ValueError(f"no page has a place for: {', '.join(texts)}")
    return pages


if __name__ == "__main__":
    for path, text in rewritten().items():
        path.write_text(text, "utf-8")
