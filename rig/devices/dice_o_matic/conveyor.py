"""The conveyor, seen through the pulses of its infra-red gate."""

import math

from drivers.edges import Edges
from drivers.errors import BoardFault
from rig.bench.bench import Bench
from rig.bench.guards.motor import JAM_SECONDS, has_stopped
from rig.bench.safety import MOTOR
from rig.signals import analyse_pulses

LOOK_SECONDS = 2.5
MOST_LOOKS = 6
STEADY = 0.01


class Conveyor:
    def __init__(self, bench: Bench) -> None:
        self._bench = bench

    def run_up(self) -> None:
        """Starts the motor and waits for a steady speed. If none comes, the jitter will show it."""
        self._bench.relays.on(MOTOR)
        period = math.nan
        for _ in range(MOST_LOOKS):
            last, period = period, analyse_pulses(self.watch(LOOK_SECONDS)).period.value
            if math.isclose(last, period, rel_tol=STEADY):
                return

    def watch(self, seconds: float) -> Edges:
        """The sync pulses. A jam ends the watch at once, and stops the motor."""
        edges = self._bench.ir_sync.capture(seconds, max_silence=JAM_SECONDS)["sync"]
        if has_stopped(edges):
            self._bench.relays.off(MOTOR)
            raise BoardFault(f"jam: no sync pulse for {JAM_SECONDS} s with the motor on")
        return edges


class RecordedConveyor(Conveyor):
    """Hands over the recording: there is no motor to start or to stop."""

    def run_up(self) -> None:
        pass

    def watch(self, seconds: float) -> Edges:
        return self._bench.ir_sync.capture(seconds)["sync"]
