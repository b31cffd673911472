"""The LED card with its pins floating, as the controller leaves them at power-up."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

from drivers.errors import BoardFault
from drivers.reading import Reading, engineering
from rig.bench.bench import Bench
from rig.devices.led_die.ghost import Sample, log_slope, refer_to, somewhere_between
from rig.devices.led_die.powered import PoweredDie
from rig.devices.led_die.ratios import ratio

SLOPE_STEP = 0.1  # volts, downwards, so that the envelope is never in the way
SEARCH_STEP = 0.02
CYCLES = 1  # it rejects hum, and what noise is left is far below the meter's and Vcc's uncertainty
CONTROLLER_AMPS = somewhere_between(0, 2e-3, "A")
ADD_A_METER = "the supply's readback is too coarse: add a [meter] to the bench file"


@dataclass(frozen=True)
class Idle:
    volts: Reading
    """At the card."""
    amps: Reading
    """Referred to the Vcc that was asked for."""


class Card:
    def __init__(self, bench: Bench, stop_current: float) -> None:
        """Once the card has drawn more than `stop_current`, it gets no higher Vcc than that."""
        self._bench, self._stop_current = bench, stop_current
        self._ceiling, self._reason = math.inf, ""

    def measure_idle(self, vcc: float) -> Idle:
        self._refuse_above_ceiling(vcc)
        lower, upper = self._sample(max(0.0, vcc - SLOPE_STEP)), self._sample(vcc)
        return Idle(upper.card_volts, refer_to(vcc, upper, log_slope(lower, upper)))

    def ghost_ratio(self, vcc: float) -> Reading:
        """One LED's current while it ghosts, over its current while it is lit."""
        bench, ghost = self._bench, self.measure_idle(vcc).amps
        lit = PoweredDie(bench, vcc).while_doing(lambda: bench.die.drive("B"), bench.meter.current)
        bench.die.release()
        # The ghost current takes four paths, and the lit current two.
        return ratio(ghost, Reading(2 * lit.value, 2 * lit.uncertainty, "A"))

    def find_onset(self, dark_current: float) -> Reading:
        """The card's Vcc at which its current crosses `dark_current`.

        It lies between the highest Vcc that is surely dark and the lowest that is surely not.
        """
        samples: dict[float, Sample] = {}

        def at(vcc: float) -> Sample:
            samples[vcc] = samples.get(vcc) or self._sample(vcc)
            return samples[vcc]

        top = min(self._bench.supply.envelope.volts, self._ceiling)
        _bisect(top, lambda vcc: at(vcc).amps.low > dark_current)
        _bisect(top, lambda vcc: at(vcc).amps.high >= dark_current)
        if at(max(samples)).amps.high < dark_current:
            raise BoardFault(
                f"no glow_onset: the card draws under {engineering(dark_current, 'A')} up to "
                f"{engineering(top, 'V')}; check that it is plugged in, and the meter's fuse"
            )
        return _onset(list(samples.values()), dark_current)

    def _sample(self, vcc: float) -> Sample:
        self._refuse_above_ceiling(vcc)
        supply = self._bench.supply
        try:
            supply.apply(vcc)
            amps, ohms = self._current()
            readback = supply.voltage()
        except BoardFault as fault:
            self._ceiling, self._reason = vcc - SEARCH_STEP, str(fault)
            raise
        if amps.low > self._stop_current:
            self._ceiling = vcc
            self._reason = f"the card drew {amps} at {engineering(vcc, 'V')}, over stop_current"
        burden = Reading(amps.value * ohms.value, abs(amps.high) * ohms.uncertainty, "V")
        return Sample(supply.setpoint, readback, burden, amps)

    def _current(self) -> tuple[Reading, Reading]:
        """The card's current, and the resistance that measuring it put in series."""
        if "meter" in self._bench:
            return self._bench.meter.current(cycles=CYCLES), self._bench.meter.resistance
        amps = (self._bench.supply.current() - CONTROLLER_AMPS).floored()
        return replace(amps, advice=ADD_A_METER), Reading(0, 0, "Ω")

    def _refuse_above_ceiling(self, vcc: float) -> None:
        if vcc > self._ceiling:
            raise BoardFault(f"{engineering(vcc, 'V')} was not applied: {self._reason}")


def _bisect(top: float, is_above: Callable[[float], bool]) -> None:
    low, high = 0.0, top
    while high - low > SEARCH_STEP:
        middle = round((low + high) / 2, 2)
        low, high = (low, middle) if is_above(middle) else (middle, high)


def _onset(samples: list[Sample], dark_current: float) -> Reading:
    dark = max((s.card_volts.low for s in samples if s.amps.high < dark_current), default=0.0)
    lit = [s.card_volts.high for s in samples if s.amps.low > dark_current]
    advice = samples[0].amps.advice or "a finer meter, or a finer readback of Vcc, would settle it"
    if not lit:
        return Reading(max(s.card_volts.value for s in samples), math.inf, "V", advice)
    return Reading((dark + min(lit)) / 2, abs(min(lit) - dark) / 2, "V", advice)
