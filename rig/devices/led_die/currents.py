"""The meters' readings of the card, each taken once and shared by all the tests that need it.

A pair of LEDs draws 3 % more for each 30 mV, and a ghost 30 % more. So a reading comes with the
voltage at the card, and a second one at a lower Vcc gives the slope that refers it to the nominal.
"""

from dataclasses import replace
from functools import partial

from drivers.accuracy import ErrorSources
from drivers.errors import BenchError
from drivers.reading import Reading
from rig.bench.bench import Bench
from rig.bench.roles.meter import CAREFUL, Overload
from rig.devices.led_die.burden import CONTROLLER_AMPS, FEED_METER, Burden
from rig.devices.led_die.faces import CHANNELS
from rig.devices.led_die.ghost import ANY_SLOPE, SLOPE_STEP, Sample, log_slope, refer_to
from rig.devices.led_die.powered import SETTLES, PoweredDie

CYCLES = 1  # it rejects hum, and what noise is left is far below the meter's and Vcc's uncertainty
MAX_BURDEN = 0.03  # volts. A shunt is known only by its bound, so the less it drops the better.
RESTING_BURDEN = 0.25  # allows the range on which the meter waits between readings
ALIKE = 0.3  # two channels within this share of each other have the same slope, within a tenth
ZERO_MATTERS = 100  # times its uncertainty. A larger current may be on another range.
COARSER = 5  # times the finest range's uncertainty: a handheld was left on another
ADD_A_METER = "the supply's readback is too coarse: add a [meter] to the bench file"


