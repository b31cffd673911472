"""Ranges, written as a meter's data sheet writes them."""

import math

from drivers.reading import Accuracy
from drivers.roles import Range

OVERRANGE = 1.25  # no meter here reads past 120 % of a range


def amps(full_scale: float, of_reading: float, of_range: float, *, burden: float) -> Range:
    """±(percent of the reading + percent of the range), and the volts dropped at full scale."""
    accuracy = Accuracy(of_reading, full_scale * of_range / 100)
    return Range("A", full_scale, accuracy, burden / full_scale, unconfirmed=True)


def volts(full_scale: float, of_reading: float, of_range: float) -> Range:
    accuracy = Accuracy(of_reading, full_scale * of_range / 100)
    return Range("V", full_scale, accuracy, unconfirmed=True)


def unless_overloaded(value: float, range_: Range) -> float:
    """An overload comes as a number, such as 9.9E37, and not as an error."""
    return value if abs(value) <= range_.full_scale * OVERRANGE else math.inf


# Rigol's and Siglent's meters of each class share their ranges, and very nearly their figures.
FIVE_DIGITS = (
    amps(200e-6, 0.055, 0.005, burden=0.008),
    amps(2e-3, 0.055, 0.005, burden=0.08),
    amps(20e-3, 0.095, 0.02, burden=0.05),
    amps(0.2, 0.07, 0.008, burden=0.5),
    amps(2, 0.17, 0.02, burden=0.1),
    amps(10, 0.25, 0.01, burden=0.3),
    *(volts(full_scale, 0.015, 0.004) for full_scale in (0.2, 2, 20, 200)),
)
SIX_DIGITS = (  # 2 A and 10 A have terminals of their own
    amps(200e-6, 0.05, 0.015, burden=0.03),
    amps(2e-3, 0.05, 0.003, burden=0.25),
    amps(20e-3, 0.05, 0.015, burden=0.07),
    amps(0.2, 0.05, 0.003, burden=0.7),
    volts(0.2, 0.004, 0.0025),
    volts(2, 0.0035, 0.0006),
    volts(20, 0.004, 0.0005),
    volts(200, 0.005, 0.0006),
)
