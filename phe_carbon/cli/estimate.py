"""The energy and carbon of a workload at a place."""

import json
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

_JOB = ("keys", "encryptions", "operations", "decryptions", "value_bits", "batched", "approximate")
_SETTINGS = (
    "security",
    "model",
    "pue",
    "renewable_share",
    "watts",
    "microarchitecture",
    "accelerator",
)


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("--scheme", default="paillier")
    parser.add_argument("--security", type=int, default=128)
    parser.add_argument(
        "--place",
        default="World",
        help="a country, a cloud region such as gcp:europe-west9, or DC1 to DC10",
    )
    parser.add_argument("--keys", type=float, default=1)
    for name in ("encryptions", "operations", "decryptions"):
        parser.add_argument(f"--{name}", type=float, default=0)
    parser.add_argument(
        "--value-bits", type=int, default=18, help="of one value, in its smallest unit"
    )
    parser.add_argument(
        "--batched", action="store_true", help="one party encrypts the values together"
    )
    parser.add_argument("--approximate", action="store_true", help="allow CKKS")
    parser.add_argument("--model", choices=("sci", "paper"), help="sci for real places by default")
    parser.add_argument("--watts", type=float, help="replace the model's power")
    parser.add_argument("--pue", type=float)
    parser.add_argument("--renewable-share", type=float, help="covered by contracts, from 0 to 1")
    parser.add_argument("--microarchitecture")
    parser.add_argument("--accelerator", help="an idle T4, L4 or A100")
    parser.add_argument(
        "--results",
        nargs="+",
        action="extend",
        type=Path,
        metavar="FILE.csv",
        help="your own timings",
    )
    parser.add_argument("--json", action="store_true")


def run(options: Namespace) -> int:
    from phe_carbon.advisor.estimating import estimate
    from phe_carbon.advisor.workload import Workload
    from phe_carbon.results.reading import read_results

    answer = estimate(
        options.scheme,
        Workload(**{name: getattr(options, name) for name in _JOB}),
        options.place,
        results=read_results(*options.results) if options.results else None,
        **{name: getattr(options, name) for name in _SETTINGS},
    )
    print(json.dumps(answer, indent=2) if options.json else _described(answer))
    return 0


def _described(answer: dict[str, Any]) -> str:
    import pandas as pd

    from phe_carbon.views.tables import number, to_text
    from phe_carbon.views.theme import display_name

    place, (low, high) = answer["place"], answer["interval_95_g"]
    facts = {
        "Scheme": f"{display_name(answer['scheme'])}, {answer['security']}-bit security",
        "Priced as": "many values in each ciphertext"
        if answer["packed"]
        else "one ciphertext for each value",
        "Place": f"{place['name']}: {place['grid_g_per_kwh']:g} g/kWh, PUE {place['pue']:g}",
        "Grid source": f"{place['source']}; {place['basis']}; {place['year'] or 'year not stated'}",
        "Model": f"{answer['model']} at {answer['watts']:.3g} W; {answer['kind']}",
        "Timed on": answer["machine"],
        "CPU time": f"{number(answer['cpu_seconds'])} s",
        "Energy": f"{number(answer['energy_wh'])} Wh",
        "Carbon": f"{number(answer['grams'])} g CO2e (95%: {number(low)} to {number(high)})",
        **{
            f"  {name.replace('_', ' ')}": f"{number(g)} g"
            for name, g in answer["lines_g"].items()
            if g
        },
    }
    if answer["warning"]:
        safe = ", ".join(map(display_name, answer["safe_choices"])) or "none among those timed"
        facts["NOT SAFE"] = f"{answer['warning']}. Safe choices: {safe}"
    width = max(map(len, facts))
    parts = ["\n".join(f"{name:{width}}  {text}" for name, text in facts.items())]
    for name in ("cheaper_safe_choices", "cleaner_places"):
        heading = name.replace("_", " ").capitalize()
        if answer[name]:
            parts.append(f"{heading}:\n{to_text(pd.DataFrame(answer[name]))}")
        elif name == "cheaper_safe_choices":
            parts.append(f"{heading}: none" + " among those timed" * bool(answer["not_compared"]))
    if missing := answer["not_compared"]:
        lines = (f"  {display_name(name)}: {reason}" for name, reason in missing.items())
        parts.append("\n".join(["Not compared, and perhaps cheaper:", *lines]))
    return "\n\n".join(parts)