class Currents:
    """A case is a channel, `p2_low`, or `none` for pins that float."""

    def __init__(self, bench: Bench, miswired: dict[str, str] | None = None) -> None:
        """`miswired` gathers what is wrong with each meter's leads. Such a one is read no more."""
        self._bench, self._burden = bench, Burden(bench)
        self._miswired = {} if miswired is None else miswired
        self._setting = ErrorSources("supply setting")
        self._samples: dict[tuple[str, float, str], Sample] = {}
        self._volts: dict[float, Reading] = {}
        self._zero: Reading | None = None

    def take_zero(self) -> None:
        """Reads the meter while the supply is off: a handheld's offset is as large as a ghost."""
        if "meter" in self._bench and not (self._bench.supply.setpoint or self._zero):
            self._zero = self._current("meter", MAX_BURDEN, CYCLES)

    def ghosts(self) -> list[Sample]:
        """All that have been taken with the pins floating, by rising Vcc."""
        taken = sorted(key for key in self._samples if key[::2] == ("none", "meter"))
        return [self._samples[key] for key in taken]

    def sample(
        self, case: str, vcc: float, limit: float | None = None, meter: str = "meter"
    ) -> Sample:
        """What this meter reads at this Vcc. `limit` is the supply's, in amps."""
        if (key := (case, vcc, meter)) not in self._samples:
            die, read = PoweredDie(self._bench, vcc, limit), partial(self._read, case, meter)
            if case != "none":
                self._samples[key] = die.while_doing(partial(self._bench.die.drive, case), read)
            else:  # at any Vcc, even one at which the controller does not run
                if "die" in self._bench:
                    self._bench.die.release()
                die.power()
                self._samples[key] = read()
        return self._samples[key]

    def slope(
        self, case: str, vcc: float, limit: float | None = None, meter: str = "meter"
    ) -> Reading:
        """d ln(I) / dV, from a second sample a little lower."""
        if not (here := self.sample(case, vcc, limit, meter)).shows_a_slope:
            return ANY_SLOPE
        return log_slope(self.sample(case, step_below(vcc), limit, meter), here)

    def referred(
        self, case: str, vcc: float, limit: float | None = None, meter: str = "meter"
    ) -> Reading:
        """The amps that this meter would read, were the card at exactly Vcc."""
        here = self.sample(case, vcc, limit, meter)
        slope = self._slope_like_b(here, limit, meter) if case in ("A", "C", "D", "E") else None
        return refer_to(vcc, here, slope or self.slope(case, vcc, limit, meter))

    def referred_like_b(self, amps: Reading, vcc: float, limit: float) -> Reading:
        """The same for a channel that passes no meter. One unlike B stays as it was drawn."""
        here = replace(self.sample("B", vcc, limit), burden=Reading(0, 0, "V"), amps=amps)
        slope = self._slope_like_b(here, limit, "meter")
        return refer_to(vcc, here, slope).with_advice(amps.advice) if slope else amps

    def read(self, meter: str, max_burden: float = MAX_BURDEN, cycles: float = CYCLES) -> Reading:
        """A meter's amps now."""
        self._bench.clock.sleep(SETTLES)
        amps = self._current(meter, max_burden, cycles)
        if self._zero and meter == "meter" and amps.value < ZERO_MATTERS * self._zero.uncertainty:
            amps -= self._zero
        return amps.floored()

    def read_scan(self, meter: str) -> Reading:
        """The mean over many frames. A slot may draw five times that, and drop five times more."""
        return self.read(meter, MAX_BURDEN / len(CHANNELS), CAREFUL)

    def _current(self, meter: str, max_burden: float, cycles: float) -> Reading:
        """The card gives no current back, so only the bench can make it negative."""
        if meter in self._miswired:
            raise BenchError(self._miswired[meter])
        try:
            amps: Reading = self._bench[meter].current(max_burden, cycles, floored=False)
        except Overload as error:
            self._miswired[meter] = str(error)
            raise
        if amps.value < -3 * amps.uncertainty:
            self._miswired[meter] = f"{meter} read {amps}, so its leads are reversed; swap them"
            raise BenchError(self._miswired[meter])
        finest = min(r.accuracy.uncertainty(0) for r in self._bench[meter].ranges if r.unit == "A")
        if amps.low <= 0 and amps.uncertainty > COARSER * finest:
            return amps.with_advice(f"read {meter} on its finest range")
        return amps

    def _slope_like_b(self, here: Sample, limit: float | None, meter: str) -> Reading | None:
        b = self.sample("B", here.setpoint, limit, meter)
        if not b.shows_a_slope or abs(here.amps.value / b.amps.value - 1) > ALIKE:
            return None
        slope = self.slope("B", here.setpoint, limit, meter)
        return slope.widened("slope of another channel", abs(slope.value) / 10)

    def _read(self, case: str, meter: str) -> Sample:
        bench, burden = self._bench, Reading(0, 0, "V")
        is_fed = meter != FEED_METER and FEED_METER in bench
        if is_fed and case != "none":
            self._bench.clock.sleep(SETTLES)
            burden = self._burden.of_feed_meter(None)
        if meter in bench:
            amps = self.read(meter)
            burden += self._burden.of_reading(meter, amps)
        else:
            amps = (bench.supply.current() - CONTROLLER_AMPS).floored().with_advice(ADD_A_METER)
        if is_fed and case == "none":
            burden += self._burden.of_feed_meter(amps + CONTROLLER_AMPS)
        return Sample(bench.supply.setpoint, self._supply_volts(), burden, amps)

    def _supply_volts(self) -> Reading:
        """One setting gives one voltage, so one reading serves, and cancels between two cases.

        A cheap supply that regulates is nearer to its setting than its readback can show.
        """
        supply = self._bench.supply
        readback = supply.voltage()  # which also proves that it regulates
        setting = self._setting.reading(supply.setpoint, "V", supply.spec.set_volts)
        better = min(readback, setting, key=lambda volts: volts.uncertainty)
        return self._volts.setdefault(supply.setpoint, better)


def step_below(vcc: float) -> float:
    """The Vcc of the second sample that gives a slope."""
    return max(0.0, round(vcc - SLOPE_STEP, 6))
