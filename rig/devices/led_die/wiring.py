"""The card with one pin driven at a time: the truth table of the design notes."""

import math
import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeVar

from drivers.errors import InputError
from drivers.reading import Reading
from rig.bench.bench import Bench
from rig.bench.operator import Operator
from rig.devices.led_die.burden import CONTROLLER_AMPS, FEED_METER, somewhere_between
from rig.devices.led_die.currents import RESTING_BURDEN, Currents
from rig.devices.led_die.faces import CHANNEL_LEDS, LEVEL_OF, PIN_OF
from rig.devices.led_die.ghost import refer_to
from rig.devices.led_die.powered import SETTLES, PoweredDie
from rig.devices.led_die.ratios import mismatch

T = TypeVar("T")

CASES: dict[str, tuple[int, ...]] = {"none": (), **CHANNEL_LEDS, "p2_low": ()}
"""The LEDs that each state of the pins lights."""
PINS = {"none": "no pin driven", "p2_low": "p2 low"} | {
    channel: f"p{PIN_OF[channel]} {level}" for channel, level in LEVEL_OF.items()
}
MAX_DOUBT = 0.06  # volts, which is 6 % of a pair's current
MAX_STEP, MAX_OFFSET = 1e-3, 10e-3  # amps, of a readback for which the limits have room
ADD_A_FEED_METER = f"the supply's readback is too coarse: add a [{FEED_METER}] to the bench file"
WHICH_ARE_LIT = """The LEDs are numbered   1 4 7
                        2 5 8
                        3 6 9
Which are lit? Leave out a faint glow. [numbers, or none]"""


