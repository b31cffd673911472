"""LCUS relay boards: four-byte frames that begin with A0, through a CH340 chip or as HID reports.

Boards that look alike differ in how they report their state, so the bench file says which.
"""

import re
from collections.abc import Callable
from itertools import pairwise
from typing import Any, Literal

from drivers.clock import Deadline
from drivers.connections import Connections
from drivers.links.bursts import read_burst, read_last
from drivers.links.hid_port import OutputReports, open_device
from drivers.links.link import LinkFault
from drivers.links.port import Port
from drivers.settings import HidSettings, RelayChannels, Seconds, SerialSettings

FRAME_GAP = 0.05  # seconds; frames sent back to back can be lost
STATE_LAG = 0.1  # asked sooner after a frame, a board may report its old state
REPLY_GAP = 0.1
ASK_ALL, ASK_ONE = b"\xff", 5
CHECK_VARIANT = "check `variant` and `channels` in the bench file"


def frame(channel: int, operation: int) -> bytes:
    start = bytes([0xA0, channel, operation])
    return start + bytes([sum(start) & 0xFF])


class Lcus:
    class Settings(SerialSettings, RelayChannels):
        variant: Literal["write_only", "text", "binary", "feedback"] = "write_only"
        timeout: Seconds = 1.0

    def __init__(self, settings: Settings, connections: Connections) -> None:
        self._link = connections.link(settings)
        self._variant = settings.variant
        self._lag = Deadline(self._link.clock, 0)
        self.identity = f"LCUS relay board, {settings.variant} (as the bench file says)"
        self._link.exchange(self._link.open)

    def switch(self, channel: int, on: bool) -> None:
        self._link.exchange(lambda: self._link.send(frame(channel, on)))
        self._lag = Deadline(self._link.clock, STATE_LAG)
        self._link.clock.sleep(FRAME_GAP)

    def is_on(self, channel: int) -> bool | None:
        if self._variant == "write_only":
            return None
        self._link.clock.sleep(self._lag.remaining())
        read = {"text": self._text, "binary": self._binary, "feedback": self._feedback}
        return self._link.exchange(lambda: read[self._variant](channel))

    def _text(self, channel: int) -> bool:
        self._ask(ASK_ALL)
        lines = rb".*CH%d: *(ON|OFF) *\r\n(?:CH\d+: *O[NF]+ *\r\n)*" % channel
        return read_last(self._link, lines, REPLY_GAP, CHECK_VARIANT)[1] == b"ON"

    def _binary(self, channel: int) -> bool:
        """Nothing shows where a stale reply ends, so two in a row have to agree."""
        for before, states in pairwise(self._states() for _ in range(3)):
            if states == before and len(states) >= channel and set(states) <= {0, 1}:
                return bool(states[channel - 1])
        raise LinkFault(f"it answers {states!r}; {CHECK_VARIANT}")

    def _states(self) -> bytes:
        self._ask(ASK_ALL)
        return read_burst(self._link, REPLY_GAP)

    def _feedback(self, channel: int) -> bool:
        self._ask(frame(channel, ASK_ONE))
        either = b"|".join(re.escape(frame(channel, on)) for on in (False, True))
        return read_last(self._link, either, REPLY_GAP, CHECK_VARIANT)[0] == frame(channel, True)

    def _ask(self, request: bytes) -> None:
        self._link.read_until_silent(0)
        self._link.send(request)


class LcusHid:
    class Settings(HidSettings):
        usb_id = (0x5131, 0x2007)

        def open_through(self, module: Callable[[str], Any], name: str) -> Port:
            return OutputReports(open_device(module("hid"), self.usb_id, self.path))

    def __init__(self, settings: Settings, connections: Connections) -> None:
        self._link = connections.link(settings)
        self.identity = "LCUS relay board, HID"
        self._link.exchange(self._link.open)

    def switch(self, channel: int, on: bool) -> None:
        self._link.exchange(lambda: self._link.send(frame(channel, on)))
        self._link.clock.sleep(FRAME_GAP)

    def is_on(self, channel: int) -> None:
        return None
