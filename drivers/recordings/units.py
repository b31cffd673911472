"""Units of time and rate, as recordings spell them."""

import re
from fractions import Fraction

from drivers.errors import InputError, suggest
from drivers.recordings.recording import Options
from drivers.units import base_unit

SECONDS = {
    unit: Fraction(1, 1000**power) for power, unit in enumerate(["s", "ms", "us", "ns", "ps"])
}

_PREFIXES = {"milli": "m", "micro": "u", "µ": "u", "μ": "u", "nano": "n", "pico": "p"}
_NUMBER = r"[-+]?(?:\d{1,20}\.?\d{0,30}|\.\d{1,30})(?:[eE][-+]?\d{1,3})?"


def quantity(text: str) -> tuple[Fraction | None, str]:
    """The exact number and the unit, from `0.50uS`, `(2.5MS/s)` or `CH1:0.000001`."""
    match = re.match(rf"(?:\w+:)?\(?({_NUMBER}) ?([^\d\s)]*)(?:\)|\s|$)", text.replace(",", "."))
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


def time_unit(stated: Fraction | None, options: Options) -> Fraction:
    """The unit that the file states, or else the user. Neither is ever guessed."""
    given = None
    if options.time_unit is not None and not (given := seconds_in(options.time_unit)):
        raise InputError(f"{options.time_unit!r} is no unit of time; {suggest('', SECONDS)}")
    options.used.add("time_unit")
    if stated and given and stated != given:
        raise InputError(f"it counts in units of {float(stated):g} s; leave out --time-unit")
    if unit := stated or given:
        return unit
    raise InputError(
        f"it does not state the unit of its times; give --time-unit ({', '.join(SECONDS)})"
    )


def sample_rate(stated: Fraction | None, options: Options) -> Fraction | None:
    """The rate in hertz, as the file states it, or else the user.

    Files round it, so 0.1 % off agrees.
    """
    given = Fraction(str(options.sample_rate)) if options.sample_rate else None
    options.used.add("sample_rate")
    if stated and given and abs(given / stated - 1) > 1e-3:
        raise InputError(f"it was sampled at {float(stated):g} Hz; leave out --sample-rate")
    return stated or given


def sample_interval(stated_rate: Fraction | None, options: Options) -> Fraction:
    """The seconds between samples, for a file that has no times."""
    if rate := sample_rate(stated_rate, options):
        return 1 / rate
    raise InputError("it has no times, and states no sample rate; give --sample-rate, in hertz")
