"""Units of measure: their spellings and prefixes, conversion, and numbers as people write them."""

import math
import re
import unicodedata
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache

from drivers.errors import InputError

OVERLOAD = 9.9e37
"""What a SCPI instrument sends for an overload. Its not-a-number, 9.91e37, lies above."""
SI_UNITS = (
    *("A", "V", "W", "s", "Hz", "Ω", "F", "H", "J", "m", "N", "Pa", "K", "lx"),
    *("m/s", "s/s", "V/s"),
)
"""Only these lose their prefix when read and gain one when shown: "5 min" is no milli-inches."""
RATIO = "1"
"""The unit of a plain ratio, where that must be told from no unit at all."""
PREFIXES = {-15: "f", -12: "p", -9: "n", -6: "µ", -3: "m", 0: "", 3: "k", 6: "M", 9: "G"}

_POWERS = {prefix: power for power, prefix in PREFIXES.items()} | {"u": -6, "T": 12}
_SPELLINGS = {
    "A": "a|amps?|amperes?",
    "V": "v|volts?",
    "W": "w|watts?",
    "s": "secs?|seconds?",
    "Hz": "hz|hertz",
    "Ω": "Ω|ohms?",
    "F": "farads?",
    "H": "henrys?|henries",
    "J": "joules?",
    "m": "meters?|metres?",
    "N": "newtons?",
    "Pa": "pascals?",
    "K": "kelvins?",
    "lx": "lx|lux",
    "°C": "[°o˚]c|deg(rees?)?[ _]?c|celsius",
    "°F": "[°˚]f|deg(rees?)?[ _]?f|fahrenheit",
    "°": "deg|degrees?",
    "%": "pct|per ?cent",
    "min": "mins?|minutes?",
    "h": "hrs?|hours?",
    **{unit: unit for unit in ("ppm", "ppb", "rpm", "dB", "dBm", "Ah", "Wh")},
}
"""Patterns for other names of a unit, in any case."""
_MULTIPLES = {
    "%": (Fraction(1, 100), ""),
    "‰": (Fraction(1, 1000), ""),
    "ppm": (Fraction(1, 10**6), ""),
    "ppb": (Fraction(1, 10**9), ""),
    "s/s": (Fraction(1), ""),
    RATIO: (Fraction(1), ""),
    "min": (Fraction(60), "s"),
    "h": (Fraction(3600), "s"),
    "cm": (Fraction(1, 100), "m"),
    "hPa": (Fraction(100), "Pa"),
}
_ALSO_PREFIXED = ("Ah", "Wh", "VA", "S", "T", "g", "bar", "cd", "lm", "rad", "bps")
"""A reading converts between their prefixes, though a number keeps the one that is written."""

_RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹⁻"
_NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d{1,4})?"
_QUANTITY = re.compile(rf"({_NUMBER})\s*(?![{_RAISED}])([^\s\d.,;=+-]*)")
_MILLI_IN_CAPITALS = ("MA", "MV", "Ms", "MF", "MH")
_QUALIFIED = re.compile(r"(.*[VAW])[_(]?(dc|ac|rms|pp|pk|p|peak)\)?", re.IGNORECASE)
_PREFIX_WORDS = {
    **{"femto": "f", "pico": "p", "nano": "n", "micro": "µ", "milli": "m", "kilo": "k"},
    **{"kil": "k", "mega": "M", "meg": "M", "giga": "G", "mc": "µ"},
    **{"f": "f", "p": "p", "n": "n", "u": "µ", "µ": "µ", "m": "m", "k": "k", "g": "G"},
}
_LOOKALIKES = ("Nm", "pk", "kn", "ph", "f", "g", "G", "N", "P", "F", "U")
"""Units of their own, though they look like a prefix, with or without an SI unit after it."""


def is_number(value: float) -> bool:
    """False for NaN, infinity and an overload. No int is an overload."""
    return abs(value) < OVERLOAD or isinstance(value, int)


@lru_cache(maxsize=512)
def symbol(unit: str) -> str:
    """The usual spelling of a unit: `kΩ` for `kohm`, `°C` for `degC`. An unknown one is kept."""
    unit = _normalised(unit)
    if known := _named(unit):
        return known
    known = "Ω" if _named(unit[1:]) == "Ω" else unit[1:]
    if unit[:1] in _POWERS and known in SI_UNITS:
        return unit[0].replace("u", "µ") + known
    return unit


