"""The motor, run under a watch that misses no sync pulse and tells the controller of each."""

from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager

from drivers.edges import Edges, Traces
from drivers.errors import BoardFault
from rig.bench.bench import Bench
from rig.devices.dice_o_matic import MOTOR
from rig.devices.dice_o_matic.controller import Controller

LOOK_SECONDS = 0.25
MIN_LOOK_SECONDS = 0.001


class Drive:
    def __init__(self, bench: Bench, controller: Controller) -> None:
        self._bench, self._controller = bench, controller
        self._seen: deque[Traces] = deque()
        self.now = 0
        """The end of the last look."""

    @contextmanager
    def running(self, keep: bool) -> Iterator[None]:
        """Runs the motor for the block. If the chain never moves, it begins already halted."""
        with self._bench.ir_sync.unbroken(keep) as self._seen:
            try:
                self._start()
                yield
            except BaseException:
                self._bench.make_safe()  # it hides no exception behind one of its own
                raise
            self._stop()

    def look(self) -> list[int]:
        """Waits briefly, never past the time of a jam, and gives the pulses of new buckets."""
        left = (self._controller.jam_due - self._bench.clock.now_ns()) / 1e9
        self._bench.ir_sync.capture(min(LOOK_SECONDS, max(left, MIN_LOOK_SECONDS)))
        pulses = list(filter(self._controller.see_pulse, self._new_pulses()))
        self._controller.see_time(self.now)
        return pulses

    def _start(self) -> None:
        try:
            self._bench.relays.on(MOTOR)
        except BoardFault:
            self._controller.see_start(None)
        else:
            self._controller.see_start(max(self._new_pulses(), default=self.now))

    def _stop(self) -> None:
        self._bench.relays.off(MOTOR)

    def _new_pulses(self) -> list[int]:
        pulses: list[int] = []
        while self._seen:
            edges = self._seen.popleft()["sync"]
            pulses += [_nanoseconds(tick, edges) for tick in edges.rising.tolist()]
            self.now = _nanoseconds(edges.stop, edges)
        return pulses


def _nanoseconds(ticks: int, edges: Edges) -> int:
    return ticks * edges.tick.numerator * 10**9 // edges.tick.denominator
