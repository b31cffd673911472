"""The conditions under which a value was measured, such as `face=5;vcc=3.3`."""

import math
import re
from collections.abc import Collection, Iterable, Mapping
from decimal import Decimal
from enum import Enum
from functools import lru_cache
from numbers import Integral, Real
from typing import Any
from urllib.parse import unquote

from drivers import units
from drivers.errors import InputError

Conditions = Mapping[str, object]

MAX_EXACT = 10**12
"""Below this, a whole number survives the twelve digits to which conditions are compared."""

_ESCAPES = str.maketrans({mark: f"%{ord(mark):02X}" for mark in "%;=\r\n"})
_WHOLE = re.compile(r"0|-?[1-9][0-9]{0,299}")
_DECIMAL = re.compile(r"(?=.{,24}$)-?(0|[1-9][0-9]*)(\.0|\.[0-9]*[1-9])?(e[-+][0-9]{1,2})?")
_TRUTH = {"true": 1, "false": 0}


def as_number(value: Any) -> int | float | None:
    """A real number of any type as Python's own, or None. Whole numbers stay exact."""
    if getattr(value, "ndim", None) == 0:  # NumPy's; its text keeps a float32's 3.3 as 3.3
        value = float(str(value)) if value.dtype.kind == "f" else value.item()
    if isinstance(value, Integral):
        return int(value)
    if not isinstance(value, Real | Decimal):
        return None
    number: Any = value
    wide = not isinstance(value, float) and MAX_EXACT <= abs(float(value)) < math.inf
    return int(number) if wide and number == int(number) else float(number)


def is_condition(value: object) -> bool:
    """Whether a test's parameter is text, a number or an enum's member, and not some object."""
    return isinstance(value, str | Enum) or as_number(value) is not None


def plain(value: object) -> int | float | str:
    """A condition as an int, a float or text."""
    if isinstance(value, Enum) and isinstance(value, str):
        return str(value.value)
    number = as_number(value)
    return str(value) if number is None else number


def encode(conditions: Conditions) -> str:
    """The text of the `conditions` column. One set of conditions has one spelling."""
    return ";".join([_pair(key, conditions[key]) for key in sorted(conditions)])


@lru_cache(maxsize=1024, typed=True)
def _pair(key: str, value: object) -> str:
    return f"{_escaped(key)}={_spelled(value)}"


def decode(text: str) -> dict[str, str]:
    """The reverse of `encode`, with every value as text."""
    pairs = (part.partition("=") for part in text.split(";") if part)
    return {unquote(key): unquote(value) for key, _, value in pairs}


def decode_typed(text: str, texts: Collection[str] = ()) -> dict[str, object]:
    """The reverse of `encode`. The conditions named in `texts` stay text, however they look."""
    return {key: each if key in texts else _typed(each) for key, each in decode(text).items()}


def without_numbers(cells: Iterable[str], kept: Iterable[str]) -> list[str]:
    """Cells such as `n=5;vcc=2` as `n;vcc=2`, where `kept` names the conditions that stay whole."""
    others = "".join(f"(?<!{re.escape(_escaped(name))}=)" for name in kept)
    number = re.compile(rf"={others}[-+.\de]+(?![^;])")
    return [number.sub("", cell) for cell in cells]


@lru_cache(maxsize=1024)
def _typed(text: str) -> object:
    number = int(text) if _WHOLE.fullmatch(text) else comparable(text)
    return number if _spelled(number) == text else text


def looks_like_a_number(value: object) -> bool:
    """Whether this is text that the `conditions` column cannot tell from a number."""
    return isinstance(value, str) and not isinstance(_typed(value), str)


def comparable(value: object) -> float | str:
    """A condition in a form that makes 2, 2.0, "2.0" and 1.9999999999999998 one point.

    Text that would not survive as a number, such as "1.10" or "007", stays text. The result is a
    float, or an int where a float would lose digits.
    """
    number = plain(value)
    if isinstance(number, str):
        if not (_WHOLE.fullmatch(number) or _DECIMAL.fullmatch(number)):
            return number
        number = int(number) if _WHOLE.fullmatch(number) else float(number)
    if isinstance(number, int) and abs(number) >= MAX_EXACT:
        return number
    return float(f"{number:.12g}") if math.isfinite(number) else str(number)


@lru_cache(maxsize=1024)
def numeric(point: float | str) -> float | str:
    """The number that a limits file means by `3.30`, `3300 mV` or `true`. Other text is kept."""
    if not isinstance(point, str):
        return point
    if re.fullmatch(r"0[xX][0-9a-fA-F]+|0[bB][01]+", point):
        return comparable(int(point, 0))
    try:
        return point if units.misspelling(point) else comparable(units.parse(point)[0])
    except InputError:
        return _TRUTH.get(point.lower(), point)


@lru_cache(maxsize=4096, typed=True)
def is_at(value: object, point: float | str) -> bool:
    """Whether a plan's condition is the point that a limits file names. Text is matched as text."""
    if not isinstance(value, str):
        return comparable(value) == numeric(point)
    has_unit = isinstance(point, str) and " " in point
    return comparable(value) in (point, numeric(point) if has_unit else point)


def phrase(conditions: Conditions, its_units: Mapping[str, str]) -> str:
    """The conditions as text, such as `face=5, vcc=3.3 V`."""
    return ", ".join(f"{key}={_shown(conditions[key], its_units.get(key))}" for key in conditions)


def labelled(name: str, conditions: Conditions, its_units: Mapping[str, str]) -> str:
    """A name with its conditions, such as `ghost_current at vcc=2 V`."""
    return f"{name} at {phrase(conditions, its_units)}" if conditions else name


def _shown(value: object, unit: str | None) -> str:
    if unit and isinstance(number := comparable(value), float):
        return units.engineering(number, unit, digits=12)
    return value if isinstance(value, str) else _spelled(value)


def _spelled(value: object) -> str:
    if type(value) is float:
        return f"{value:.12g}"
    if type(value) is str:
        return _escaped(value)
    return str(value) if type(value) is int else _spelled(plain(value))


@lru_cache(maxsize=256)
def _escaped(text: str) -> str:
    return text.translate(_ESCAPES)