def _normalised(text: str) -> str:
    """Superscripts are kept, or 10³ would be 103."""
    plain = re.sub(f"[^{_RAISED}]+", lambda part: unicodedata.normalize("NFKC", part[0]), text)
    return plain.replace("\u03bc", "µ").replace("−", "-").strip()


def _named(word: str) -> str:
    names = (unit for unit, names in _SPELLINGS.items() if re.fullmatch(names, word, re.IGNORECASE))
    return next(names, "")


@lru_cache(maxsize=512)
def base_unit(unit: str) -> tuple[Fraction, str]:
    """A unit's size in its unprefixed one: (1/1000, "A") for `mA`, and (1/100, "") for `%`."""
    unit = symbol(unit).replace("²", "2").replace("³", "3")
    if unit in _MULTIPLES:
        return _MULTIPLES[unit]
    if unit[:1] in _POWERS and unit[1:] in (*SI_UNITS, *_ALSO_PREFIXED):
        size, base = base_unit(unit[1:])
        return size * Fraction(10) ** _POWERS[unit[0]], base
    if qualified := _QUALIFIED.fullmatch(unit):
        size, base = base_unit(qualified[1])
        if base in SI_UNITS:
            return size, base + qualified[2].lower()
    above, _, below = unit.partition("/")
    if above and below and "/" not in below:
        (top, above), (bottom, below) = base_unit(above), base_unit(below)
        return top / bottom, "" if above == below else f"{above or 1}/{below}".removesuffix("/")
    return Fraction(1), unit


@lru_cache(maxsize=512)
def factor(unit: str, to: str) -> Fraction | None:
    """What turns a value in `unit` into one in `to`. None if they measure different things."""
    (size, base), (other_size, other_base) = base_unit(unit), base_unit(to)
    shorter, longer = sorted([base, other_base], key=len)
    qualified = _QUALIFIED.fullmatch(longer)  # V is Vrms, and V is Vpp, but Vrms is not Vpp
    alike = shorter in (longer, qualified and qualified[1]) or (shorter, longer) == ("C", "°C")
    return size / other_size if alike else None


def rescale(value: float, by: Fraction | int) -> float:
    """The product in decimal, so that 0.07 is exactly 7 %. An overload stays one."""
    if by == 1 or not is_number(value):
        return value
    return float(Decimal(str(value)) * by.numerator / by.denominator)


def looks_numeric(text: object) -> bool:
    """Whether this is text that begins as a number does."""
    return isinstance(text, str) and bool(re.match(r"\s*[-+−]?[.,]?\d", text))


def parse(text: str) -> tuple[float, str | None]:
    """`5 mA` as (0.005, "A"). The unit is None if none is written, and "" for a percentage.

    Only `SI_UNITS` and `%` are rescaled: `5 mAh` is (5, "mAh"). Raises InputError.
    """
    number, written = split(text)
    if written in _MILLI_IN_CAPITALS:
        raise InputError(f"M means mega in {text!r}; did you mean '{number} m{written[1:]}'?")
    unit = symbol(written)
    if unit == "%":
        return rescale(float(number), Fraction(1, 100)), ""
    if unit[:1] in _POWERS and unit[1:] in SI_UNITS:
        return rescale(float(number), Fraction(10) ** _POWERS[unit[0]]), unit[1:]
    return float(number), unit or None


def misspelling(text: str) -> str:
    """Why `parse` would lose this quantity's prefix, as in `5 ma` or `10k`; "" if it would not."""
    number, written = split(text)
    cramped = _normalised(text) == number + written
    if written == "m" and cramped:
        return (
            f"{text!r} has no clear unit; write '{number} m' for metres, or such as '{number} mA'"
        )
    if written == "K" and cramped and abs(float(number)) < 1000:
        return (
            f"{text!r} has no clear unit; write '{number} K' for kelvins, or such as '{number} kΩ'"
        )
    if not written or written in _LOOKALIKES or parse(text)[1] in SI_UNITS:
        return ""
    stem = qualified[1] if (qualified := _QUALIFIED.fullmatch(written)) else written
    for word, prefix in _PREFIX_WORDS.items():
        if not stem.lower().startswith(word):
            continue
        rest = stem[len(word) :]
        any_case = (unit for unit in SI_UNITS if unit.lower() == rest.lower())
        unit = next(any_case, None) or _named(rest) or ("Ω" if rest in ("R", "r") else "")
        if word == "m" and (unit == "Hz" or (stem[0] == "M" and unit in ("", "Ω"))):
            prefix = "M"
        if unit in SI_UNITS:
            return f"the unit of {text!r} is misspelt; did you mean '{number} {prefix}{unit}'?"
        if not rest:
            return f"{text!r} has a prefix and no unit; write such as '{number} {prefix}Ω'"
    return ""


