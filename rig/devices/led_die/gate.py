"""The checks that come first: for shorts, and for LEDs that would overload a pin.

No current limit protects a pin from a short. The controller needs 1.8 V, at which a pin of 25 Ω
passes 70 mA, and the supply's output capacitor gives that for many milliseconds. So a short is
looked for before any pin is driven.
"""

import math
from functools import cached_property

from drivers.errors import BoardFault
from drivers.reading import Reading
from rig.devices.led_die.roller import Roller
from rig.devices.led_die.wiring import PINS, Wiring

DRIVEN_HIGH, DRIVEN_LOW = ("A", "C", "E"), ("B", "D", "p2_low")
TAKES_OVER = 0.03  # of the current, at the least: a short of 1 Ω, beside a pin of 25 Ω
THERMAL_VOLTS, MIN_PIN_OHMS = 0.0257, 20.0
MAY_BE_A_LEAK = 2.5e-3  # amps. Under it, the reading of what passes the pins by is spared.


class GentleWiring(Wiring):
    """The card at a Vcc that barely lights an LED."""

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
            Roller(self._bench, self._vcc, self._limit).check_for_short()
            return {"scanning": self._board_current().floored()}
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

    def _pins_rise(self) -> bool:
        return self.pull_up_levels == [1, 1, 1]
