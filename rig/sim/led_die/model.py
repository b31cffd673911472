"""A model of the die's firmware, written from docs/firmware.md and docs/die-protocol.md."""

import random
import re
from collections import deque
from collections.abc import Callable, Iterator

from rig.sim.led_die.analog import Sender, SpeedInput
from rig.sim.led_die.controller import Port, Pulses
from rig.sim.led_die.spinner import PICTURES, TURNED, Spinner

FLOATING = Port()
SLOTS = (
    ({1, 9}, Port(0b001, 0b001)),
    ({2, 8}, Port(0b000, 0b001)),
    ({3, 7}, Port(0b010, 0b010)),
    ({4, 6}, Port(0b000, 0b010)),
    ({5}, Port(0b100, 0b100)),
)
STEADY = [FLOATING, *(port for _, port in SLOTS), Port(0b000, 0b100)]
"""The pins' steady states, by the argument of the command C."""
ARGUMENTS = {
    "I": [0],
    "P": [0],
    "Q": [0],
    "R": [0],
    "A": [0],
    "C": range(1, len(STEADY)),
    "S": range(256),
    "F": list(PICTURES),
}
BYTE_NS = 1_041_667
BOOT_NS = 65_000_000
GAP_NS = 7_000  # the pins float between slots


def checksum(text: str) -> str:
    """The remainder of the message, as one long polynomial, over x⁸ + x² + x + 1."""
    rest = int.from_bytes(text.encode("latin-1")) << 8
    while rest > 0xFF:
        rest ^= 0x107 << rest.bit_length() - 9
    return f"{rest:02X}"


class Model:
    def __init__(
        self, clock_ratio: float, noise: random.Random | None = None, *, has_port: bool = True
    ) -> None:
        """Without a test port it follows pi from the start, as the ATtiny does."""
        self.clock_ratio, self._has_port = clock_ratio, has_port
        self.pi_pulled_up = False
        self.held_low: Callable[[], int] = lambda: 0
        self.release_late_ns = 0
        """For how long a slot's pin stays driven after the next one is."""
        self.pulled_up = 0
        """The pins, as bits, whose pull-ups are on whenever they are not driven."""
        self.spinner, self.po = Spinner(), Sender(noise or random.Random(0))
        self.boot(0)

    def boot(self, at_ns: int) -> None:
        self._ran_from_ns = self._now_ns = at_ns
        self._awake_ns = self._frame_ns = at_ns + BOOT_NS
        self._greeted = False
        self._line = ""
        self._requests: deque[tuple[int, str]] = deque()
        self._replies: deque[tuple[int, bytes]] = deque()
        self._mode, self._argument = "R" if self._has_port else "A", 0
        self._changes: deque[tuple[int, Port]] = deque()
        self._port = FLOATING
        self._pi = SpeedInput()
        self.spinner.rewind()
        self.po.send(at_ns, None)

    def receive(self, data: bytes) -> None:
        if self._now_ns >= self._awake_ns:
            *lines, self._line = (self._line[-16:] + data.decode("latin-1")).split("\n")
            self._requests.extend((self._now_ns + len(data) * BYTE_NS, line) for line in lines)

    def run(self, until_ns: int) -> Iterator[tuple[int, Port]]:
        self._ran_from_ns = self._now_ns
        self.po.forget_before(self._now_ns)
        while self._requests and self._requests[0][0] <= until_ns:
            at_ns, line = self._requests.popleft()
            yield from self._scan(at_ns)
            self._answer(line)
        yield from self._scan(until_ns)

    def transmitted(self) -> bytes:
        sent = b""
        while self._replies and self._replies[0][0] <= self._now_ns:
            sent += self._replies.popleft()[1]
        return sent

    def sense(self, vcc: float, pi: float) -> None:
        self._pi.sense(vcc, pi)

    def po_pulses(self) -> Pulses:
        return self.po.pulses(self._ran_from_ns, self._now_ns, self._slot_ns())

    def _answer(self, line: str) -> None:
        request = re.fullmatch(r"([a-z])(.)(..)\*(..)", line)
        if request and request[4] == checksum(line[:4]):
            body = request[1] + self._obey(request[2], request[3])
            reply = f"{body}*{checksum(body)}\n".encode()
            self._replies.append((self._now_ns + len(reply) * BYTE_NS, reply))

    def _obey(self, command: str, digits: str) -> str:
        if command != "I" and not self._greeted:
            return "!RESET"
        if command not in ARGUMENTS:
            return "!COMMAND"
        if not re.fullmatch("[0-9A-F]{2}", digits) or int(digits, 16) not in ARGUMENTS[command]:
            return "!ARGUMENT"
        if command != "Q":
            self._mode, self._argument = "R" if command in "IP" else command, int(digits, 16)
        self._greeted = True
        if command == "P":
            return f"=P{0b111 & ~self.held_low():02X}"
        return "=LED-DIE,1,model" if command == "I" else f"={self._mode}{self._argument:02X}"

    def _scan(self, until_ns: int) -> Iterator[tuple[int, Port]]:
        while True:
            while self._changes and self._changes[0][0] <= until_ns:
                yield self._changes.popleft()
            if self._frame_ns > until_ns:
                self._now_ns = until_ns
                return
            if self._mode in "RC":
                self._hold(until_ns)
            else:
                self._plan_frame()

    def _hold(self, until_ns: int) -> None:
        """Frames in which nothing moves are passed over all at once."""
        self._plan_slot(STEADY[self._argument], self._frame_ns)
        self.po.send(self._frame_ns, None)
        self._pass_frames((until_ns - self._frame_ns) // (len(SLOTS) * self._slot_ns()) + 1)

    def _plan_frame(self) -> None:
        entry, lit = self._next_picture()
        self.po.send(self._frame_ns, entry % TURNED)
        slot_ns = self._slot_ns()
        for n, (leds, port) in enumerate(SLOTS):
            self._plan_slot(port if leds <= lit else FLOATING, self._frame_ns + n * slot_ns)
        self._pass_frames(1)

    def _pass_frames(self, frames: int) -> None:
        self._pi.sample(frames * len(SLOTS))
        self._frame_ns += frames * len(SLOTS) * self._slot_ns()

    def _plan_slot(self, port: Port, at_ns: int) -> None:
        if self.pulled_up:
            port = Port(port.values | self.pulled_up & ~port.directions, port.directions)
        last, self._port = self._port, port
        if port == last:
            return
        if self.release_late_ns and port.directions not in (0, last.directions):
            both = Port(last.values | port.values, last.directions | port.directions)
            self._changes += [(at_ns, both), (at_ns + self.release_late_ns, port)]
        elif not port.directions:
            self._changes.append((at_ns, port))
        else:
            self._changes += [(at_ns, FLOATING), (at_ns + GAP_NS, port)]

    def _next_picture(self) -> tuple[int, frozenset[int]]:
        if self._mode == "F":
            return self._argument, self.spinner.pictures[self._argument]
        return self.spinner.next_frame(self._argument if self._mode == "S" else self._pi.speed)

    def _slot_ns(self) -> int:
        return round(1e6 / self.clock_ratio)
