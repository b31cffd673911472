"""Units of time and rate, as recordings spell them."""

import re
from fractions import Fraction

_RATE = re.compile(r"(\d{1,15}(?:\.\d{1,15})?) ?([kMG]?)(?:Hz)?")
_MULTIPLES = {"": 1, "k": 10**3, "M": 10**6, "G": 10**9}


def hertz(text: str) -> Fraction | None:
    """The exact value of a rate such as `24 MHz`, or None if it is not one."""
    match = _RATE.fullmatch(text.strip())
    return Fraction(match[1]) * _MULTIPLES[match[2]] if match else None
