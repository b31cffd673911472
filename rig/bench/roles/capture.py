"""The role `capture`: it watches logic signals, and its results are kept in the run's folder."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

from drivers import captures
from drivers.captures.role import Capture, CaptureFunction, UnbrokenCapture
from drivers.edges import Traces
from drivers.errors import BenchError, InputError
from drivers.links.wire_log import Event
from rig.bench.guard import BenchContext, Guard
from rig.bench.tables import Table

MAX_SECONDS = 24 * 3600
GLANCE_SECONDS = 0.05
CONTRACT_SECONDS = 0.2


def log_name(table: str) -> str:
    """Captures are logged apart from the exchanges of a scope that fetches them."""
    return f"{table}.capture"


class GuardedCapture(Guard):
    """An instrument that gives the edges on its channels."""

    def __init__(
        self, name: str, driver: Capture, channels: Iterable[str], bench: BenchContext
    ) -> None:
        super().__init__(name, driver)
        self.channels = list(channels)
        self._driver, self._log, self._keep = driver, bench.log, bench.save_capture
        self._look: CaptureFunction = driver.capture
        self._keeping = True

    def capture(self, seconds: float, max_silence: float | None = None) -> Traces:
        """Watches for `seconds`, and returns the `Edges` of each channel by its name.

        It may end early, after `max_silence` seconds with no edge. Lost edges are a `BenchError`.
        """
        if not 0 < seconds <= MAX_SECONDS:
            raise InputError(f"{self._name} cannot capture for {seconds} s: ask for up to a day")
        try:
            traces = self._look(seconds, max_silence)
        except BenchError as error:
            self._log.add(log_name(self._name), Event.FAILED, str(error))
            raise
        if self._keeping:
            self._log.add(log_name(self._name), Event.CAPTURED, self._keep(self._name, traces))
        return traces

    def capture_while(self, seconds: float, action: Callable[[], None]) -> Traces:
        """The edges during `action`, and for `seconds` after it."""
        with self.unbroken():
            action()
            return self.capture(seconds)

    @contextmanager
    def unbroken(self, keep: bool = True) -> Iterator[deque[Traces]]:
        """Inside, no edge is missed: each capture starts where the last one stopped.

        Every result also joins the queue, even one that a relay's interlock asked for.
        Without `keep` none is saved, so a watch of weeks fills no disk, and cannot be replayed.
        """
        if not isinstance(self._driver, UnbrokenCapture):
            raise BenchError(f'{self._name} cannot watch without a break; use driver = "gpiod"')
        queue: deque[Traces] = deque()

        def look_and_tell(seconds: float, max_silence: float | None) -> Traces:
            queue.append(look(seconds, max_silence))
            return queue[-1]

        with self._driver.watch() as look:
            self._look, self._keeping = look_and_tell, keep
            try:
                yield queue
            finally:
                self._look, self._keeping = self._driver.capture, True

    def glance(self) -> str:
        traces = self.capture(GLANCE_SECONDS).items()
        return ", ".join(f"{name} {edges.initial.name.lower()}" for name, edges in traces)


def watches_each_channel_for_as_long_as_asked(capture: GuardedCapture) -> None:
    watched = {name: edges.seconds for name, edges in capture.capture(CONTRACT_SECONDS).items()}
    if list(watched) != capture.channels or min(watched.values()) < CONTRACT_SECONDS * 0.99:
        raise BenchError(f"asked for {CONTRACT_SECONDS} s, it gave {watched}")


class CaptureTable(Table):
    drivers = captures.DRIVERS
    protocol = Capture
    guards_every_driver = True
    contract = (watches_each_channel_for_as_long_as_asked,)

    def guard(self, driver: Capture, bench: BenchContext) -> GuardedCapture:
        return GuardedCapture(self.name, driver, self.channels, bench)
