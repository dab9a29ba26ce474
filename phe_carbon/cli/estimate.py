"""The energy and carbon of a workload at a place."""

import json
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

_COUNTS = {
    "encryptions": "values encrypted, by all senders together",
    "operations": "additions of two encrypted values; on some schemes, products or exclusive ors",
    "decryptions": "results decrypted",
    "senders": "processes that each load the public key and encrypt their share of the values",
    "transfers": "trips of each ciphertext over the internet",
    "stored_days": "how long each ciphertext is kept",
}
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
    parser.add_argument(
        "--scheme", default="paillier", help="such as ec-elgamal or bfv (default: paillier)"
    )
    parser.add_argument("--security", type=int, default=128, help="in bits (default: 128)")
    parser.add_argument(
        "--place",
        default="World",
        help="a country, a cloud region such as gcp:europe-west9, DC1 to DC10, or g/kWh",
    )
    parser.add_argument(
        "--keys", type=float, default=1, help="keys generated; 0 if one exists (default: 1)"
    )
    parser.add_argument(
        "--value-bits",
        type=int,
        default=18,
        help="of one value, in its smallest unit (default: 18)",
    )
    for name, meaning in _COUNTS.items():
        parser.add_argument(f"--{name.replace('_', '-')}", type=float, default=0, help=meaning)
    parser.add_argument(
        "--batched", action="store_true", help="whoever encrypts may pack many values together"
    )
    parser.add_argument("--approximate", action="store_true", help="allow CKKS")
    parser.add_argument(
        "--verified", action="store_true", help="senders prove that their values are in range"
    )
    parser.add_argument(
        "--trustees", type=int, default=0, help="who share the key; a majority of them decrypt"
    )
    parser.add_argument("--model", choices=("sci", "paper"), help="sci by default")
    power = parser.add_mutually_exclusive_group()
    power.add_argument("--watts", type=float, help="replace the model's power")
    power.add_argument(
        "--calibration", type=Path, metavar="FILE.csv", help="take it from `phe-carbon calibrate`"
    )
    parser.add_argument(
        "--pue",
        type=float,
        help="the site's whole energy over its computers' energy (default: the place's)",
    )
    parser.add_argument("--renewable-share", type=float, help="covered by contracts, from 0 to 1")
    parser.add_argument(
        "--microarchitecture", help="price CPU time at this processor's watts, such as Ice Lake"
    )
    parser.add_argument("--accelerator", help="an idle T4, L4 or A100")
    timings = parser.add_mutually_exclusive_group()
    timings.add_argument("--machine", metavar="NAME", help="a contributed machine's timings")
    timings.add_argument(
        "--results",
        nargs="+",
        action="extend",
        type=Path,
        metavar="FILE.csv",
        help="your own timings",
    )
    parser.add_argument(
        "--check", action="store_true", help="run the job here, scaled down if long, and compare"
    )
    parser.add_argument("--json", action="store_true", help="print the answer as data")


def run(options: Namespace) -> int:
    from phe_carbon.advisor.estimating import estimate
    from phe_carbon.advisor.workload import Workload
    from phe_carbon.results.contributed import contributed_files, contributed_run
    from phe_carbon.results.reading import read_results

    job = Workload(**{name: getattr(options, name) for name in vars(Workload()).keys() - {"need"}})
    settings = {name: getattr(options, name) for name in _SETTINGS}
    results = read_results(*options.results) if options.results else None
    if options.machine:
        if options.check:
            raise ValueError("--check runs the job on this machine, so leave --machine out")
        results = contributed_run(options.machine)
    if options.calibration:
        from phe_carbon.meters.calibration import calibrated_watts
        from phe_carbon.results.sources import machines, one_machine

        calibration = one_machine(read_results(options.calibration))
        settings["watts"] = calibrated_watts(calibration)
    answer = estimate(options.scheme, job, options.place, results=results, **settings)
    if results is None and (names := ", ".join(contributed_files())):
        answer["notes"].append(f"--machine prices this job on another machine: {names}.")
    if options.calibration:
        note = f"The watts were measured by your calibration, on {machines(calibration)[0]}."
        if answer["timings_measured_on"][0] not in set(calibration["cpu"]):
            note += " The timings are another processor's; add --results of the calibrated one."
        answer["notes"].append(note)
    if options.check:
        from phe_carbon.studies.estimates.checking import check

        job = Workload(**answer["workload"])
        answer["check"] = check(answer["priced_as"], job, options.security, results)
    print(json.dumps(answer, indent=2) if options.json else _described(answer))
    return 0


