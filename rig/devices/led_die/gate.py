"""The checks that come first: for shorts, and for LEDs that would overload a pin.

No current limit protects a pin from a short. The controller needs 1.8 V, at which a pin of 25 Ω
passes 70 mA, and the supply's output capacitor gives that for many milliseconds. So a short is
looked for before any pin is driven.
"""

import math
from functools import cached_property

from drivers.errors import BoardFault
from drivers.reading import Reading
from drivers.units import engineering
from rig.bench.bench import Bench
from rig.devices.led_die.burden import CONTROLLER_AMPS, FEED_METER, somewhere_between
from rig.devices.led_die.faces import CHANNELS
from rig.devices.led_die.powered import PoweredDie
from rig.devices.led_die.roller import Roller
from rig.devices.led_die.wiring import PINS, Wiring

DRIVEN_HIGH, DRIVEN_LOW = ("A", "C", "E"), ("B", "D", "p2_low")
TAKES_OVER = 0.03  # of the current, at the least: a short of 1 Ω, beside a pin of 25 Ω
THERMAL_VOLTS, MIN_PIN_OHMS = 0.0257, 20.0
MAY_BE_A_LEAK = 2.5e-3  # amps. Under it, the reading of what passes the pins by is spared.
PIN_AMPS, MIN_PATH_OHMS = 40e-3, 25.0  # a pin's rating; the strongest pin and a pair of LEDs
DEAD_VOLTS = 0.5  # no controller runs, so a readback shows only its own offset
SINGLE = 0.9  # the most that LED 5 draws, as a share of a pair


class GentleWiring(Wiring):
    """The card at a Vcc that barely lights an LED."""

    _offset: Reading | None = None
    """Of the supply's readback, if that is all there is to measure a scanning die with."""

    @cached_property
    def pull_up_levels(self) -> list[int]:
        """What p0 to p2 read on their pull-ups. Empty if the firmware cannot tell."""
        return self._in("none", self._bench.die.try_pull_ups) or []

    def floating_current(self, vcc: float) -> Reading | None:
        """What the card draws at this Vcc with no pin driven: a pin on a rail lights its pair.

        With no meter it is None, unless it takes the supply to its limit.
        """
        supply = self._bench.supply
        self._currents.take_zero()
        with supply.allow_overload():
            amps = self._currents.sample("none", vcc, self._limit).amps
            if supply.is_limiting():  # perhaps through a short that passes the meter by
                return Reading(self._limit, supply.spec.set_amps.bound(self._limit), "A")
        return amps if "meter" in self._bench else None

    def pin_fed_from_vcc(self) -> int | None:
        """p0 or p1, if either leaks from vcc: driven high, it takes current from the meter."""
        if "meter" not in self._bench or not self._pins_rise():
            return None
        p0, p1 = (self._currents.sample(case, self._vcc, self._limit).amps.value for case in "AC")
        if max(p0, p1) > self._limit / 4:  # the supply may have limited, and taken some too
            return None
        return int(p1 < p0) if abs(p1 - p0) > TAKES_OVER * max(p0, p1) else None

    def drive_gently(self) -> dict[str, Reading]:
        """The board's current in each case that is still in doubt. A short raises BoardFault."""
        if "die" not in self._bench:
            return {"scanning": self._scan_gently()}
        drawn = {}
        for case in DRIVEN_LOW if self._pins_rise() else (*DRIVEN_HIGH, *DRIVEN_LOW):
            try:
                drawn[case] = self.drawn(case).floored()
            except BoardFault as fault:
                code = f"short_{case}" if fault.code == "current_limit" else fault.code
                raise BoardFault(f"with {PINS[case]}, {fault}", code=code) from None
        return drawn

    def lesser_low_pair(self) -> Reading:
        """What the weaker of pairs B and D draws. A fault would raise only one of them."""
        samples = (self._currents.sample(case, self._vcc, self._limit) for case in "BD")
        lesser = min(samples, key=lambda sample: sample.amps.value)
        amps, volts = lesser.amps, lesser.card_volts
        if amps.value > MAY_BE_A_LEAK:
            amps -= self._released_card()
        # The controller may stop at a lower Vcc, so no slope is measured. The steepest is that of
        # an ideal diode behind the strongest pin.
        slope = abs(amps.value) / (THERMAL_VOLTS + abs(amps.value) * MIN_PIN_OHMS)
        volts_off = math.hypot(volts.value - self._vcc, volts.uncertainty)
        return amps.widened("Vcc at the knee", slope * volts_off)

    def pair_current(self, vcc: float, limit: float) -> Reading | None:
        """What a pair draws at this Vcc, on a bench that cannot see the knee.

        None if a die with no test port does not rest on a face.
        """
        if "die" not in self._bench:
            self._take_offset()
            faces = [6] if self._has_only_the_card_s_meter else [5, 6]  # which light the most
            return Roller(self._bench, vcc, limit).while_resting(faces, self._pair_in_a_scan)
        card = Wiring(self._bench, vcc, limit, self._currents)
        return _rise(self._bench, card.drawn("none"), min(map(card.drawn, "BD")))

    def _scan_gently(self) -> Reading:
        """To a probe, a shorted LED 5 is only dark. But its slot draws more than a pin may."""
        self._take_offset()
        Roller(self._bench, self._vcc, self._limit).check_for_short()
        if (amps := self._scanning_card()).low * len(CHANNELS) > self._limit:
            raise BoardFault(
                f"the scanning card draws {amps} at {engineering(self._vcc, 'V')}, which should "
                "barely light it: look for a short on a pin",
                code="short_scanning",
            )
        return amps.floored()

    def _pair_in_a_scan(self, lit: str) -> Reading:
        metered = sum(channel in "BD" for channel in lit)
        if metered and self._has_only_the_card_s_meter:
            return self._currents.read_scan("meter") * len(CHANNELS) / metered
        pairs = sum(SINGLE if channel == "E" else 1 for channel in lit)
        return self._scanning_card() * len(CHANNELS) / pairs

    @property
    def _has_only_the_card_s_meter(self) -> bool:
        return "meter" in self._bench and FEED_METER not in self._bench

    def _scanning_card(self) -> Reading:
        if self._offset is None:
            return self._currents.read_scan(FEED_METER) - CONTROLLER_AMPS
        return _rise(self._bench, self._offset, self._board_current()) - CONTROLLER_AMPS

    def _take_offset(self) -> None:
        if self._offset is None and FEED_METER not in self._bench:
            PoweredDie(self._bench, DEAD_VOLTS, self._limit).power()
            self._offset = self._board_current()

    def _pins_rise(self) -> bool:
        return self.pull_up_levels == [1, 1, 1]


def may_overload(pair: Reading, vcc: float, drive_vcc: float) -> bool:
    """Whether a pair that draws this at Vcc may be too much at `drive_vcc`. Raises if it is."""
    most = PIN_AMPS - (drive_vcc - vcc) / MIN_PATH_OHMS
    if pair.low > most:
        raise BoardFault(
            f"a pair of LEDs draws {pair} at {engineering(vcc, 'V')}, so "
            f"{engineering(drive_vcc, 'V')} would overload its pin",
            code="would_overload",
        )
    return pair.high > most


def _rise(bench: Bench, before: Reading, after: Reading) -> Reading:
    """A readback stops at zero, and may then hide as much as its offset."""
    if before.value or FEED_METER in bench:
        return after - before
    hidden = somewhere_between(0, bench.supply.spec.read_amps.offset, "A", "supply readback")
    return after - before + hidden
