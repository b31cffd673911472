"""What a column's heading says: that it holds times, that it counts samples, or its unit."""

import re
from fractions import Fraction

from drivers.recordings.units import seconds_in
from drivers.units import base_unit

_COUNTED = r"((data ?)?(samples?|points?|pts?)|rows?|sequence)"
_INDEX = rf"{_COUNTED}|({_COUNTED}[ _]?)?(#|index|idx|n[or]?\.?|num(ber)?|count)"
_CHANNEL = r"(ch(an(nel)?)?|c)[ _]?\d+|channel [a-h]"
_BUS = r"D\d+-D?\d+|.*[(\[](hex|dec|bin)[)\]]"
_TIME = r"(time(?!r|out|base)|zeit|temps|tiempo|tempo|date|elapsed|x-axis|[tx]\b|[tx]_)"
_VALUE_UNITS = ("A", "W", "Ω", "N", "Pa")
_STATES_A_FIGURE = r"= ?[-+]?[\d.]+\S*( [^\W\d]+)?$|(^|:) ?[-+]?[\d.]+ ?[^\W\d]+$"


def is_setting(cell: str) -> bool:
    """Whether the cell states a figure, as `timebase=40(ps)` and `500 mV` do.

    Its unit is then that figure's, and says nothing of the column below.
    """
    return bool(re.search(_STATES_A_FIGURE, cell))


def is_index(heading: str) -> bool:
    """Whether the column numbers the samples."""
    return bool(re.fullmatch(_INDEX, heading, re.IGNORECASE))


def is_channel(heading: str) -> bool:
    """Whether the column holds values, even if they rise as times would."""
    return bool(re.fullmatch(_CHANNEL, heading, re.IGNORECASE) or value_unit_in(heading))


def is_bus(heading: str) -> bool:
    """Whether the column holds several logic channels as one number."""
    return bool(re.fullmatch(_BUS, heading, re.IGNORECASE))


def is_time(heading: str) -> bool:
    """Whether the column holds times, in a unit that may not be stated."""
    return is_named_time(heading) or bool(time_unit_in(heading))


def is_named_time(heading: str) -> bool:
    """`Period (s)` is in a unit of time, but is not named as an axis is."""
    return bool(re.match(_TIME, heading.lstrip("#% "), re.IGNORECASE)) and not is_setting(heading)


def time_unit_in(heading: str) -> Fraction | None:
    """The unit in seconds, from `s`, `(ms)`, `Time [s]`, `time_us`, `in s` or `t/ns`."""
    size, unit = _unit_in(heading)
    rarer = size if unit == "s" and is_named_time(heading) else None  # `CH1 min` is no minutes
    return seconds_in(_last_word(heading)) or rarer


def is_frequency(heading: str) -> bool:
    """Whether the column is in hertz, which a title such as `Sampled at 1 kHz` does not say."""
    return _unit_in(heading)[1] == "Hz" and not re.search(r"\d \w+\)?$", heading)


def value_unit_in(heading: str) -> tuple[Fraction, str] | None:
    """(1/1000, "V") from `mV` or `CH1 (mV)`. `Channel A` and `v(a)` are not in amps."""
    if node := re.fullmatch(r"([vViI])\((?![mµuk]?[VA]\)).*\)", heading):
        return Fraction(1), "V" if node[1] in "vV" else "A"  # as SPICE names them
    size, unit = _unit_in(heading)
    set_apart = re.search(r"([(\[]| in )\w+[)\]]?$", heading)
    if unit == "V" or (unit == "A" and _last_word(heading) not in ("a", "A")):
        return size, unit
    return (size, unit) if set_apart and unit in _VALUE_UNITS else None


def _unit_in(heading: str) -> tuple[Fraction, str]:
    return base_unit(re.sub("^milli", "m", re.sub("(?i)volts?$", "V", _last_word(heading))))


def _last_word(heading: str) -> str:
    match = re.search(r"(?:^CH\d+(?=m?V$)|^|[(\[_/: ])([^\W_]+)[)\]]?$", heading)
    return match[1] if match and not is_setting(heading) else ""
