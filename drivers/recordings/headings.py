"""What a column's heading says: that it holds times, that it counts samples, or its unit."""

import re
from fractions import Fraction

from drivers.recordings.units import seconds_in
from drivers.units import base_unit

_INDEX = r"#|(sample[ _]?)?(index|idx|n[or]?\.?|number)|samples?|sequence|points?|count"
_TIME = r"(time(?!r|out|base)|zeit|temps|tiempo|tempo|date|elapsed|x-axis|[tx]\b|[tx]_)"
_STATES_A_FIGURE = r"= ?[-+]?[\d.]+\S*( [^\W\d]+)?$|(^|:) ?[-+]?[\d.]+ ?[^\W\d]+$"


def is_setting(cell: str) -> bool:
    """Whether the cell states a figure, as `timebase=40(ps)` and `500 mV` do.

    Its unit is then that figure's, and says nothing of the column below.
    """
    return bool(re.search(_STATES_A_FIGURE, cell))


def is_index(heading: str) -> bool:
    """Whether the column numbers the samples."""
    return bool(re.fullmatch(_INDEX, heading, re.IGNORECASE))


def is_time(heading: str) -> bool:
    """Whether the column holds times, in a unit that may not be stated."""
    named = re.match(_TIME, heading, re.IGNORECASE) and not is_setting(heading)
    return bool(named or time_unit_in(heading))


def time_unit_in(heading: str) -> Fraction | None:
    """The unit in seconds, from `s`, `(ms)`, `Time [s]`, `time_us`, `in s` or `t/ns`."""
    return seconds_in(_last_word(heading))


def value_unit_in(heading: str) -> tuple[Fraction, str] | None:
    """(1/1000, "V") from `mV` or `CH1 (mV)`. `Channel A` and `v(a)` are not in amps."""
    word = _last_word(heading)
    size, unit = base_unit(re.sub("^milli", "m", re.sub("(?i)volts?$", "V", word)))
    bracketed = re.search(r"(?<!\b[vViI])[(\[]", heading)
    if unit == "V" or (unit == "A" and (word not in ("a", "A") or (bracketed and word == "A"))):
        return size, unit
    return None


def _last_word(heading: str) -> str:
    match = re.search(r"(?:^|[(\[_/: ])([^\W_]+)[)\]]?$", heading)
    return match[1] if match and not is_setting(heading) else ""
