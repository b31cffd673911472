"""LCUS relay boards: a CH340 serial chip and four-byte frames that begin with A0.

Boards that look alike differ in whether they report their state, so the bench file says which.
"""

import re
from typing import Literal

from drivers.connections import Connections
from drivers.links.link import LinkFault
from drivers.settings import RelayChannels, SerialSettings

FRAME_GAP = 0.05  # seconds; frames sent back to back can be lost
REPLY_GAP = 0.1


class Lcus:
    class Settings(SerialSettings, RelayChannels):
        variant: Literal["write_only", "text"] = "write_only"

    def __init__(self, settings: Settings, connections: Connections) -> None:
        self._link = connections.link(settings)
        self._variant = settings.variant
        self.identity = f"LCUS relay board, {settings.variant} (as the bench file says)"
        self._link.exchange(self._link.open)

    def switch(self, channel: int, on: bool) -> None:
        frame = bytes([0xA0, channel, on])
        self._link.exchange(lambda: self._send(frame + bytes([sum(frame) & 0xFF])))

    def is_on(self, channel: int) -> bool | None:
        if self._variant == "write_only":
            return None
        return self._link.exchange(lambda: self._read_state(channel))

    def _send(self, data: bytes) -> None:
        self._link.send(data)
        self._link.clock.sleep(FRAME_GAP)

    def _read_state(self, channel: int) -> bool:
        self._link.read_until_silent(0)
        self._link.send(b"\xff")
        reply = self._link.read_exactly(1) + self._link.read_until_silent(REPLY_GAP)
        # If a late reply came first, the last one is ours.
        if states := re.findall(rb"CH%d: *(ON|OFF) *\r\n" % channel, reply):
            return bool(states[-1] == b"ON")
        raise LinkFault(f"{reply!r} has no state for relay {channel}; check `variant`")
