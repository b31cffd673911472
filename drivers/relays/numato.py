"""Numato USB relay modules of up to 32 channels.

Commands: Numato's sample code. The board echoes each one, and ends its reply with a prompt.
"""

from pydantic import PositiveInt, field_validator

from drivers.connections import Connections
from drivers.links.bursts import read_last
from drivers.settings import RelayChannels, Seconds, SerialSettings

NAMES = b"0123456789ABCDEFGHIJKLMNOPQRSTUV"
REPLY_GAP = 0.03


class Numato:
    class Settings(SerialSettings, RelayChannels):
        baud: PositiveInt = 19200
        timeout: Seconds = 1.0

        @field_validator("channels")
        @classmethod
        def _have_names(cls, channels: dict[str, int]) -> dict[str, int]:
            if max(channels.values()) > len(NAMES):
                raise ValueError(f"should count from 1 to {len(NAMES)}")
            return channels

    def __init__(self, settings: Settings, connections: Connections) -> None:
        self._link = connections.link(settings)
        self.identity = "Numato relay module (as the bench file says)"
        self._link.exchange(self._end_line)

    def switch(self, channel: int, on: bool) -> None:
        """It does not wait for an echo, so that a mute board holds up no other safe step."""
        command = b"relay %s %c" % (b"on" if on else b"off", NAMES[channel - 1])
        self._link.exchange(lambda: self._tell(command), self._end_line)

    def is_on(self, channel: int) -> bool:
        command = b"relay read %c" % NAMES[channel - 1]
        return self._link.exchange(lambda: self._ask(command), self._end_line) == b"on"

    def _tell(self, command: bytes) -> None:
        self._link.send(command + b"\r")
        self._link.read_until_silent(REPLY_GAP)

    def _ask(self, command: bytes) -> bytes:
        self._link.read_until_silent(0)
        self._link.send(command + b"\r")
        advice = "check the address and `channels` in the bench file"
        return read_last(self._link, command + rb"\s+(on|off)\s+>", REPLY_GAP, advice)[1]

    def _end_line(self) -> None:
        """Half a line, left by a killed run or a modem manager, would spoil the next command."""
        self._tell(b"")
