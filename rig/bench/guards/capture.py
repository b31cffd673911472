"""A capture whose every result is kept in the run's folder."""

from collections.abc import Callable
from functools import partial
from inspect import signature

from drivers import roles
from drivers.edges import Traces
from drivers.errors import BenchError, InputError
from drivers.links.wire_log import Event, WireLog

LONGEST_SECONDS = 24 * 3600


def log_name(table: str) -> str:
    """Captures are logged apart from the exchanges of a scope that fetches them."""
    return f"{table}.capture"


class Capture:
    def __init__(
        self, name: str, driver: roles.Capture, log: WireLog, keep: Callable[[str, Traces], str]
    ) -> None:
        self._name, self._driver, self._log, self._keep = name, driver, log, keep

    def capture(self, seconds: float, max_silence: float | None = None) -> Traces:
        """The edges on each channel. It may end early, after `max_silence` with no edge."""
        return self._kept(seconds, partial(self._driver.capture, seconds, max_silence))

    def capture_while(self, seconds: float, action: Callable[[], None]) -> Traces:
        """Does `action` once the watch has begun. Only captures on this computer's GPIO can."""
        capture: Callable[..., Traces] = self._driver.capture
        if "meanwhile" not in signature(capture).parameters:
            raise InputError(f'{self._name} cannot watch while the rig acts; use driver = "gpiod"')
        return self._kept(seconds, partial(capture, seconds, meanwhile=action))

    def _kept(self, seconds: float, capture: Callable[[], Traces]) -> Traces:
        if not 0 < seconds <= LONGEST_SECONDS:
            raise InputError(f"{self._name} cannot capture for {seconds} s: ask for up to a day")
        try:
            traces = capture()
        except BenchError as error:
            self._log.add(log_name(self._name), Event.FAILED, str(error))
            raise
        self._log.add(log_name(self._name), Event.CAPTURED, self._keep(self._name, traces))
        return traces
