"""An AVR in simavr, run cycle by cycle. It has a process of its own, where it may safely crash."""

import re
import subprocess
import weakref
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from drivers.errors import BenchError, InputError
from rig.sim.led_die.firmware.harness import harness

HERTZ = 1_000_000

# The address of DDRB, and the port that pi is on.
_WIRING = {"atmega328p": (0x24, "C"), "attiny45": (0x37, "B"), "attiny85": (0x37, "B")}
_AVR_ELF = re.compile(rb"\x7fELF\x01\x01.{10}\x02\x00\x53\x00", re.DOTALL)
_DEVICE_NOTE = re.compile(rb"AVR\x00.{32}\x00(\w+)\x00", re.DOTALL)  # avr-libc's start-up adds it
_LARGEST_FILE = 16 * 2**20
_DONE, _PORT, _SERIAL = range(3)


@dataclass(frozen=True)
class Program:
    path: Path
    chip: str

    @classmethod
    def read(cls, path: Path) -> Self:
        """Finds which chip an ELF file is built for, or raises InputError."""
        try:
            with path.open("rb") as file:
                image = file.read(_LARGEST_FILE)
        except OSError as error:
            raise InputError(f"cannot read the firmware {path}: {error.strerror}") from None
        if not _AVR_ELF.match(image):
            raise InputError(f"{path} is no AVR program: give the .elf file that avr-gcc linked")
        if not (note := _DEVICE_NOTE.search(image)):
            raise InputError(f"{path} names no chip: it is cut short, or needs avr-libc 2 or later")
        if (chip := note[1].decode()) not in _WIRING:
            raise InputError(f"{path} is built for the {chip}: build it with -mmcu=atmega328p")
        return cls(path.resolve(), chip)


@dataclass(frozen=True)
class Activity:
    """What the chip did while it ran. Cycles count from its reset."""

    cycles: NDArray[np.int64]
    """When port B changed."""
    directions: NDArray[np.uint8]
    values: NDArray[np.uint8]
    serial_cycles: NDArray[np.int64]
    """When each byte of `serial` began to go out."""
    serial: bytes
    pi_pulled_up: bool
    """Whether pi has its pull-up on at the end."""


class Chip:
    """It starts in reset, and is switched off when closed or forgotten."""

    def __init__(self, program: Program) -> None:
        ddrb, pi_port = _WIRING[program.chip]
        self._program = program
        self._process = subprocess.Popen(
            [harness(), program.path, program.chip, str(HERTZ), str(ddrb), pi_port],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            bufsize=0,
            start_new_session=True,  # after Ctrl-C, the bench still needs it to end safely
        )
        self._unsent: list[str] = []
        self.close = weakref.finalize(self, _end, self._process)

    def apply(self, vcc: float, pi: float) -> None:
        """Sets the volts on those two pins."""
        self._unsent.append(f"v {round(vcc * 1000)} p {max(0, round(pi * 1000))}")

    def hold_low(self, pins: int) -> None:
        """These pins of port B, as bits, read low even with their pull-ups on."""
        self._unsent.append(f"l {pins}")

    def send(self, data: bytes) -> None:
        """Starts these bytes, at most 63, down the serial line."""
        self._unsent += [f"s {byte}" for byte in data]

    def run_until(self, cycle: int) -> Activity:
        events = np.frombuffer(self._exchange(f"r {cycle}\n"), "<i8")
        kinds = events >> 16 & 0xFF
        port, serial = events[kinds == _PORT], events[kinds == _SERIAL]
        return Activity(
            cycles=port >> 24,
            directions=(port >> 8).astype(np.uint8),
            values=port.astype(np.uint8),
            serial_cycles=serial >> 24,
            serial=serial.astype(np.uint8).tobytes(),
            pi_pulled_up=bool(events[-1] & 1),
        )

    def _exchange(self, command: str) -> bytearray:
        assert self._process.stdin
        assert self._process.stdout
        commands, self._unsent = " ".join([*self._unsent, command]), []
        with suppress(BrokenPipeError):  # the read below says what became of it
            self._process.stdin.write(commands.encode())
        events = bytearray()
        while not events or len(events) % 8 or events[-6] != _DONE:
            if not (more := self._process.stdout.read(2**16)):
                raise BenchError(f"simavr could not run {self._program.path}: build it again")
            events += more
        return events


def _end(process: subprocess.Popen[bytes]) -> None:
    with process:
        process.kill()