def _aligned(facts: dict[str, str]) -> str:
    width = max(map(len, facts))
    return "\n".join(f"{name:{width}}  {text}" for name, text in facts.items())


def _parts(amounts: dict[str, float], unit: str) -> dict[str, str]:
    from phe_carbon.views.tables import number

    return {
        f"  {name.replace('_', ' ')}": f"{number(n)} {unit}" for name, n in amounts.items() if n
    }


def _within(value: float, unit: str, low: float, high: float) -> str:
    from phe_carbon.views.tables import number

    return f"{number(value)} {unit} (95%: {number(low)} to {number(high)})"


def _described_check(check: dict[str, Any]) -> str:
    from phe_carbon.advisor.workload import COUNTS
    from phe_carbon.views.tables import number

    job, runs = check["workload"], check["runs"]
    counts = ", ".join(f"{name} {job[name]:,.0f}" for name in (*COUNTS, "senders") if job[name])
    interval = check["low_seconds"], check["high_seconds"]
    facts = {
        "Check": f"the job {'scaled down to' if check['scaled_down'] else 'with'} {counts}",
        "Run on": check["machine"]
        + "; its steps were timed just now, for this check alone" * check["timed_on_the_spot"],
        "Predicted": _within(check["predicted_seconds"], "s", *interval),
        "Measured": f"{number(check['measured_seconds'])} s"
        + f", the mean of {runs} runs" * (runs > 1),
        "Error": f"{check['error_percent']:+.0f}%, "
        f"{'inside' if check['within_interval'] else 'outside'} the interval",
    }
    return _aligned(facts)


def _described(answer: dict[str, Any]) -> str:
    import pandas as pd

    from phe_carbon.views.tables import number, to_text
    from phe_carbon.views.theme import display_name

    place = answer["place"]
    sizes = {"ciphertexts": "ciphertext_bytes", "keys": "key_bytes", "sent in all": "network_bytes"}
    grid = f"{place['grid_g_per_kwh']:g} g/kWh"
    facts = {
        "Scheme": f"{display_name(answer['scheme'])}, {answer['security']}-bit security",
        "Priced as": "many values in each ciphertext"
        if answer["packed"]
        else "one ciphertext for each value",
        "Place": ", ".join(dict.fromkeys([place["label"], grid, f"PUE {place['pue']:g}"])),
        "Grid source": f"{place['source']}; {place['basis']}; {place['year'] or 'year not stated'}",
        "Model": f"{answer['model_description']}; {answer['kind']}",
        "Timings": answer["source"],
        "Vector engine": answer["engine"] or "not used",
        "CPU time": _within(answer["cpu_seconds"], "s", *answer["interval_95_seconds"]),
        **_parts(answer["steps_seconds"], "s"),
        "Size": f"{number(answer['bytes'] / 1e6)} MB",
        **_parts({name: answer[field] / 1e6 for name, field in sizes.items()}, "MB"),
        "Energy": f"{number(answer['energy_wh'])} Wh",
        "Carbon": _within(answer["grams"], "g CO2e", *answer["interval_95_g"])
        + f"; the largest part is {answer['largest_line']}",
        **_parts(answer["lines_g"], "g"),
    }
    if answer["warning"]:
        safe = ", ".join(map(display_name, answer["safe_choices"])) or "none among those timed"
        facts["NOT SAFE"] = f"{answer['warning']}. Safe choices: {safe}"
    parts = [_aligned(facts), *answer["notes"]]
    for name in ("cheaper_safe_choices", "cleaner_places"):
        heading = name.replace("_", " ").capitalize()
        if answer[name]:
            parts.append(f"{heading}:\n{to_text(pd.DataFrame(answer[name]))}")
        elif name == "cheaper_safe_choices":
            parts.append(f"{heading}: none" + " among those timed" * bool(answer["not_compared"]))
    if missing := answer["not_compared"]:
        lines = (f"  {display_name(name)}: {reason}" for name, reason in missing.items())
        parts.append("\n".join(["Not compared, and perhaps cheaper:", *lines]))
    if "check" in answer:
        parts.append(_described_check(answer["check"]))
    return "\n\n".join(parts)
