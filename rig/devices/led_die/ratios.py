"""Readings that are compared with each other."""

import math

from drivers.reading import Reading


def ratio(part: Reading, whole: Reading) -> Reading:
    """Nothing is known of it if `whole` may be zero."""
    advice = part.advice or whole.advice
    if whole.low <= 0:
        return Reading(0.0, math.inf, "", advice)
    value = part.value / whole.value
    uncertainty = math.hypot(part.uncertainty, value * whole.uncertainty) / whole.value
    return Reading(value, uncertainty, "", advice)


def mismatch(first: Reading, second: Reading) -> Reading:
    """How much larger the first is, as a share of their mean."""
    difference = first - second
    mean = Reading((first.value + second.value) / 2, difference.uncertainty / 2, first.unit)
    return ratio(difference, mean)
