"""A meter that picks its range for the least uncertainty that does not starve the load."""

import math
from dataclasses import replace

from drivers import roles
from drivers.errors import BenchError
from drivers.reading import Accuracy, Reading, rectangular

QUICK, CAREFUL = 1, 10  # power-line cycles
QUICK_NOISE = 50e-6  # of the range: one count in 4½ digits, which covers the noisiest meter
HEADROOM = 1.1
TRIES = 3  # on each range: a passing spike must not cost a finer range's answer
SPIKY = "the meter kept overloading on a finer range; look for spikes or a loose lead"
FIRST_RANGE = {"A": 0.1, "V": 10.0}  # the current range among them has a burden of a few ohms


class Meter:
    def __init__(self, name: str, driver: roles.Meter) -> None:
        self._name, self._driver = name, driver
        self.ranges = tuple(driver.ranges)
        self._ohms = 0.0

    @property
    def resistance(self) -> Reading:
        """What the last current reading put in series. Data sheets give only its upper bound."""
        return Reading(self._ohms / 2, rectangular(self._ohms / 2), "Ω")

    def current(self, max_burden: float = 0.02, cycles: float = CAREFUL) -> Reading:
        """`max_burden` is the most volts that the meter should drop, if any range allows it."""
        reading, range_ = self._measure("A", max_burden, cycles)
        self._ohms = range_.ohms
        # A fine range left in circuit would dim whatever is lit next.
        self._driver.select(self._first("A"), QUICK)
        return reading

    def voltage(self) -> Reading:
        return self._measure("V", math.inf, CAREFUL)[0]

    def read_on(self, range_: roles.Range) -> Reading:
        """On one of `ranges`, or on the next wider if that one is overloaded."""
        return self._read(range_, CAREFUL)[0]

    def _measure(self, unit: str, max_burden: float, cycles: float) -> tuple[Reading, roles.Range]:
        rough, used = self._read(self._first(unit), QUICK)
        peak = abs(rough.value) + rough.uncertainty
        wide_enough = [r for r in self._ranges(unit) if r.full_scale >= peak * HEADROOM] or [used]
        gentlest = min(wide_enough, key=lambda r: r.ohms)
        best = next((r for r in wide_enough if r.ohms * peak <= max_burden), gentlest)
        reading, used = self._read(best, cycles)
        return replace(reading, advice=reading.advice or rough.advice), used

    def _read(self, first: roles.Range, cycles: float) -> tuple[Reading, roles.Range]:
        overloaded = 0.0
        for range_ in self._ranges(first.unit, at_least=first.full_scale):
            self._driver.select(range_, cycles)
            for _ in range(TRIES):
                value, used = self._driver.read()
                if math.isfinite(value):
                    reading = _accuracy(used, cycles).reading(value, used.unit)
                    return replace(reading, advice=SPIKY if abs(value) < overloaded else ""), used
            overloaded = range_.full_scale
        raise BenchError(f"{self._name} is overloaded on its widest range; check its leads")

    def _first(self, unit: str) -> roles.Range:
        return self._ranges(unit, at_least=FIRST_RANGE[unit])[0]

    def _ranges(self, unit: str, at_least: float = 0.0) -> list[roles.Range]:
        return [r for r in self.ranges if r.unit == unit and r.full_scale >= at_least]


def _accuracy(range_: roles.Range, cycles: float) -> Accuracy:
    """A data sheet's figures are for slow readings."""
    noise = range_.full_scale * QUICK_NOISE if cycles < CAREFUL else 0.0
    return replace(range_.accuracy, offset=range_.accuracy.offset + noise)
