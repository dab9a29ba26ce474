"""Summarise results files as a table or a figure."""

import logging
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

_SECONDS = ("mean", "median", "std", "ci_low", "ci_high", "at_least")


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE.csv")
    question = parser.add_mutually_exclusive_group()
    question.add_argument("--place", help="price them at a country, a cloud region, or g/kWh")
    question.add_argument(
        "--against",
        metavar="IMPLEMENTATION",
        help="give the others' CPU time as a multiple of this one's",
    )
    parser.add_argument("--format", choices=("table", "csv", "latex"), default="table")
    parser.add_argument(
        "--figure", type=Path, metavar="FILE", help="also draw them: .html, .png, .svg or .pdf"
    )


def _check_figure(options: Namespace) -> None:
    from phe_carbon.views.export import check_figure_format

    if options.figure.exists() and any(map(options.figure.samefile, options.files)):
        raise ValueError(f"--figure would overwrite {options.figure}, which holds your results")
    check_figure_format(options.figure.suffix.lstrip(".").lower())


def _priced(rows: Any, options: Namespace) -> tuple[Any, list[str]]:
    """The table, and what a terminal shows beneath it because every row would repeat it."""
    from phe_carbon.tracking.pricing import Tariff, price_rows

    place = Tariff(options.place).described()
    table = price_rows(rows, options.place)
    if options.format != "table":
        return table.assign(place=place), []
    notes = ["", "Each row is the mean of one repetition, in modelled g CO2e with a 95% interval."]
    notes.append(f"Place: {place}")
    for column, name in {"pue": "PUE", "model": "Model", "priced_from": "Priced from"}.items():
        if table[column].nunique() == 1:
            notes.append(f"{name}: {table.pop(column).iloc[0]}")
    return table.drop(columns=["status"] if (table["status"] == "ok").all() else []), notes


def run(options: Namespace) -> int:
    from carbon_model.reference import look_up
    from phe_carbon.results.comparisons import speedups
    from phe_carbon.results.reading import read_results
    from phe_carbon.results.sources import with_distinct_environments
    from phe_carbon.results.statistics import summarize
    from phe_carbon.views.tables import to_csv, to_latex, to_text

    if options.figure:
        _check_figure(options)
    rows = with_distinct_environments(read_results(*options.files))
    notes: list[str] = []
    if options.place:
        table, notes = _priced(rows, options)
    elif options.against:
        names = {name: name for name in rows["implementation"]}
        table = speedups(rows, look_up("implementation", options.against, names))
        if table.empty:
            raise ValueError(
                f"no other implementation ran the same cases as {options.against} on one machine"
            )
        for detail in rows.loc[rows["status"] == "ok", "detail"].unique():
            if detail:
                logging.getLogger("phe_carbon").warning("In some rows, %s", detail)
    else:
        table = summarize(rows).drop(columns=["bytes", "peak_memory_mb", "min", "max"])
        table = table.rename(columns={name: f"{name}_s" for name in _SECONDS})
    if options.format != "csv":
        constant = [
            n
            for n in ("environment", "study", "variant", "size", "security")
            if table[n].nunique() <= 1
        ]
        table = table.drop(columns=constant).dropna(axis=1, how="all")
    print(
        {"table": to_text, "csv": to_csv, "latex": to_latex}[options.format](table).rstrip("\n"),
        *notes,
        sep="\n",
    )
    if options.figure:
        from phe_carbon.views.export import save_figure
        from phe_carbon.views.timing import timing_chart

        save_figure(timing_chart(rows), options.figure)
    return 0
