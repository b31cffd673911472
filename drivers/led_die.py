"""The LED die's serial test port. docs/die-protocol.md defines the protocol."""

import itertools
import re
import string
from typing import Protocol

from drivers.connections import Connections
from drivers.errors import BenchError, InputError
from drivers.links.link import LinkFault
from drivers.settings import Seconds, SerialSettings

CHANNELS = ("A", "B", "C", "D", "E", "p2_low")  # the last has no LED, so it should light nothing
TURNED = 0x10
BOOT_SECONDS = 0.1
REPLY = re.compile(
    rb"(?P<body>(?P<tag>[a-z])(?P<status>[=!])(?P<text>[ -~]*))\*(?P<crc>[0-9A-F]{2})"
)
MAX_STALE_LINES = 8


class DieWasReset(BenchError):
    """The die restarted since it was identified, and so forgot its last command."""


class Die(Protocol):
    """What a driver must do to fill the role `die`."""

    identity: str

    def connect(self) -> None:
        """Greet a die that has just been powered."""

    def show(self, face: int, turned: bool = False) -> None: ...
    def spin(self, speed: int) -> None: ...
    def follow_input(self) -> None: ...
    def drive(self, channel: str) -> None: ...
    def release(self) -> None: ...

    def confirm(self) -> None:
        """Raise unless the last command has been in force ever since it was sent."""


def crc8(data: bytes) -> int:
    crc = 0
    for byte in data:
        crc ^= byte
        for _ in range(8):
            crc = (crc << 1 ^ 0x107) if crc & 0x80 else crc << 1
    return crc


class LedDie:
    class Settings(SerialSettings):
        timeout: Seconds = 1.0  # as for a relay board: its tries outlast a stall of the USB adapter

    def __init__(self, settings: SerialSettings, connections: Connections) -> None:
        self._link = connections.link(settings)
        self._tags = itertools.cycle(string.ascii_lowercase)
        self._in_force: str | None = None
        self.identity = "not asked, since it was never powered"
        self._link.exchange(self._link.open)

    def connect(self) -> None:
        self._link.clock.sleep(BOOT_SECONDS)
        identity = self._ask("I00")
        if not identity.startswith("LED-DIE,1,"):
            raise BenchError(f"{self._link.name}: {identity!r} is no LED die of protocol 1")
        self.identity, self._in_force = identity, "R00"

    def show(self, face: int, turned: bool = False) -> None:
        if face not in range(1, 7):
            raise InputError(f"a die has no face {face!r}: choose from 1 to 6")
        self._command("F", int(face) + TURNED * turned)

    def spin(self, speed: int) -> None:
        if speed not in range(256):
            raise InputError(f"the die cannot spin at {speed!r}: choose from 0 to 255")
        self._command("S", int(speed))

    def follow_input(self) -> None:
        self._command("A", 0)

    def drive(self, channel: str) -> None:
        if channel not in CHANNELS:
            raise InputError(f"the die has no channel {channel!r}: choose from A to E, or p2_low")
        self._command("C", CHANNELS.index(channel) + 1)

    def release(self) -> None:
        if self._in_force:  # a die that we never greeted may well be unpowered
            self._command("R", 0)

    def try_pull_ups(self) -> list[int] | None:
        """The level of p0 to p2, each on its pull-up. None from firmware that cannot tell."""
        if (reply := self._ask("P00", if_unknown="")) == "":
            return None
        if not re.fullmatch("P0[0-7]", reply):
            raise BenchError(f"{self._link.name} answered P00 with {reply}")
        self._in_force = "R00"
        return [int(reply[2]) >> pin & 1 for pin in range(3)]

    def confirm(self) -> None:
        if (actual := self._ask("Q00")) != self._in_force:
            raise BenchError(f"{self._link.name} is doing {actual}, not {self._in_force}")

    def _command(self, letter: str, argument: int) -> None:
        command = f"{letter}{argument:02X}"
        if (echo := self._ask(command)) != command:
            raise BenchError(f"{self._link.name} took {command} for {echo}")
        self._in_force = command

    def _ask(self, command: str, if_unknown: str | None = None) -> str:
        try:
            accepted, text = self._link.exchange(lambda: self._talk(command), self._end_line)
        except BenchError as error:
            raise BenchError(f"{error} (the fault is in the die or its cable)") from None
        if text == "RESET" and not accepted:
            raise DieWasReset(f"{self._link.name} was reset")
        if text == "COMMAND" and not accepted and if_unknown is not None:
            return if_unknown
        if not accepted:
            raise BenchError(f"{self._link.name} refused {command}: bad {text.lower()}")
        return text

    def _talk(self, command: str) -> tuple[bool, str]:
        request = (next(self._tags) + command).encode()
        self._link.send(b"%s*%02X\n" % (request, crc8(request)))
        for _ in range(MAX_STALE_LINES):
            line = self._link.read_until(b"\n")
            reply = REPLY.fullmatch(line)
            if not reply or crc8(reply["body"]) != int(reply["crc"], 16):
                raise LinkFault(f"the reply {line!r} is damaged")
            if reply["tag"] == request[:1]:
                return reply["status"] == b"=", reply["text"].decode()
        raise LinkFault("it answers only earlier requests")

    def _end_line(self) -> None:
        """Clear both ends of half a line. Reopening the port might reset the board."""
        self._link.send(b"\n")
        self._link.read_until_silent(0.05)