class Wiring:
    """The card at one Vcc, with a current limit in amps. Each reading is taken once."""

    def __init__(self, bench: Bench, vcc: float, limit: float, currents: Currents) -> None:
        self._bench, self._die = bench, PoweredDie(bench, vcc, limit)
        self._vcc, self._limit, self._currents = vcc, limit, currents
        self._drawn: dict[str, Reading] = {}
        self._lit: dict[str, Reading] = {}
        self._anchor: Reading | None = None
        self._is_limited = False

    def drawn(self, case: str) -> Reading:
        """The board's whole current, as it was drawn."""
        if case not in self._drawn:
            self._drawn[case] = self._in(case, self._board_current)
        return self._drawn[case]

    def can_measure(self, case: str) -> bool:
        """A bare card's high pins are fed by the host, where no instrument is."""
        return self._bench.die.scans or case not in ("A", "C", "E")

    def current(self, case: str) -> Reading:
        """What this case draws over the released board, or what the released board draws."""
        self._limit_current()
        if case not in self._lit:
            self._lit[case] = self._current(case)
        return self._lit[case]

    def mismatch(self, first: str, second: str) -> Reading:
        """How much more the first channels draw than the second, as a share of their mean."""

        def mean(cases: str) -> Reading:
            return sum(map(self.current, cases), Reading(0, 0, "A")) / len(cases)

        found = mismatch(mean(first), mean(second))
        # Vcc cancels, so advice that would settle one current may not settle this.
        return found if found.advice == ADD_A_FEED_METER else found.with_advice("")

    def is_burden_known(self) -> bool:
        """Whether the pairs that pass the meter can be compared with those that do not."""
        if "meter" not in self._bench:
            return True
        return self._currents.sample("B", self._vcc, self._limit).burden.uncertainty < MAX_DOUBT

    def ghost_paths(self) -> tuple[list[Reading], Reading]:
        """The ghost current past p0 and past p1, and their mismatch at one and the same Vcc.

        A pin that is driven high shuts its own path, and leaves the meter only the other's.
        """
        self._limit_current()
        currents, at = self._currents, (self._vcc, self._limit)
        first, second = (currents.sample(case, *at) for case in "CA")
        slope = currents.slope("none", *at)
        alike = mismatch(first.amps, refer_to(first.card_volts, second, slope))
        return [refer_to(self._vcc, path, slope) for path in (first, second)], alike

    def ask_which_are_lit(self, case: str, operator: Operator) -> tuple[int, ...]:
        """The LEDs that the operator sees."""

        def ask() -> tuple[int, ...]:
            self._bench.clock.sleep(SETTLES)
            return operator.enter("lit_leds", WHICH_ARE_LIT, leds_in, case=case)

        return self._in(case, ask)

    def _current(self, case: str) -> Reading:
        has_meter, currents, at = "meter" in self._bench, self._currents, (self._vcc, self._limit)
        if has_meter and case == "p2_low":
            return refer_to(self._vcc, currents.sample(case, *at), currents.slope("none", *at))
        if has_meter and case in "BD":
            return currents.referred(case, *at) - self._released_card()
        if FEED_METER in self._bench:
            amps = currents.referred(case, *at, FEED_METER)
            return amps if case == "none" else amps - self.current("none")
        readback = self._bench.supply.spec.read_amps
        if readback.step > MAX_STEP or readback.offset > MAX_OFFSET:
            # Limits with simple acceptance would take such a reading at its word.
            return Reading(self.drawn(case).value, math.inf, "A", ADD_A_FEED_METER)
        if case == "none":
            return self.drawn(case).floored()
        if has_meter and (anchor := self._readback_with_nothing_lit()):
            amps = (self.drawn(case) - anchor).with_advice(ADD_A_FEED_METER)
            if not self.drawn(case).value:  # a readback stops at zero
                return somewhere_between(0, max(0, amps.high), "A", "supply readback")
            return currents.referred_like_b(amps, *at)
        if (released := self.drawn("none")).value:
            return self.drawn(case) - released
        return (self.drawn(case) - CONTROLLER_AMPS).floored()

    def _readback_with_nothing_lit(self) -> Reading | None:
        """If the readback stops at zero, pair B shows its offset, as it passes the meter too."""
        if (released := self.drawn("none")).value:
            return released

        def both() -> tuple[Reading, Reading]:
            return self._currents.read("meter", RESTING_BURDEN), self._board_current()

        if self._anchor is None:
            card, self._drawn["B"] = self._in("B", both)
            self._anchor = self._drawn["B"] - card + self._released_card()
        return self._anchor if self._drawn["B"].value else None

    def _released_card(self) -> Reading:
        return self._currents.sample("none", self._vcc, self._limit).amps

    def _in(self, case: str, measure: Callable[[], T]) -> T:
        self._limit_current()
        die = self._bench.die
        command = die.float_pins if case == "none" else partial(die.drive, case)
        return self._die.while_doing(command, measure)

    def _limit_current(self) -> None:
        """An earlier plan may have left the same Vcc on, with a higher limit."""
        self._die.power(afresh=not self._is_limited)
        self._is_limited = True

    def _board_current(self) -> Reading:
        if FEED_METER in self._bench:
            return self._currents.read(FEED_METER)
        return self._bench.supply.current(floored=False).with_advice(ADD_A_FEED_METER)


def wrongly_lit(case: str, lit: Sequence[int]) -> str:
    """What is wrong, such as `with p0 high, LED 9 is dark but should be lit`.

    Empty if all is well.
    """
    wrong = [
        ([led for led in CASES[case] if led not in lit], "dark but should be lit"),
        ([led for led in lit if led not in CASES[case]], "lit but should be dark"),
    ]
    clauses = [f"{_leds_are(leds)} {what}" for leds, what in wrong if leds]
    return f"with {PINS[case]}, {', and '.join(clauses)}" if clauses else ""


def _leds_are(leds: Sequence[int]) -> str:
    *others, last = map(str, leds)
    return f"LEDs {', '.join(others)} and {last} are" if others else f"LED {last} is"


def leds_in(answer: str) -> tuple[int, ...]:
    """The LEDs that an operator's answer names, such as `1 and 9`."""
    if answer.lower() in ("none", "0"):
        return ()
    if not re.fullmatch(r"[1-9]([1-9,;&\s]|and)*", answer.lower()):
        raise InputError(f"{answer!r} names no LEDs; write numbers from 1 to 9, or none")
    return tuple(sorted({int(digit) for digit in re.findall("[1-9]", answer)}))
