"""Drivers on a scripted wire. Its bytes come from makers' guides and other drivers' sources."""

from collections import deque

import pytest

from drivers.clock import VirtualClock
from drivers.connections import Connections
from drivers.links.link import Link
from drivers.links.wire_log import WireLog
from drivers.settings import LibrarySettings


def _bytes(text):
    return text.encode("latin-1") if isinstance(text, str) else text


class Transcript:
    """A port that must be sent exactly these requests. Each is bare, or paired with its reply."""

    def __init__(self):
        self.clock = VirtualClock()
        self.waiting, self.unread, self.seconds = deque(), b"", []

    def expect(self, *steps):
        self.waiting.extend(step if isinstance(step, tuple) else (step, b"") for step in steps)

    def scpi(self, *steps, check=("SYST:ERR?\n", '0,"No error"\n')):
        """Lines, each followed by the look that shows the driver to be in step."""
        for step in steps:
            lines = [step] if isinstance(step, str) else step
            self.expect(tuple(f"{line}\n" for line in lines) if lines[1:] else f"{step}\n", check)

    def open(self, driver, modules=None, **keys):
        settings, module = driver.Settings(**keys), (modules or {}).__getitem__

        def open_port():
            is_library = isinstance(settings, LibrarySettings)
            return settings.open_through(module, "table") if is_library else self

        link = Link(
            "table", open_port, getattr(settings, "timeout", 1), self.clock, WireLog(self.clock)
        )
        return driver(settings, Connections("table", self.clock, lambda _: link, module))

    def write(self, data):
        assert self.waiting, f"{data!r} was not expected"
        request, reply = self.waiting.popleft()
        assert data == _bytes(request)
        self.unread += _bytes(reply)
        self.seconds.append(self.clock.now_ns() / 1e9)

    def read(self, timeout):
        data, self.unread = self.unread, b""
        if not data:
            self.clock.sleep(timeout)
        return data

    def close(self):
        pass

    def gap(self, before=-1):
        """The seconds from the last request but one to the last."""
        return round(self.seconds[before] - self.seconds[before - 1], 6)


@pytest.fixture
def transcript():
    yield (script := Transcript())
    assert not script.waiting
