"""Korad KA3005P and its one-channel kin, also sold by Tenma, Velleman, RND and Stamos.

Commands and pauses: those of libsigrok's driver. Nothing has a terminator, nothing reports an
error, and a command that comes too early is lost. So each reply must have exactly its shape.
"""

import re
from contextlib import suppress

from drivers.accuracy import Accuracy
from drivers.clock import Deadline
from drivers.connections import Connections
from drivers.errors import BenchError
from drivers.links.bursts import read_burst, read_last
from drivers.links.link import SILENCE, LinkFault
from drivers.settings import Seconds, SerialSettings
from drivers.supplies.role import ALL_ACCURACIES, SupplySpec

MODEL = (
    rb"KORAD ?K[AD][36]005P|RND ?320-K[AD]3005P|TENMA ?72-(?:2535|2540|2550|2705|2710)"
    rb"|VELLEMAN ?(?:LAB)?PS3005D|S-LS-31"
)
MAKERS = rb"KORAD|TENMA|RND|VELLEMAN"
IDENTITY = rb".*(?P<identity>(?:%s)[ -~]*)[\x00-\x1f\x80-\xff]*" % MODEL
VOLTS = rb"(\d\d\.\d\d)"
AMPS = rb"(\d\.\d{3}).?"  # V2.0 adds a byte of its identity, which may be a digit
CONSTANT_VOLTAGE, OUTPUT_ON = 0x01, 0x40

UNSUPPORTED = "the driver korad does not support that model: see docs/adding-a-driver.md"

REPLY_GAP, COMMAND_GAP = 0.04, 0.08
SLOW_MODEL, SLOW_GAP = "PS3005DV1.3", 0.53  # after a setting or STATUS?

ECHO_VOLTS = 0.2
"""This near its setpoint, it gives the setpoint for its readback (whiteboard.ping.se, KoradPsu)."""

SPEC = SupplySpec(
    set_volts=Accuracy(0.5, 20e-3, 0.01),
    read_volts=Accuracy(0.5, 20e-3 + ECHO_VOLTS, 0.01),
    set_amps=Accuracy(0.5, 10e-3, 1e-3),
    read_amps=Accuracy(0.5, 10e-3, 1e-3),
    rise_seconds=0.3,
    fall_seconds=0.6,
    unconfirmed=ALL_ACCURACIES,
)


class Korad:
    class Settings(SerialSettings):
        timeout: Seconds = 2.0

    def __init__(self, settings: Settings, connections: Connections) -> None:
        self._link = connections.link(settings)
        self._busy = Deadline(self._link.clock, 0)
        self._setpoints: dict[str, tuple[str, int]] = {}
        """Each header's last command, and the link's count of resyncs when it was sent."""
        self.identity = ""
        try:
            self.identity = self._link.exchange(self._identify)
        except BenchError as error:
            if SILENCE in str(error) and self._link.version >= 2:
                self._refuse_if_it_wants_line_feeds()
            raise
        self.spec = SPEC

    def set_voltage(self, volts: float) -> None:
        self._set_point("VSET1", f"{volts:05.2f}")

    def set_current_limit(self, amps: float) -> None:
        self._set_point("ISET1", f"{amps:.3f}")

    def switch_on(self) -> None:
        def talk() -> None:
            for command, resyncs in self._setpoints.values():
                if resyncs != self._link.resyncs and self._link.version >= 2:
                    self._send(command)  # it may have restarted, with another run's setpoints
            self._send("OUT1")

        self._link.exchange(talk, self._identify)

    def switch_off(self) -> None:
        if not self._link.in_step:  # it must go out even if no reply is getting through
            with suppress(LinkFault):
                self._send("OUT0")
        self._set("OUT0")

    def voltage_setpoint(self) -> float:
        return float(self._ask("VSET1?", VOLTS))

    def current_limit(self) -> float:
        return float(self._ask("ISET1?", AMPS))

    def is_on(self) -> bool:
        return bool(self._status() & OUTPUT_ON)

    def is_limiting(self) -> bool:
        return self._status() & (OUTPUT_ON | CONSTANT_VOLTAGE) == OUTPUT_ON

    def voltage(self) -> float:
        return float(self._ask("VOUT1?", VOLTS))

    def current(self) -> float:
        return float(self._ask("IOUT1?", AMPS))

    def _status(self) -> int:
        return self._ask("STATUS?", rb"(.)")[0]

    def _set(self, command: str) -> None:
        self._link.exchange(lambda: self._send(command), self._identify)

    def _set_point(self, header: str, value: str) -> None:
        self._set(command := f"{header}:{value}")
        self._setpoints[header] = command, self._link.resyncs

    def _ask(self, query: str, shape: bytes) -> bytes:
        def talk() -> bytes:
            self._send(query)
            reply = read_burst(self._link, REPLY_GAP)
            if not (match := re.fullmatch(shape, reply, re.DOTALL)):
                raise LinkFault(f"{reply!r} is no answer to {query}")
            return match[1]

        return self._link.exchange(talk, self._identify)

    def _identify(self) -> str:
        """The identity resembles no other reply, so once it has come, no stale one is left."""
        self._send("*IDN?")
        return read_last(self._link, IDENTITY, REPLY_GAP, _advice)["identity"].decode()

    def _refuse_if_it_wants_line_feeds(self) -> None:
        def talk() -> bytes:
            self._send("\n")  # ends the queries that it has gathered
            self._send("*IDN?\n")
            return read_burst(self._link, REPLY_GAP)

        try:
            heard = self._link.exchange(talk)
        except BenchError:
            return
        raise BenchError(
            f"{self._link.name}: it answers {heard[-80:]!r}, but only to a command that ends with "
            f"a line feed; {UNSUPPORTED}"
        )

    def _send(self, command: str) -> None:
        self._link.clock.sleep(self._busy.remaining())
        self._link.read_until_silent(0)
        self._link.send(command.encode())
        self._busy = Deadline(self._link.clock, self._gap_after(command))

    def _gap_after(self, command: str) -> float:
        takes_long = command == "STATUS?" or not command.endswith("?")
        is_slow = takes_long and SLOW_MODEL in self.identity.replace(" ", "")
        return SLOW_GAP if is_slow else COMMAND_GAP


def _advice(heard: bytes) -> str:
    if re.search(MAKERS, heard):
        return UNSUPPORTED
    return "that is no Korad or rebrand: check the address and the driver in the bench file"
