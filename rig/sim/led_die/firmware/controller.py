"""A `Controller` that runs a firmware file, and keeps its cycles in step with the world's time."""

from collections import deque
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from drivers.errors import InputError
from rig.sim.led_die.controller import Port, Pulses
from rig.sim.led_die.firmware.chip import HERTZ, Activity, Chip, Program

CYCLE_NS = 10**9 // HERTZ
START_UP_NS = 65_000_000  # the fuses hold the chip in reset while its clock settles
BYTE_NS = 10 * 10**9 // 9600
STRIDE_NS = 10**9  # bounds the memory that a long wait takes
LED_PINS = 0b111
PO = 1 << 4


class Firmware:
    def __init__(self, file: Path, *, needs_port: bool = True) -> None:
        program = Program.read(file)
        self._program = _with_test_port(program) if needs_port else program
        self.pi_pulled_up = False
        self.held_low: Callable[[], int] = lambda: 0
        self._chip = Chip(self._program)
        self._chip.run_until(0)  # a file that simavr cannot load is refused now, not in a plan
        self.boot(0)

    def boot(self, at_ns: int) -> None:
        self._chip.close()
        self._chip = Chip(self._program)
        self._now_ns, self._start_ns = at_ns, at_ns + START_UP_NS
        self._sending: deque[tuple[int, int]] = deque()
        self._port = 0
        self._pulses: list[Pulses] = []

    def receive(self, data: bytes) -> None:
        self._chip.hold_low(self.held_low())
        self._chip.send(data)

    def run(self, until_ns: int) -> Iterator[tuple[int, Port]]:
        self._pulses = []
        while self._now_ns < until_ns:
            self._now_ns = min(until_ns, self._now_ns + STRIDE_NS)
            did = self._chip.run_until(max(0, self._now_ns - self._start_ns) // CYCLE_NS)
            self.pi_pulled_up = did.pi_pulled_up
            ends_ns = self._times_ns(did.serial_cycles) + BYTE_NS
            self._sending.extend(zip(ends_ns.tolist(), did.serial, strict=True))
            self._pulses.append(self._pulses_in(did))
            yield from self._led_changes(did)

    def transmitted(self) -> bytes:
        sent = bytearray()
        while self._sending and self._sending[0][0] <= self._now_ns:
            sent.append(self._sending.popleft()[1])
        return bytes(sent)

    def sense(self, vcc: float, pi: float) -> None:
        self._chip.apply(vcc, pi)

    def po_pulses(self) -> Pulses:
        times = np.concatenate([np.empty(0, np.int64), *(times for times, _ in self._pulses)])
        levels = np.concatenate([np.empty(0, np.int8), *(levels for _, levels in self._pulses)])
        return times, levels

    def _pulses_in(self, did: Activity) -> Pulses:
        driven = did.directions & PO > 0
        return self._times_ns(did.cycles[driven]), (did.values[driven] & PO > 0).astype(np.int8)

    def _times_ns(self, cycles: NDArray[np.int64]) -> NDArray[np.int64]:
        return self._start_ns + cycles * CYCLE_NS

    def _led_changes(self, did: Activity) -> Iterator[tuple[int, Port]]:
        """Nearly all changes of the port are po's, so NumPy sifts them."""
        ports = (did.values & LED_PINS) << 3 | did.directions & LED_PINS
        changed = np.diff(ports, prepend=self._port) != 0
        times_ns = self._times_ns(did.cycles[changed])
        for at_ns, self._port in zip(times_ns.tolist(), ports[changed].tolist(), strict=True):
            yield at_ns, Port(*divmod(self._port, 8))


def _with_test_port(program: Program) -> Program:
    if program.chip != "atmega328p":
        raise InputError(
            f"{program.path} is for the {program.chip}, which has no serial test port: "
            "take [die] out of the bench file, or build the same program for the atmega328p"
        )
    return program
