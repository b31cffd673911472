"""Units of time and rate, as recordings spell them."""

import re
from fractions import Fraction

from drivers.units import base_unit

SECONDS = {
    unit: Fraction(1, 1000**power) for power, unit in enumerate(["s", "ms", "us", "ns", "ps"])
}

_PREFIXES = {"milli": "m", "micro": "u", "µ": "u", "μ": "u", "nano": "n", "pico": "p"}
_NUMBER = r"[-+]?(?:\d{1,20}\.?\d{0,30}|\.\d{1,30})(?:[eE][-+]?\d{1,3})?"


def quantity(text: str) -> tuple[Fraction | None, str]:
    """The exact number and the unit, from `0.50uS`, `(2.5MS/s)` or `CH1:0.000001`."""
    text = re.sub(r"(?<=\d)\s(?=\d{3}\b)", "", text).replace(",", ".")  # 1 000 000 Hz
    match = re.match(rf"(?:\w+:)?\(?({_NUMBER}) ?([^\d\s)]*)(?:\)|\s|$)", text)
    if not match or not (float(match[1]) == 0 or 1e-18 < abs(float(match[1])) < 1e18):
        return None, ""
    return Fraction(match[1]), match[2]


def hertz(text: str) -> Fraction | None:
    """The exact value of a rate such as `24 MHz` or `1GSa/s`, or None if it is not one."""
    number, unit = quantity(text)
    rate = re.fullmatch("([kKMG]?)(Hz|Sa?/s|[sS][pP][sS]|)", unit)
    if not (rate and number and number > 0):
        return None
    return number * base_unit(rate[1].replace("K", "k") + "Hz")[0]


def seconds_in(word: str) -> Fraction | None:
    """The length of a unit such as `ms` or `Seconds`, or None if it is not one."""
    word = re.sub("sec(ond)?s?$", "s", word.strip().lower())
    for prefix, symbol in _PREFIXES.items():
        word = word.replace(prefix, symbol)
    return SECONDS.get(word)


def rounding_of(interval: Fraction) -> Fraction:
    """A unit in the last digit of an interval that looks rounded, as 0.000977 s does. Else 0."""
    last = next((Fraction(1, 10**n) for n in range(19) if 10**n % interval.denominator == 0), 1)
    is_round = last == 1 or (1 / interval).denominator == 1
    return Fraction(0 if is_round or interval / last >= 10**4 else last)
