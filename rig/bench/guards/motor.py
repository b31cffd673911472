"""No relay board senses its contacts, so the sync pulses are the only witness of the motor."""

from collections.abc import Callable

from drivers.edges import Edges
from drivers.errors import BenchError, BoardFault
from rig.bench.guards.capture import Capture
from rig.bench.safety import State

JAM_SECONDS = 0.94  # three of the conveyor's periods
FIRST_PULSE_SECONDS = 2.0
LOOK_SECONDS = 0.5
COAST_SECONDS = 1.5


def has_stopped(edges: Edges) -> bool:
    last = int(edges.ticks[-1]) if len(edges.ticks) else edges.start
    return float((edges.stop - last) * edges.tick) >= JAM_SECONDS


class MotorWatch:
    def __init__(self, sync: Callable[[], Capture] | None, running: Callable[[bool], None]) -> None:
        """`sync` opens the sensor, if the bench has one. `running` tells the guardian."""
        self._sync, self._running = sync, running
        self._sensor_is_doubtful = False

    def start(self, switch_on: Callable[[], None]) -> None:
        if not self._sync:
            raise BenchError("the motor may not run unwatched; add [ir_sync] to the bench file")
        sync = self._sync()
        self._running(True)
        self._sensor_is_doubtful = True
        switch_on()
        for _ in range(round(FIRST_PULSE_SECONDS / LOOK_SECONDS)):
            if len(sync.capture(LOOK_SECONDS)["sync"].ticks):
                self._sensor_is_doubtful = False
                return
        raise BoardFault(
            f"no sync pulse within {FIRST_PULSE_SECONDS:g} s of motor on; "
            "look for a jam, the emergency stop or a blocked gate"
        )

    def confirm_stopped(self) -> State:
        self._running(False)
        if not self._sync:
            return State.COMMANDED
        edges = self._sync().capture(COAST_SECONDS + JAM_SECONDS, JAM_SECONDS)["sync"]
        if not has_stopped(edges):
            raise BenchError("its relay is off but sync pulses go on; press the emergency stop")
        # Silence proves nothing from a sensor that was silent with the motor on.
        return State.COMMANDED if self._sensor_is_doubtful else State.CONFIRMED
