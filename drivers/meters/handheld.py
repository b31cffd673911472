"""What handheld meters have alike: the bench file gives their ranges, and a person picks one."""

import math
from dataclasses import replace
from decimal import Decimal
from typing import Annotated, Literal, NamedTuple

from pydantic import Field, NonNegativeFloat, PositiveFloat

from drivers import units
from drivers.accuracy import Accuracy
from drivers.errors import InputError
from drivers.meters.ranges import AC_VOLTS
from drivers.meters.role import Range
from drivers.settings import Settings

FUNCTIONS = {
    "V": "voltage",
    "A": "current",
    AC_VOLTS: "ac_voltage",
    "Ω": "resistance",
    "Hz": "frequency",
}
"""The name of each function in a question to the operator."""
DIALS = {"V": "DC volts", "A": "DC amps", AC_VOLTS: "AC volts", "Ω": "ohms", "Hz": "hertz"}
MAX_BURDEN_VOLTS = 1.0  # at full scale, for a range that does not state its `ohms`
EXAMPLE = 'ranges = [{ unit = "V", full_scale = 6, step = 0.001, percent = 0.5, digits = 3 }]'


class ListedRange(Settings):
    """One line of the meter's data sheet: ±(`percent` of the value + `digits` of its `step`)."""

    unit: Literal["V", "A", "V AC", "Ω", "ohm", "Hz"]
    full_scale: PositiveFloat
    step: PositiveFloat
    percent: NonNegativeFloat
    digits: PositiveFloat
    ohms: PositiveFloat | None = None
    """The most that a current range puts in series."""

    def as_range(self) -> Range:
        """The same, as every meter's driver lists it."""
        accuracy = Accuracy(self.percent, self.digits * self.step, self.step)
        ohms = self.ohms or MAX_BURDEN_VOLTS / self.full_scale if self.unit == "A" else 0.0
        return Range(self.unit.replace("ohm", "Ω"), self.full_scale, accuracy, ohms)


class HandheldSettings(Settings):
    ranges: Annotated[list[ListedRange], Field(min_length=1, examples=[EXAMPLE])]


class Display(NamedTuple):
    value: float
    """Infinite on overload."""
    step: float
    """What its last digit is worth."""
    unit: str | None


def read_display(text: str) -> Display:
    """`12.30 mA` as (0.0123, 1e-5, "A"). Raises InputError."""
    number, written = units.split(text)
    step, _ = units.parse(f"1e{Decimal(number).as_tuple().exponent} {written}")
    value, unit = units.parse(text)
    return Display(value, step, unit)


class Handheld:
    ranges_itself = True

    def __init__(self, settings: HandheldSettings, name: str) -> None:
        self.ranges = sorted((each.as_range() for each in settings.ranges), key=_full_scale)
        self._name, self._unit = name, self.ranges[0].unit

    def select(self, range_: Range, cycles: float) -> None:
        self._unit = range_.unit

    def _on_its_range(self, shown: Display) -> tuple[float, Range]:
        """The digits tell which range the meter is on: the finest with no more of them."""
        listed = [each for each in self.ranges if each.unit == self._unit]
        if math.isinf(shown.value):
            return math.inf, listed[-1]
        if not (holding := [each for each in listed if abs(shown.value) <= each.full_scale]):
            raise InputError(
                f"{units.engineering(shown.value, shown.unit or '')} is past the ranges that the "
                f"bench file lists for {self._name}"
            )
        coarse_enough = (each for each in holding if each.accuracy.step >= shown.step * 0.999)
        range_ = next(coarse_enough, holding[-1])
        # On a range that is not listed, the same number of its digits is taken to be in doubt.
        old, coarser = range_.accuracy, max(1.0, shown.step / range_.accuracy.step)
        accuracy = Accuracy(old.percent, old.offset * coarser, old.step * coarser)
        return shown.value, replace(range_, accuracy=accuracy)


def _full_scale(range_: Range) -> float:
    return range_.full_scale
