"""Any meter at all: the operator reads it, and types what it shows."""

import math
import re

from drivers.connections import Connections
from drivers.errors import InputError
from drivers.meters.handheld import (
    DIALS,
    FUNCTIONS,
    Display,
    Handheld,
    HandheldSettings,
    read_display,
)
from drivers.meters.ranges import AC_VOLTS
from drivers.meters.role import Range
from drivers.units import split, with_decimal_point

EXAMPLES = {
    "V": "3.300 V",
    "A": "12.30 mA",
    AC_VOLTS: "45.0 mV",
    "Ω": "4.700 kohm",
    "Hz": "50.00 Hz",
}
OVERLOAD = re.compile(r"-?\.?[O0]\.?L\.?", re.IGNORECASE)


class MeterByHand(Handheld):
    Settings = HandheldSettings
    identity = "read by the operator"

    def __init__(self, settings: HandheldSettings, connections: Connections) -> None:
        super().__init__(settings, connections.name)
        self._operator = connections.operator

    def read(self) -> tuple[float, Range]:
        text = (
            f"Read the {DIALS[self._unit]} on {self._name}, on the finest range that holds them. "
            f"Type every digit and the unit, as in {EXAMPLES[self._unit]}, or OL if no range does:"
        )
        return self._operator().enter(self._name, text, self._parse, of=FUNCTIONS[self._unit])

    def _parse(self, answer: str) -> tuple[float, Range]:
        if OVERLOAD.fullmatch(answer):
            return self._on_its_range(Display(math.inf, 0.0, None))
        shown = read_display(with_decimal_point(answer))
        unit = self._unit.removesuffix(" AC")
        # A bare 12.3 from a display in mA or kΩ would be out by a thousand.
        if shown.unit != unit:
            raise InputError(f"{answer!r} needs its unit, written as in {EXAMPLES[self._unit]}")
        reading = self._on_its_range(shown)
        if unit == "A" and not self._can_show(shown):
            self._refuse_the_other_prefix(answer)
        return reading

    def _refuse_the_other_prefix(self, answer: str) -> None:
        """mA and µA are neighbours on the dial, and the digits alone can tell them apart."""
        number, _ = split(with_decimal_point(answer))
        for meant in (f"{number} mA", f"{number} µA"):
            if self._can_show(read_display(meant)):
                raise InputError(
                    f"no listed range of {self._name} shows {answer!r}; is it {meant}? If not, "
                    "type every digit of the finest range, or list that range in the bench file"
                )

    def _can_show(self, shown: Display) -> bool:
        return any(
            math.isclose(each.accuracy.step, shown.step) and abs(shown.value) <= each.full_scale
            for each in self.ranges
            if each.unit == self._unit
        )
