"""Numbers with units, as people write and read them."""

import math
import re
import unicodedata
from contextlib import suppress

from quantiphy import Quantity

from reports.errors import ReportError
from reports.verdicts import is_number

# Only these take a prefix, so "5 min" is not five milli-inches.
SI_UNITS = (
    *("A", "V", "W", "s", "Hz", "Ω", "Ohm", "ohm", "F", "H", "J", "m", "N", "Pa", "K", "lx"),
    *("m/s", "s/s", "V/s"),
)
PREFIXES = {-15: "f", -12: "p", -9: "n", -6: "µ", -3: "m", 0: "", 3: "k", 6: "M", 9: "G"}

_QUANTITY = re.compile(r"([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)\s*([^\s\d.,;=+-]*)")
_PREFIXED = re.compile(f"[fpnuμmkMG](?:{'|'.join(SI_UNITS)})")
_MILLI_IN_CAPITALS = ("MA", "MV", "Ms")


def looks_numeric(text: str) -> bool:
    return bool(re.match(r"\s*[-+−]?[.,]?\d", text))


def parse(text: str) -> tuple[float, str | None]:
    """`5 mA` as (0.005, "A"). The unit is None if none is written, and "" for a percentage."""
    number, unit = _split(text)
    if unit == "%":
        return float(f"{float(number) / 100:.15g}"), ""
    if unit in _MILLI_IN_CAPITALS:
        raise ReportError(f"M means mega in {text!r}; did you mean '{number} m{unit[1:]}'?")
    if _PREFIXED.fullmatch(unit):
        quantity = Quantity(f"{float(number):.30f} {unit}")
        return float(f"{quantity.real:.15g}"), quantity.units
    return float(number), unit or None


def _split(text: str) -> tuple[str, str]:
    if "," in text:
        raise ReportError(f"{text!r} has a comma; write a decimal point and no thousands mark")
    match = _QUANTITY.fullmatch(unicodedata.normalize("NFKC", text).replace("−", "-").strip())
    if not match or not is_number(float(match[1])):
        raise ReportError(f"cannot read {text!r}; write a number and its unit, such as '1.5 uA'")
    return match[1], match[2]


def spell(value: float, unit: str) -> str | float:
    """What `parse` reads back as this very value: the bare number, if no text would do."""
    percent = f"{value * 100:.15g} %"
    for text in (engineering(value, unit, digits=15), f"{value!r} {unit}", percent):
        with suppress(ReportError):
            if parse(text) == (value, unit):
                return text
    return value


def engineering(value: float, unit: str, digits: int = 6) -> str:
    """Such as `14.2 µA`."""
    if not is_number(value):
        return "no value" if math.isnan(value) else "overload"
    if not unit and value == int(value) and abs(value) < 1e15:
        return str(int(value))
    scale, symbol = scale_for(float(f"{value:.{digits}g}"), unit)
    return f"{float(f'{value / scale:.{digits}g}') + 0.0:.15g} {symbol}".rstrip()


def with_uncertainty(value: float, uncertainty: float | None, unit: str) -> str:
    """Such as `14.2 µA ± 0.1 µA`: one prefix, and no digit finer than the uncertainty's second."""
    if not uncertainty or not is_number(value):
        return engineering(value, unit, digits=7)
    if not 0 < uncertainty < math.inf:
        return f"{engineering(value, unit)} ± unknown"
    scale, symbol = scale_for(max(abs(value), uncertainty), unit)
    places = min(12, 1 - math.floor(math.log10(uncertainty / scale)))
    spread = f"{round(uncertainty / scale, places):.{max(places, 0)}f}"
    spread = spread.rstrip("0").rstrip(".") if "." in spread else spread
    decimals = len(spread.partition(".")[2])
    shown = f"{round(value / scale, min(places, decimals)) + 0.0:.{decimals}f}"
    return " ± ".join(f"{number} {symbol}".rstrip() for number in (shown, spread))


def scale_for(size: float, unit: str) -> tuple[float, str]:
    """The factor and the prefixed unit in which a value of this size reads best."""
    if unit not in SI_UNITS or not size or not is_number(size):
        return 1.0, unit
    exponent = min(9, max(-15, 3 * math.floor(math.log10(abs(size)) / 3)))
    if unit == "s":
        exponent = min(exponent, 0)
    return 10.0**exponent, PREFIXES[exponent] + unit
