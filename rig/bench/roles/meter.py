"""The role `meter`: it picks the range with the least uncertainty that does not starve the load."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Literal

from pydantic import Field, PositiveFloat

from drivers import meters
from drivers.accuracy import ErrorSources
from drivers.errors import BenchError, InputError
from drivers.meters.ranges import AC_VOLTS
from drivers.meters.role import Meter, Range
from drivers.reading import Reading, rectangular
from drivers.units import engineering
from rig.bench.calibration import Certified
from rig.bench.guard import BenchContext, Guard
from rig.bench.tables import DriverClass, RoleSettings, Table

QUICK, CAREFUL = 1, 10  # power-line cycles
QUICK_NOISE = 50e-6  # of the range: one count in 4½ digits, which covers the noisiest meter
HEADROOM = 1.1
TRIES = 3  # on each range: a passing spike must not cost a finer range's answer
SPIKY = "the meter kept overloading on a finer range; look for spikes or a loose lead"
OPEN = "this is the end of the meter's range, and the resistance is higher"
LEAD_OHMS = 0.2  # which the data sheets add for two wires and no null
MIN_OPEN_OHMS = 1e6  # the end of a lower range might lie within a resistor's limits
# The current range among them has a burden of a few ohms.
FIRST_RANGE = {"A": 0.1, "V": 10.0, AC_VOLTS: 10.0, "Ω": 10e3, "Hz": 0.0}
SMALL_AC, SMALL_AC_ERROR = 0.05, 0.001  # of the range: under the first, data sheets add the second


class Overload(BenchError):
    """The input is past the meter's widest range."""


class CertifiedRange(Certified):
    full_scale: PositiveFloat
    unit: Literal["A", "V", "V AC", "Ω", "Hz"]


class MeterSettings(RoleSettings):
    accuracy: list[CertifiedRange] = Field(default_factory=list)


class GuardedMeter(Guard):
    """A multimeter that picks its own range, and gives each value its uncertainty."""

    def __init__(self, name: str, driver: Meter, bench: BenchContext) -> None:
        super().__init__(name, driver)
        self._driver, self._bench = driver, bench
        self.ranges = tuple(driver.ranges)
        self._ranges_itself = getattr(driver, "ranges_itself", False)
        self._ohms, self._sources = 0.0, ErrorSources(name)

    @property
    def shunt(self) -> Reading:
        """The ohms that the last current reading put in series. Data sheets give only a bound."""
        return Reading(self._ohms / 2, rectangular(self._ohms / 2), "Ω").named(
            f"{self._name} burden"
        )

    def current(
        self, max_burden: float = 0.02, cycles: float = CAREFUL, *, floored: bool = True
    ) -> Reading:
        """The DC amps. It drops at most `max_burden` volts, if any range allows that.

        Unless `floored`, a value too small to tell from zero stays as read, for a difference.
        """
        reading, range_ = self._measure("A", max_burden, cycles, floored)
        self._ohms = range_.ohms
        self._rest("A")  # a fine range left in circuit would dim whatever is lit next
        return reading

    def voltage(self) -> Reading:
        """The DC volts, on the finest range that holds them."""
        return self._measure("V", math.inf, CAREFUL)[0]

    def ac_voltage(self) -> Reading:
        """The RMS volts without the DC part.

        The uncertainty is for a sine of 45 Hz to 20 kHz: use a scope for a switching converter's
        ripple.
        """
        return self._measure(AC_VOLTS, math.inf, CAREFUL)[0]

    def frequency(self) -> Reading:
        """The hertz of a signal of over 100 mV, and 0 if there is none."""
        return self._read(self._first("Hz"), CAREFUL)[0]

    def resistance(self, *, powered: bool = False) -> Reading:
        """The ohms, with two wires. An open circuit reads as the end of the widest range.

        0.2 Ω is allowed for the leads. It is refused while a supply or generator is on, unless
        `powered` says that the leads are on a part that has no power.
        """
        if (live := self._bench.live_sources()) and not powered:
            raise InputError(
                f"{self._name}: a resistance read while {live[0]} is on would be wrong; switch "
                "that off, or write resistance(powered=True) if it does not reach this part"
            )
        try:
            reading = self._measure("Ω", math.inf, CAREFUL)[0]
        except Overload:
            widest = self._ranges("Ω")[-1]
            reading = self._reading(widest.full_scale, widest, CAREFUL).with_advice(OPEN)
        self._rest("V")  # on ohms, it would go on feeding the board
        if reading.advice == OPEN and reading.value < MIN_OPEN_OHMS:
            raise Overload(
                f"{self._name} reads more than {engineering(reading.value, 'Ω')}, which may be an "
                "open circuit; add the meter's widest range of ohms to `ranges`"
            )
        return reading

    def read_on(self, range_: Range) -> Reading:
        """Reads on one of `ranges`, or on the next wider if that one is overloaded."""
        return self._read(range_, CAREFUL)[0]

    def unconfirmed_accuracy(self) -> list[str]:
        return [_name(range_) for range_ in self.ranges if range_.unconfirmed]

    def _rest(self, unit: str) -> None:
        if self._ranges(unit):
            self._driver.select(self._first(unit), QUICK)

    def _measure(
        self, unit: str, max_burden: float, cycles: float, floored: bool = True
    ) -> tuple[Reading, Range]:
        if self._ranges_itself:
            return self._read(self._first(unit), CAREFUL, floored)
        rough, used = self._read(self._first(unit), QUICK)
        peak = abs(rough.value) + rough.uncertainty
        wide_enough = [r for r in self._ranges(unit) if r.full_scale >= peak * HEADROOM] or [used]
        gentlest = min(wide_enough, key=lambda r: r.ohms)
        best = next((r for r in wide_enough if r.ohms * peak <= max_burden), gentlest)
        reading, used = self._read(best, cycles, floored)
        return reading.with_advice(reading.advice or rough.advice), used

    def _read(self, first: Range, cycles: float, floored: bool = True) -> tuple[Reading, Range]:
        ranges, tries, overloaded = self._ranges(first.unit, at_least=first.full_scale), TRIES, 0.0
        if self._ranges_itself:  # each try may be a question to the operator
            ranges, tries = [first], 1
        for range_ in ranges:
            self._driver.select(range_, cycles)
            for _ in range(tries):
                value, used = self._driver.read()
                if math.isfinite(value):
                    reading = self._reading(value, used, cycles, floored)
                    return reading.with_advice(SPIKY if abs(value) < overloaded else ""), used
            overloaded = range_.full_scale
        raise Overload(f"{self._name} is overloaded on its widest range; check its leads")

    def _reading(self, value: float, on: Range, cycles: float, floored: bool = True) -> Reading:
        """A data sheet's figures are for slow readings."""
        noise = on.full_scale * QUICK_NOISE if cycles < CAREFUL else 0.0
        if on.unit == AC_VOLTS and not self._ranges_itself and value < SMALL_AC * on.full_scale:
            noise += SMALL_AC_ERROR * on.full_scale
        unit = on.unit.removesuffix(" AC")
        accuracy = replace(on.accuracy, offset=on.accuracy.offset + LEAD_OHMS * (unit == "Ω"))
        return self._sources.reading(
            value, unit, accuracy, f"{_name(on)} range", noise=noise, floored=floored
        )

    def _first(self, unit: str) -> Range:
        if not (ranges := self._ranges(unit)):
            way_out = "add it to `ranges`" if self._ranges_itself else "use a meter that has"
            raise InputError(f"{self._name} has no range in {unit}; {way_out}")
        return next((each for each in ranges if each.full_scale >= FIRST_RANGE[unit]), ranges[-1])

    def _ranges(self, unit: str, at_least: float = 0.0) -> list[Range]:
        return [r for r in self.ranges if r.unit == unit and r.full_scale >= at_least]


