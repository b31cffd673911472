"""The conveyor, seen through the pulses of its infra-red gate."""

import math
from dataclasses import dataclass
from functools import partial
from typing import cast

import numpy as np
from numpy.typing import NDArray

from drivers.edges import Edges
from drivers.errors import BoardFault
from drivers.reading import Reading
from rig.bench.bench import Bench
from rig.bench.pulse_watch import has_stopped
from rig.bench.roles.capture import GuardedCapture
from rig.devices.dice_o_matic import MOTOR
from rig.devices.dice_o_matic.specification import specification_of
from rig.devices.dice_o_matic.triggers import PITCH
from rig.signals import analyse_pulses

LOOK_PERIODS = 8
MAX_LOOKS = 6
STEADY = 0.01
UP_TO_SPEED = 0.9


@dataclass(frozen=True)
class Speed:
    chain: Reading
    unevenness: Reading
    """The longest period less the shortest, as a share of the mean."""
    run_up: Reading
    """The time from the command to nine tenths of full speed."""


class Conveyor:
    def __init__(self, bench: Bench) -> None:
        self._bench = bench
        self.specification = specification_of(bench)
        self._look = LOOK_PERIODS * self.specification.period

    @property
    def _gate(self) -> GuardedCapture:
        return cast(GuardedCapture, self._bench.ir_sync)

    def run_up(self) -> None:
        """Starts the motor and waits for a steady speed. If none comes, the jitter will show it."""
        self._bench.relays.on(MOTOR)
        period = math.nan
        for _ in range(MAX_LOOKS):
            last, period = period, analyse_pulses(self.watch(self._look)).period.value
            if math.isclose(last, period, rel_tol=STEADY):
                return

    def measure_speed(self, seconds: float) -> Speed:
        """Starts the motor, lets it settle, and then times the chain for this long."""
        with self._gate.unbroken() as seen:
            began_ns, _ = self._bench.timed(partial(self._bench.relays.on, MOTOR))
            self.watch(self._look)
            train = analyse_pulses(self.watch(seconds))
        pulses = np.concatenate([e["sync"].rising * float(e["sync"].tick) for e in seen])
        period = train.period
        return Speed(
            PITCH / period,
            train.jitter_pp / period,
            _run_up(pulses - began_ns / 1e9, period.value),
        )

    def watch(self, seconds: float) -> Edges:
        """The sync pulses. A jam ends the watch at once, and stops the motor."""
        silence = self.specification.jam_seconds
        edges = self._gate.capture(seconds, max_silence=silence)["sync"]
        if has_stopped(edges, silence):
            self._bench.relays.off(MOTOR)
            raise BoardFault(f"jam: no sync pulse for {silence} s with the motor on", code="jam")
        return edges


def _run_up(pulses: NDArray[np.float64], period: float) -> Reading:
    """The speed is known only once a period, so it was reached at some time in the last two."""
    fast = pulses[1:][np.diff(pulses) <= period / UP_TO_SPEED]
    return Reading(float(fast[0]) - period if len(fast) else math.nan, period, "s")


class RecordedConveyor(Conveyor):
    """A conveyor whose pulses were recorded, so that there is no motor to start or to stop."""

    def run_up(self) -> None:
        pass

    def watch(self, seconds: float) -> Edges:
        return self._gate.capture(seconds)["sync"]
