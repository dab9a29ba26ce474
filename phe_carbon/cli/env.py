"""Create the separate Python environments that some studies need."""

from argparse import ArgumentParser, Namespace

from phe_carbon.bench.environments import ENVIRONMENTS, create, folder, is_ready


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "names",
        nargs="*",
        metavar="NAME",
        help=f"any of {', '.join(ENVIRONMENTS)}. Without a name, it shows which are ready",
    )


def run(options: Namespace) -> int:
    for name in options.names:
        create(name)
    for name in options.names or ENVIRONMENTS:
        print(f"{name:16}", f"ready in {folder(name)}" if is_ready(name) else "not created")
    return 0
