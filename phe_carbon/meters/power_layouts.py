"""The headings and units by which a log shows that a column is a power or counts energy."""

import re

from carbon_model.reading.columns import choose, find_companions, find_time_columns, named_columns
from carbon_model.reading.units import Quantity, Unit

_PREFIXES = {"": 1, "k": 1e3, "kilo": 1e3, "m": 1e-3, "milli": 1e-3}
_PREFIXES |= dict.fromkeys(("u", "μ", "micro"), 1e-6)


def _unit_of(found: re.Match[str]) -> Unit:
    is_energy = found["joule"] or found["hour"] or found["second"]
    size = _PREFIXES[found["prefix"]] * (3600 if found["hour"] else 1)
    return Unit(size, "J" if is_energy else "W")


POWER_OR_ENERGY = Quantity(
    re.compile(
        rf"(?:(?<![a-z])|(?<=power)|(?<=energy))(?P<prefix>{'|'.join(_PREFIXES)})(?:(?P<joule>j|joules?)"
        r"|(?:watts?|w)(?:[ ·*.-]?(?:(?P<hour>h|hrs?|hours?)|(?P<second>s|seconds?)))??)"
        r"(?![a-z]|[ ·*.-](?:h|hrs?|hours?|s|seconds?)\b)"
    ),
    _unit_of,
    r"[%°]|(^| )/|\b([mk]?(v|a|ah|va|var)|volts?|amps?|"
    r"[gt]wh?|mega\w*|wmin|minutes?|dbm?|hp|btu|per|[mg]hz)\b",
    "W, kW or mW, or for a counter J, µJ, Wh or kWh",
)
# For each result, patterns for a heading without its unit. The first that matches is taken.
_SENSORS = {
    "package_w": (
        r"(cpu )?package( power)?|cpu-gesamtleistungsaufnahme|cpu ?封装功率",  # HWiNFO
        r"processor power \d+",  # Intel Power Gadget
        r"(package|cpu) energy",  # EnergiBridge on Intel and AMD
    ),
    "system_w": (r"total system power|system( power)?",),
    "gpu_w": (
        r"power\.draw",  # nvidia-smi
        r"power\.draw\.average",
        r"power\.draw\.instant",
        r"gpu\d+ power|gpu",  # EnergiBridge
    ),
}
# These say less, so they count only in a file that has none of the above.
_PLAIN = {
    "system_w": r"((active|real|true|wall|ac|total) ?)?(power|leistung|wattage|p|)",
    "package_w": r"cpu power",
    "gpu_w": r"gpu power",
}
_WATTS_BY_CUSTOM = re.compile(
    r"(?!.*(apparent|reactive|cumulative|energy|^gpu\d))"
    r"(.*(power|wattage)( \d+)?|leistung|p|(cpu )?package|system|power\.draw.*)"
)
_LABELS = (
    r"(entity|sensor|device|meter|plug|host|node|machine|outlet|channel|socket|domain|gpu)"
    r"( ?(id|name))?|friendly name|metric|measurement|field"
)
_GPU_LABELS = ("index", "uuid", "gpu uuid", "pci.bus id", "gpu bus id", "serial", "name")
_NARROW_COLUMNS = 8  # a file with one row for each sensor has few columns


def customary_unit(name: str) -> str | None:
    """Watts for a heading, or a Home Assistant entity, that says it is a power."""
    return "W" if _WATTS_BY_CUSTOM.fullmatch(name) else None


def _matching(header: list[str], names: list[str], pattern: str, taken: list[int]) -> list[int]:
    """Those that need no unit, or have one that fits: of energy only if they are called so."""

    def fits(at: int) -> bool:
        bases = {unit.base for unit in POWER_OR_ENERGY.units_in(header[at])}
        if not bases:
            return bool(customary_unit(names[at]))
        return ("J" if "energy" in names[at] else "W") in bases

    found = (at for at, name in enumerate(names) if re.fullmatch(pattern, name))
    return [at for at in found if at not in taken and fits(at)]


def find_power_columns(
    header: list[str], time_column: str | None, named: dict[str, str | None]
) -> dict[str, int] | None:
    """Sensors are named `result:position`, since several may add up to one result."""
    names = [POWER_OR_ENERGY.name_in(cell) for cell in header]
    found = {result: named_columns(header, name) for result, name in named.items() if name}
    if not all(found.values()):
        return None
    taken = [at for positions in found.values() for at in positions]
    for result, patterns in _SENSORS.items():
        matches = (_matching(header, names, pattern, taken) for pattern in patterns)
        found.setdefault(result, next(filter(None, matches), []))
    if not any(found.values()):
        found = {result: _matching(header, names, name, []) for result, name in _PLAIN.items()}
        if {"entity id", "state"} <= set(header):  # Home Assistant
            found = {"system_w": [header.index("state")]}
    sensors = {f"{result}:{at}": at for result, positions in found.items() for at in positions}
    if not sensors or not (times := find_time_columns(header, time_column, set(sensors.values()))):
        return None
    for result, positions in found.items():
        # Sockets and GPUs add up. One sensor in two units does not, nor do two whole systems.
        kinds = {re.sub(r"\d+", "", header[at]): at for at in positions}
        if positions:
            rivals = positions if result == "system_w" else list(kinds.values())
            choose(header, rivals, result.replace("_w", "_column"))
    times = {name: at for name, at in times.items() if not name.startswith("end")}
    others = find_companions(header, min(sensors.values()), _LABELS)
    if any(names[at].startswith("power.draw") for at in sensors.values()):
        others |= {f"gpu:{at}": at for at, cell in enumerate(header) if cell in _GPU_LABELS}
    elif len(header) <= _NARROW_COLUMNS:
        others |= {f"other:{at}": at for at in range(len(header)) if at not in others.values()}
    if "joules" in header:  # the TC66C's own counter
        others["joules"] = header.index("joules")
    used = times | sensors
    return used | {name: at for name, at in others.items() if at not in used.values()}
