"""Ranges, written as a meter's data sheet writes them."""

import math
from collections.abc import Sequence
from functools import partial

from drivers.accuracy import Accuracy
from drivers.meters.role import Range

OVERRANGE = 1.25  # no meter here reads past 120 % of a range
AC_VOLTS = "V AC"


def _listed(
    unit: str, full_scale: float, of_reading: float, of_range: float = 0.0, *, burden: float = 0.0
) -> Range:
    """±(percent of the reading + percent of the range), and the volts dropped at full scale."""
    accuracy = Accuracy(of_reading, full_scale * of_range / 100)
    return Range(unit, full_scale, accuracy, burden / full_scale, unconfirmed=True)


amps, volts, ohms = partial(_listed, "A"), partial(_listed, "V"), partial(_listed, "Ω")
ac_volts = partial(_listed, AC_VOLTS)
"""Its accuracy holds for a sine of 45 Hz to 20 kHz."""
hertz = partial(_listed, "Hz")
"""A counter has no ranges, but its accuracy goes by bands, for a signal of over 100 mV."""


def in_its_band(frequency: float, ranges: Sequence[Range]) -> tuple[float, Range]:
    """A counter's value, and the band that holds it."""
    bands = [each for each in ranges if each.unit == "Hz"]
    band = next((each for each in bands if frequency <= each.full_scale), bands[-1])
    return unless_overloaded(frequency, band), band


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
    *(ac_volts(full_scale, 0.2, 0.05) for full_scale in (0.2, 2, 20, 200)),
    ohms(200, 0.03, 0.005),
    ohms(2e3, 0.02, 0.003),
    ohms(20e3, 0.02, 0.003),
    ohms(200e3, 0.02, 0.01),
    ohms(2e6, 0.04, 0.004),
    ohms(10e6, 0.25, 0.003),
    ohms(100e6, 1.75, 0.004),
    *(hertz(up_to, 0.01, 0.003) for up_to in (2e3, 20e3, 200e3)),
    hertz(1e6, 0.01, 0.006),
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
    ac_volts(0.2, 0.06, 0.04),
    ac_volts(2, 0.06, 0.03),
    *(ac_volts(full_scale, 0.08, 0.04) for full_scale in (20, 200)),
    ohms(200, 0.01, 0.004),
    *(ohms(full_scale, 0.01, 0.001) for full_scale in (2e3, 20e3, 200e3)),
    ohms(1e6, 0.012, 0.001),
    ohms(10e6, 0.04, 0.001),
    ohms(100e6, 0.8, 0.01),
    hertz(10, 0.07),
    hertz(40, 0.02),
    hertz(1e6, 0.007),
)