def with_decimal_point(typed: str) -> str:
    """`3,3 V` as `3.3 V`. 15,875 may be a whole number, so it is left for `split` to refuse."""
    return re.sub(r"^([-+]?\d+),(?!\d{3}\b)(\d+)", r"\1.\2", typed)


def split(text: str) -> tuple[str, str]:
    """The number and the unit, each as written. Raises InputError."""
    if "," in text:
        raise InputError(f"{text!r} has a comma; write a decimal point and no thousands mark")
    match = _QUANTITY.fullmatch(_normalised(text))
    if not match or not is_number(float(match[1])):
        raise InputError(f"cannot read {text!r}; write a number and its unit, such as '1.5 uA'")
    return match[1], match[2]


def spell(value: float, unit: str) -> str | float:
    """What `parse` reads back as this very value: the bare number, if no text would do."""
    percent = f"{value * 100:.15g} %"
    for text in (engineering(value, unit, digits=15), f"{value!r} {unit}", percent):
        with suppress(InputError):
            if parse(text) == (value, symbol(unit)):
                return text
    return value


def engineering(value: float, unit: str, digits: int = 4) -> str:
    """The value as text, such as `14.2 µA`. A whole number with no unit keeps all its digits."""
    if not is_number(value):
        return "no value" if math.isnan(value) else "overload"
    if not unit and value == int(value) and (isinstance(value, int) or abs(value) < 1e15):
        return str(int(value))
    rounded = Decimal(f"{value:.{digits}g}" if digits < 17 else str(value))
    scale, prefixed = scale_for(float(rounded), unit)
    number = rounded.scaleb(-round(math.log10(scale))).normalize() + 0
    text = f"{number:f}" if -5 < number.adjusted() < 15 else f"{float(number):.{digits}g}"
    return f"{text} {prefixed}".rstrip()


def with_uncertainty(
    value: float, uncertainty: float | None, unit: str, step: float = math.inf
) -> str:
    """Text like `14.2 µA ± 0.1 µA`: one prefix, no digit finer than the uncertainty's second.

    The value gets more digits if it needs them to show a difference of `step`.
    """
    if not uncertainty or not is_number(value):
        return engineering(value, unit, digits=7)
    if not 0 < uncertainty < math.inf:
        return f"{engineering(value, unit, digits=6)} ± unknown"
    scale, prefixed = scale_for(max(abs(value), uncertainty), unit)
    places = min(12, 1 - math.floor(math.log10(uncertainty) - round(math.log10(scale))))
    spread = f"{round(uncertainty / scale, places):.{max(places, 0)}f}"
    if not float(spread):  # only rounding is left, as when errors cancel
        return engineering(value, unit, digits=12)
    spread = spread.rstrip("0").rstrip(".") if "." in spread else spread
    decimals = len(spread.partition(".")[2])
    if 0 < step < scale * 10.0 ** -min(places, decimals):
        places = decimals = max(0, math.ceil(-math.log10(step / scale)))
    shown = f"{round(value / scale, min(places, decimals)) + 0.0:.{decimals}f}"
    return " ± ".join(f"{number} {prefixed}".rstrip() for number in (shown, spread))


def scale_for(size: float, unit: str) -> tuple[float, str]:
    """The factor and the prefixed unit in which a value of this size reads best."""
    unit = symbol(unit)
    if unit not in SI_UNITS or not size or not is_number(size):
        return 1.0, unit
    exponent = min(9, max(-15, 3 * math.floor(math.log10(abs(size)) / 3)))
    if unit == "s":
        exponent = min(exponent, 0)
    return 10.0**exponent, PREFIXES[exponent] + unit
