"""List countries and cloud regions with their sources."""

from argparse import ArgumentParser, Namespace


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("text", nargs="?", default="", help="part of a name, such as gcp or europe")


def run(options: Namespace) -> int:
    import pandas as pd

    import carbon_model as cm
    from phe_carbon.views.tables import to_text

    places = [
        p for p in cm.all_places() if options.text.lower() in f"{p.code} {p.label} {p.kind}".lower()
    ]
    rows = [
        (
            p.code,
            p.name,
            p.site.grid_g_per_kwh,
            p.site.pue,
            p.basis,
            str(p.year or "not stated"),
            p.source,
        )
        for p in places or [cm.find_place(options.text)]
    ]
    table = pd.DataFrame(rows, columns=["code", "name", "g/kWh", "PUE", "basis", "year", "source"])
    # One list for each basis, since figures of different bases cannot be ranked together.
    print("\n\n".join(to_text(own.sort_values("g/kWh")) for _, own in table.groupby("basis")))
    return 0
