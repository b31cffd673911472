"""The die as its probe sees it, while the controller scans."""

from collections.abc import Callable
from typing import TypeVar

from drivers.edges import Traces
from drivers.errors import BoardFault
from drivers.reading import engineering
from drivers.roles import DieWasReset
from rig.bench.bench import Bench

T = TypeVar("T")

TAKES_EFFECT = 0.02  # seconds: a face begins with the next frame


class Display:
    def __init__(self, bench: Bench, vcc: float) -> None:
        self._bench, self._vcc = bench, vcc

    def watch_face(self, face: int, seconds: float, turned: bool = False) -> Traces:
        return self.while_doing(
            lambda: self._bench.die.show(face, turned),
            lambda: self._bench.die_probe.capture(seconds),
        )

    def while_doing(self, command: Callable[[], None], measure: Callable[[], T]) -> T:
        """A measurement during which the die was reset is thrown away and taken once more."""
        for _ in range(2):
            try:
                return self._try(command, measure)
            except DieWasReset:
                self._bench.supply.voltage()  # if the supply is the cause, this says so
        raise BoardFault(f"the die keeps resetting at {engineering(self._vcc, 'V')}")

    def _try(self, command: Callable[[], None], measure: Callable[[], T]) -> T:
        bench = self._bench
        if bench.supply.setpoint != self._vcc:
            bench.supply.apply(self._vcc)
        command()
        bench.clock.sleep(TAKES_EFFECT)
        result = measure()
        bench.supply.voltage()  # still on, and out of its current limit
        bench.die.confirm()
        return result


class RecordedDisplay:
    """Hands over the recording, whatever face it shows."""

    def __init__(self, bench: Bench) -> None:
        self._bench = bench

    def watch_face(self, face: int, seconds: float, turned: bool = False) -> Traces:
        return self._bench.die_probe.capture(seconds)