def _name(range_: Range | CertifiedRange) -> str:
    unit, *kind = range_.unit.split()
    return " ".join([engineering(range_.full_scale, unit), *kind])


def reads_no_current_on_each_range(meter: GuardedMeter) -> None:
    for range_ in (each for each in meter.ranges if each.unit == "A"):
        amps = meter.read_on(range_)
        if abs(amps.value) > max(3 * amps.uncertainty, range_.full_scale / 100):
            raise BenchError(f"it reads {amps}; is the device disconnected?")


def picks_its_own_range(meter: GuardedMeter) -> None:
    functions: dict[str, Callable[[], Reading]] = {
        AC_VOLTS: meter.ac_voltage,
        "Hz": meter.frequency,
        "Ω": meter.resistance,
        "V": meter.voltage,
        "A": meter.current,
    }
    for unit, measure in functions.items():
        if any(each.unit == unit for each in meter.ranges):
            measure()


class MeterTable(Table):
    drivers = meters.DRIVERS
    protocol = Meter
    guards_every_driver = True
    contract = (reads_no_current_on_each_range, picks_its_own_range)

    @classmethod
    def model_for(cls, driver: DriverClass) -> type[RoleSettings]:
        """A handheld meter has no data sheet to certify against: its `ranges` are its accuracy."""
        return RoleSettings if getattr(driver, "ranges_itself", False) else MeterSettings

    def guard(self, driver: Meter, bench: BenchContext) -> Guard:
        if not hasattr(driver, "ranges"):
            raise BenchError(f"{self.name}: its driver needs `ranges`, from the data sheet")
        for certified in getattr(self.role_settings, "accuracy", []):
            driver.ranges = self._certify(list(driver.ranges), certified)
        return GuardedMeter(self.name, driver, bench)

    def _certify(self, ranges: list[Range], certified: CertifiedRange) -> list[Range]:
        for place, old in enumerate(ranges):
            if (old.unit, old.full_scale) == (certified.unit, certified.full_scale):
                accuracy = certified.in_place_of(old.accuracy)
                ranges[place] = replace(old, accuracy=accuracy, unconfirmed=False)
                return ranges
        raise InputError(
            f"{self.name}.accuracy: this meter has no range of {_name(certified)}; "
            f"choose from: {', '.join(map(_name, ranges))}"
        )
