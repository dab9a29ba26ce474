from argparse import Namespace

from phe_carbon.bench.environments import ENVIRONMENTS, create, folder, is_ready


def run(options: Namespace) -> int:
    for name in options.names:
        create(name)
    for name in options.names or ENVIRONMENTS:
        print(f"{name:16}", f"ready in {folder(name)}" if is_ready(name) else "not created")
    return 0
