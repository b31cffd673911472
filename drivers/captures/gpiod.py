"""Edges through libgpiod 2, stamped by the kernel in its interrupt handler.

Debouncing stays off: it would stamp an edge when its timer ends, and hide short pulses.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from drivers.captures.edge_stream import EdgeStream
from drivers.captures.role import CaptureFunction
from drivers.connections import Connections
from drivers.edges import Traces
from drivers.errors import BenchError
from drivers.gpio_chip import header_chip
from drivers.links.port import keep_from_children
from drivers.settings import GpioLines, Seconds

EVENT_BUFFER = 1024  # the kernel's most; by default it keeps 16 a line


class GpiodCapture:
    class Settings(GpioLines):
        chip: str | None = None
        stamp_error: Seconds = 20e-6
        """A Pi 5 stamps its interrupts 7 to 20 µs late."""

    def __init__(self, settings: Settings, connections: Connections) -> None:
        self._settings = settings
        self._name, self._clock = connections.name, connections.clock
        self._gpiod = connections.module("gpiod")
        self._names = {line: name for name, line in settings.channels.items()}
        try:
            self._chip = settings.chip or header_chip(self._gpiod, self._name)
            self._request().release()
        except OSError as error:
            raise BenchError(f"{self._name}: cannot use its GPIO lines: {error}") from error
        self.identity = f"gpiod {self._gpiod.__version__} on {self._chip}"

    def capture(self, seconds: float, max_silence: float | None = None) -> Traces:
        with self.watch() as look:
            return look(seconds, max_silence)

    @contextmanager
    def watch(self) -> Iterator[CaptureFunction]:
        with self._explained():
            request = self._request()
        keep_from_children(request, "release")
        with request:
            with self._explained():
                stream = EdgeStream(self._name, self._levels(request), self._clock)
            self._counts = dict.fromkeys(self._names, 0)
            yield partial(self._look, request, stream)

    def _look(
        self, request: Any, stream: EdgeStream, seconds: float, max_silence: float | None
    ) -> Traces:
        stream.begin(seconds, max_silence)
        with self._explained():
            self._collect(request, stream)
        return stream.traces(self._settings.stamp_error)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise BenchError(f"{self._name}: cannot read its GPIO lines: {error}") from error

    def _request(self) -> Any:
        line = self._gpiod.line
        both_edges = self._gpiod.LineSettings(
            direction=line.Direction.INPUT, edge_detection=line.Edge.BOTH
        )
        return self._gpiod.request_lines(
            self._chip,
            config={tuple(self._names): both_edges},
            consumer="dice-rig",
            event_buffer_size=EVENT_BUFFER,
        )

    def _levels(self, request: Any) -> dict[str, int]:
        active = self._gpiod.line.Value.ACTIVE
        return {name: int(request.get_value(line) == active) for line, name in self._names.items()}

    def _collect(self, request: Any, stream: EdgeStream) -> None:
        remaining = stream.remaining()
        while True:
            if request.wait_edge_events(remaining):
                self._read(request, stream)
            # One look with no time left fetches what was queued while we were busy.
            looked_last, remaining = not remaining, stream.remaining()
            if looked_last and not remaining:
                return

    def _read(self, request: Any, stream: EdgeStream) -> None:
        rising = self._gpiod.EdgeEvent.Type.RISING_EDGE
        for event in request.read_edge_events(EVENT_BUFFER):
            # Each line has its own kernel thread, so only its own numbers arrive in order.
            self._counts[event.line_offset] += 1
            # A full buffer silently drops its oldest.
            if lost := event.line_seqno - self._counts[event.line_offset]:
                raise BenchError(
                    f"{self._name} lost {lost} edges: the kernel's buffer "
                    "overflowed. Unload this computer, or use a logic analyser"
                )
            level = int(event.event_type == rising)
            stream.add(self._names[event.line_offset], event.timestamp_ns, level)
