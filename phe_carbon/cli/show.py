"""Summarise results files as a table or a figure."""

import logging
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

_SECONDS = ("mean", "median", "std", "ci_low", "ci_high", "at_least")
_CLOCKS = {"cpu": ("cpu_seconds", "CPU time"), "wall": ("seconds", "wall time")}


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE.csv", help="results files")
    question = parser.add_mutually_exclusive_group()
    question.add_argument("--place", help="price them at a country, a cloud region, or g/kWh")
    question.add_argument(
        "--against",
        metavar="IMPLEMENTATION",
        help="give the others' time as a multiple of this one's",
    )
    parser.add_argument(
        "--clock",
        choices=_CLOCKS,
        default="cpu",
        help="CPU time, which carbon follows (the default), or wall time",
    )
    question.add_argument(
        "--methods", action="store_true", help="print only a methods paragraph, for a paper"
    )
    parser.add_argument(
        "--format", choices=("table", "csv", "latex"), default="table", help="table by default"
    )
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
    notes = [f"Place: {place}"]
    for column, name in {"pue": "PUE", "model": "Model", "priced_from": "Priced from"}.items():
        if table[column].nunique() == 1:
            notes.append(f"{name}: {table.pop(column).iloc[0]}")
    return table.drop(columns=["status"] if (table["status"] == "ok").all() else []), notes


def _printable(text: str) -> str:
    """A file's labels must not steer the terminal."""
    return "".join(filter(str.isprintable, text))


def _compared(rows: Any, against: str, column: str) -> Any:
    from carbon_model.reference import look_up
    from phe_carbon.results.comparisons import speedups

    names = {name: name for name in rows["implementation"]}
    table = speedups(rows, look_up("implementation", against, names), column)
    if table.empty:
        raise ValueError(f"no other implementation ran the same cases as {against} on one machine")
    return table


def run(options: Namespace) -> int:
    from phe_carbon.results.provenance import methods, source_line
    from phe_carbon.results.reading import read_results
    from phe_carbon.results.sources import with_distinct_environments
    from phe_carbon.results.statistics import summarize
    from phe_carbon.views.tables import to_csv, to_latex, to_text

    if options.place and options.clock != "cpu":
        raise ValueError("carbon is priced from CPU time; leave out --clock wall, or --place")
    if options.methods and (options.figure or (options.format, options.clock) != ("table", "cpu")):
        raise ValueError("--methods prints only its paragraph; leave out the other options")
    if options.figure:
        _check_figure(options)
    as_read = read_results(*options.files)
    if options.methods:
        print(_printable(methods(as_read)))
        return 0
    rows, source = with_distinct_environments(as_read), source_line(as_read)
    column, clock = _CLOCKS[options.clock]
    notes: list[str] = []
    if options.place:
        table, notes = _priced(rows, options)
        caption = f"Modelled g CO2e of one repetition, from its mean {clock}, with a 95% interval."
    elif options.against:
        table = _compared(rows, options.against, column)
        caption = f"Mean {clock} as a multiple of {options.against}'s, with a 95% interval."
    else:
        table = summarize(rows, column).drop(columns=["bytes", "peak_memory_mb", "min", "max"])
        table = table.rename(columns={name: f"{name}_s" for name in _SECONDS})
        caption = f"Seconds of {clock} for one operation, with a 95% interval of the mean."
    if options.clock == "cpu":
        for detail in filter(None, rows.loc[rows["status"] == "ok", "detail"].unique()):
            logging.getLogger("phe_carbon").warning("In some rows, %s", detail)

    labels = ("environment", "study", "variant", "size", "security")
    constant = [name for name in labels if table[name].nunique() <= 1]
    brief = table.drop(columns=constant).dropna(axis=1, how="all")
    if options.format == "csv":
        print(to_csv(table.assign(clock=options.clock)), end="")
    elif options.format == "latex":
        print(to_latex(brief, caption, source), end="")
    else:
        print(to_text(brief), "", *map(_printable, [caption, *notes, source]), sep="\n")
    if options.figure:
        from phe_carbon.views.export import save_figure
        from phe_carbon.views.timing import timing_chart

        title = f"{clock[0].upper()}{clock[1:]} for one operation (measured)"
        save_figure(timing_chart(rows.assign(seconds=rows[column]), title), options.figure, source)
    return 0
