import json
from argparse import Namespace
from typing import Any

import pandas as pd

from phe_carbon.advisor.estimating import estimate
from phe_carbon.advisor.workload import Workload
from phe_carbon.results.reading import read_results
from phe_carbon.views.tables import number, to_text
from phe_carbon.views.theme import display_name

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


def run(options: Namespace) -> int:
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
