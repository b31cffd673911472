"""Every decision of the running machine. It is told what happened and when, and touches nothing.

    RESTING --(the bank runs low)--> ROLLING --(the bank is full)--> RESTING
                                     ROLLING --(any trouble)-------> HALTED

Nothing leads out of HALTED. Times are nanoseconds on the bench's clock.
"""

from collections import deque
from dataclasses import dataclass
from enum import StrEnum
from statistics import median

from drivers.errors import InputError
from rig.devices.dice_o_matic.specification import ORIGINAL, Specification
from rig.devices.dice_o_matic.vision.frame_result import Doubt, FrameResult
from rig.devices.fairness.watch import BiasWatch, LagWatch

MIN_GAP, MAX_GAP = 0.6, 1.15
"""Bounds on the time between pulses, in periods.

A pulse that comes sooner would show the last bucket again.
"""
PERIODS_KEPT, BUCKETS_KEPT = 16, 100


class State(StrEnum):
    RESTING = "resting"
    ROLLING = "rolling"
    HALTED = "halted"


class Trouble(StrEnum):
    JAM = "jam: the sync pulses stopped with the motor on; free the chain, or check the gate"
    NO_PULSES = (
        "jam, dead motor or dead gate: no sync pulse came at the start; see whether the chain moves"
    )
    SLIP = (
        "slipping clutch: the chain runs over 15 % slow; tighten the coupling, "
        "or if that is its speed, give its period under [dice_o_matic]"
    )
    STARVED = "starved hopper: the buckets come up empty; look for dice stalled on the ramp"
    DARK = "failed lights: the pictures are dark; check the lights and their relay"
    DROPPED = "dropped frames: pulses bring no picture; check the camera's cable and trigger"
    UNREADABLE = (
        "unreadable pictures: half give no roll; clean the lens, and check the palette or read_by"
    )
    BIASED = "biased rolls: face {face} is past the tolerance; check the dice and their paint"
    ECHO = "dice that do not tumble: {echo}; check the ramp's slope"


MAX_BUCKETS = {
    Trouble.DARK: 4,
    Trouble.DROPPED: 9,
    Trouble.STARVED: 47,  # three times as many as ride between a refilled hopper and the camera
    Trouble.UNREADABLE: 49,
}
"""How many of the last hundred buckets may show each trouble."""


@dataclass(frozen=True)
class Band:
    """The bank's levels, in rolls: the machine starts below `low`, and stops at `full`."""

    low: int = 920_000
    full: int = 1_000_000

    def __post_init__(self) -> None:
        if not 0 < self.low <= self.full:
            raise InputError(f"the low level must lie between 1 and the full one, {self.full:,}")


USUAL_BAND = Band()


class Controller:
    def __init__(self, band: Band = USUAL_BAND, specification: Specification = ORIGINAL) -> None:
        self.specification, self._period_ns = specification, specification.period * 1e9
        self.band, self.state = band, State.RESTING
        self.trouble: Trouble | None = None
        self._bias, self._lags = BiasWatch(sides=6), LagWatch()
        self._last_pulse = 0
        self._periods: deque[int] = deque(maxlen=PERIODS_KEPT)
        self._buckets: deque[Trouble | None] = deque(maxlen=BUCKETS_KEPT)

    @property
    def jam_due(self) -> int:
        """The time at which silence becomes a jam."""
        return self._last_pulse + round(self.specification.jam_seconds * 1e9)

    @property
    def period(self) -> float | None:
        """The recent time between sync pulses, in seconds."""
        return median(self._periods) / 1e9 if self._periods else None

    def see_stock(self, stock: int | None) -> None:
        """Starts or rests by the rolls in the bank and on their way. None is an unknown bank."""
        if stock is None or self.state is State.HALTED:
            return
        if stock < self.band.low:
            self.state = State.ROLLING
        elif stock >= self.band.full:
            self.state = State.RESTING

    def see_start(self, first_pulse: int | None) -> None:
        """Takes the time of a start's first pulse, and halts if none came."""
        self._periods.clear()
        self._buckets.clear()
        if first_pulse is None:
            self._halt(Trouble.NO_PULSES)
        else:
            self._last_pulse = first_pulse

    def see_pulse(self, at: int) -> bool:
        """Takes a pulse's time, and says whether it stands for a new bucket."""
        self.see_time(at)
        if at - self._last_pulse < MIN_GAP * self._period_ns:
            return False
        self._periods.append(at - self._last_pulse)
        self._last_pulse = at
        is_slow = median(self._periods) > MAX_GAP * self._period_ns
        if is_slow and len(self._periods) == PERIODS_KEPT:
            self._halt(Trouble.SLIP)
        return True

    def see_time(self, now: int) -> None:
        """Halts if the silence is a jam. Every pulse until `now` must have been told."""
        if now >= self.jam_due:
            self._halt(Trouble.JAM)

    def see_bucket(self, frame_result: FrameResult | None) -> None:
        """Takes what a bucket's picture showed, or None if it never came."""
        self._buckets.append(trouble := _trouble_of(frame_result))
        if trouble and self._buckets.count(trouble) > MAX_BUCKETS[trouble]:
            self._halt(trouble)

    def see_block(self, rolls: list[int]) -> bool:
        """Tests a block for bias and echoes, and says whether blocks may still be banked."""
        self._bias.add(rolls)
        self._lags.add(rolls)
        if self._bias.exceeded:
            self._halt(Trouble.BIASED)
        if self._lags.found:
            self._halt(Trouble.ECHO)
        return not (self._bias.exceeded or self._lags.found)

    def explain(self) -> str:
        """The trouble, in words."""
        return (self.trouble or "").format(face=self._bias.suspect, echo=self._lags.found)

    def _halt(self, trouble: Trouble) -> None:
        self.state, self.trouble = State.HALTED, self.trouble or trouble


def _trouble_of(frame_result: FrameResult | None) -> Trouble | None:
    if frame_result is None:
        return Trouble.DROPPED
    if frame_result.refusal is Doubt.DARK:
        return Trouble.DARK
    if frame_result.empty:
        return Trouble.STARVED
    return None if frame_result.faces else Trouble.UNREADABLE
