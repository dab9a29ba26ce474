"""A grid's carbon intensity as a person types it."""

import re
from numbers import Real

from carbon_model.reference import simplified

# The dirtiest country is near 1,300, and so is a lignite plant.
MAX_G_PER_KWH = 2000
# Any real grid's figure in kg/kWh is below this.
_COULD_BE_KG_PER_KWH = 1.5

_NUMBER_AND_REST = re.compile(r"([+-]?[.,]?\d(?:[\d.,' ]*\d)?(?:e[+-]?\d+)?)(.*)", re.I | re.S)
_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}(?:[,' ]\d{3})+(?:\.\d+)?")
_UNIT = re.compile(r"g(?:rams?)?(?:of)?(?:co2)?(?:eq?)?(?:per)?kwh")


def typed_intensity(given: object) -> float | None:
    """The g/kWh in 250, '250', '1,200' or '250 gCO2e/kWh', or None if it starts with no number."""
    text = " ".join(str(given).replace("−", "-").split())[:100]
    parts = _NUMBER_AND_REST.fullmatch(text)
    if not parts:
        if isinstance(given, Real) and not isinstance(given, bool):
            raise ValueError(f"a grid intensity must be a finite number of g/kWh, not {text}")
        return None
    number, unit = parts[1], parts[2].strip()
    plain = re.sub("[,' ]", "", number) if _THOUSANDS.fullmatch(number) else number
    try:
        g_per_kwh = float(plain.replace(",", "."))
    except ValueError:
        raise ValueError(f"{number!r} is not a number; write one like 250 or 1200.5") from None
    if unit and not (_UNIT.fullmatch(simplified(unit)) and unit[0] in "gG"):
        raise ValueError(f"{text!r} is not in g/kWh; give a grid intensity like '250 g/kWh'")
    if not 0 <= g_per_kwh <= MAX_G_PER_KWH:
        raise ValueError(
            f"a grid intensity must be between 0 and {MAX_G_PER_KWH:,} g/kWh, not {number}"
        )
    if not unit and 0 < g_per_kwh < _COULD_BE_KG_PER_KWH:
        raise ValueError(
            f"{number} is so low that it may be in kg/kWh; "
            f"write '{1000 * g_per_kwh:g} g/kWh' if it is, and '{g_per_kwh:g} g/kWh' if not"
        )
    return abs(g_per_kwh)  # not -0
