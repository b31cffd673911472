"""Edges through RPi.GPIO, or rpi-lgpio under the same name.

Its callbacks bring neither time nor level, so both are read when Python gets round to them.
That serves the conveyor's three pulses a second, and cannot resolve the die's 1 ms slots.
"""

from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial

from drivers.captures.edge_stream import EdgeStream
from drivers.captures.role import CaptureFunction
from drivers.connections import Connections
from drivers.edges import Traces
from drivers.errors import BenchError
from drivers.settings import GpioLines, Seconds

POLL_SECONDS = 0.05


class RpiGpioCapture:
    class Settings(GpioLines):
        stamp_error: Seconds = 500e-6
        """Callbacks are reported to scatter by about 100 µs, and at times by far more."""

    def __init__(self, settings: Settings, connections: Connections) -> None:
        self._stamp_error = settings.stamp_error
        self._name, self._clock = connections.name, connections.clock
        self._gpio = connections.module("RPi.GPIO")
        self._names = {line: name for name, line in settings.channels.items()}
        self._seen: deque[tuple[str, int, int]] = deque()
        self.identity = f"RPi.GPIO {self._gpio.VERSION}"

    def capture(self, seconds: float, max_silence: float | None = None) -> Traces:
        with self.watch() as look:
            return look(seconds, max_silence)

    @contextmanager
    def watch(self) -> Iterator[CaptureFunction]:
        try:
            yield partial(self._look, EdgeStream(self._name, self._claim(), self._clock))
        finally:
            with suppress(Exception):  # rpi-lgpio fails again on a line that it could not claim
                self._gpio.cleanup(list(self._names))

    def _look(self, stream: EdgeStream, seconds: float, max_silence: float | None) -> Traces:
        stream.begin(seconds, max_silence)
        while remaining := stream.remaining():
            self._clock.sleep(min(remaining, POLL_SECONDS))
            while self._seen:
                stream.add(*self._seen.popleft())
        return stream.traces(self._stamp_error)

    def _claim(self) -> dict[str, int]:
        gpio = self._gpio
        self._seen.clear()
        try:
            gpio.setmode(gpio.BCM)
            for line in self._names:
                gpio.setup(line, gpio.IN)
                gpio.add_event_detect(line, gpio.BOTH, callback=self._on_edge)
        except Exception as error:  # rpi-lgpio raises a class of its own
            raise BenchError(
                f"{self._name}: {error}. RPi.GPIO sees no edges on a Pi 5 or from kernel 6.6 on; "
                'use driver = "gpiod"'
            ) from error
        return {name: gpio.input(line) for line, name in self._names.items()}

    def _on_edge(self, line: int) -> None:
        self._seen.append((self._names[line], self._clock.now_ns(), self._gpio.input(line)))
