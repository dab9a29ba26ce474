"""List countries, states and cloud regions, with the carbon in their electricity."""

from argparse import ArgumentParser, Namespace


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "text",
        nargs="?",
        default="",
        help="list only the places that match: part of a name, such as europe, or a kind, "
        "such as state or aws",
    )


def run(options: Namespace) -> int:
    import pandas as pd

    from carbon_model.places import BASES, places_matching
    from phe_carbon.views.tables import to_text

    places = sorted(places_matching(options.text), key=lambda place: place.site.grid_g_per_kwh)
    lists = []
    for basis, meaning in BASES.items():
        rows = [
            (p.code, p.name, p.site.grid_g_per_kwh, f"{p.site.pue:g}", str(p.year or "–"), p.source)
            for p in places
            if p.basis == basis
        ]
        if rows:
            table = pd.DataFrame(rows, columns=["code", "name", "g/kWh", "PUE", "year", "source"])
            lists.append(f"Basis {basis}: {meaning}.\n{to_text(table)}")
    if len(lists) > 1:
        lists.append(
            "A basis is what a figure counts. Each has its own list, since figures of different "
            "bases cannot be ranked together."
        )
    print("\n\n".join(lists))
    return 0
