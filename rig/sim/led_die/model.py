"""A model of the die's firmware, written from the design notes and docs/die-protocol.md."""

import re
from collections import deque
from collections.abc import Iterator

from rig.sim.led_die.controller import Port

SLOTS = (
    ({1, 9}, Port(0b001, 0b001)),
    ({2, 8}, Port(0b000, 0b001)),
    ({3, 7}, Port(0b010, 0b010)),
    ({4, 6}, Port(0b000, 0b010)),
    ({5}, Port(0b100, 0b100)),
)
UPRIGHT = {1: "5", 2: "19", 3: "357", 4: "1379", 5: "13579", 6: "123789"}
QUARTER_TURN = str.maketrans("123456789", "369258147")
TABLE = "612643514261451452354256326531436132"
ARGUMENTS = {
    "I": [0],
    "Q": [0],
    "R": [0],
    "C": range(1, 6),
    "S": range(256),
    "F": [*range(0x01, 0x07), *range(0x11, 0x17)],
}
BYTE_NS = 1_041_667
BOOT_NS = 65_000_000


def checksum(text: str) -> str:
    """The remainder of the message, as one long polynomial, over x⁸ + x² + x + 1."""
    rest = int.from_bytes(text.encode("latin-1")) << 8
    while rest > 0xFF:
        rest ^= 0x107 << rest.bit_length() - 9
    return f"{rest:02X}"


class Model:
    def __init__(self, clock_ratio: float) -> None:
        self.clock_ratio = clock_ratio
        self.release_late_ns = 0
        """For how long a slot's pin stays driven after the next one is."""
        self.boot(0)

    def boot(self, at_ns: int) -> None:
        self._now_ns, self._awake_ns = at_ns, at_ns + BOOT_NS
        self._greeted = False
        self._line = ""
        self._requests: deque[tuple[int, str]] = deque()
        self._replies: deque[tuple[int, bytes]] = deque()
        self._mode, self._argument = "R", 0
        self._accumulator = self._index = 0
        self._changes: deque[tuple[int, Port]] = deque()
        self._frame_ns = at_ns
        self._port = Port()

    def receive(self, data: bytes) -> None:
        if self._now_ns >= self._awake_ns:
            *lines, self._line = (self._line[-16:] + data.decode("latin-1")).split("\n")
            self._requests.extend((self._now_ns + len(data) * BYTE_NS, line) for line in lines)

    def run(self, until_ns: int) -> Iterator[tuple[int, Port]]:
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

    def _answer(self, line: str) -> None:
        request = re.fullmatch(r"([a-z])([A-Z])([0-9A-F]{2})\*(..)", line)
        if request and request[4] == checksum(line[:4]):
            body = request[1] + self._obey(request[2], int(request[3], 16))
            reply = f"{body}*{checksum(body)}\n".encode()
            self._replies.append((self._now_ns + len(reply) * BYTE_NS, reply))

    def _obey(self, command: str, argument: int) -> str:
        if command != "I" and not self._greeted:
            return "!RESET"
        if command not in ARGUMENTS:
            return "!COMMAND"
        if argument not in ARGUMENTS[command]:
            return "!ARGUMENT"
        if command != "Q":
            self._enter("R" if command == "I" else command, argument)
        self._greeted = True
        return "=LED-DIE,1,model" if command == "I" else f"={self._mode}{self._argument:02X}"

    def _enter(self, mode: str, argument: int) -> None:
        if mode in "RC":
            self._port = SLOTS[argument - 1][1] if mode == "C" else Port()
            self._changes = deque([(self._now_ns, self._port)])
        elif self._mode in "RC":
            self._frame_ns = self._now_ns
        self._mode, self._argument = mode, argument

    def _scan(self, until_ns: int) -> Iterator[tuple[int, Port]]:
        while True:
            while self._changes and self._changes[0][0] <= until_ns:
                yield self._changes.popleft()
            if self._mode in "RC" or self._frame_ns > until_ns:
                self._now_ns = until_ns
                return
            self._plan_frame()

    def _plan_frame(self) -> None:
        lit = {int(led) for led in self._next_picture()}
        for leds, port in SLOTS:
            self._plan_slot(port if leds <= lit else Port())
            self._frame_ns += round(1e6 / self.clock_ratio)

    def _plan_slot(self, port: Port) -> None:
        last, self._port = self._port, port
        if self.release_late_ns and port.directions not in (0, last.directions):
            both = Port(last.values | port.values, last.directions | port.directions)
            self._changes += [(self._frame_ns, both), (self._frame_ns + self.release_late_ns, port)]
        else:
            self._changes += [(self._frame_ns, Port()), (self._frame_ns + 2_000, port)]

    def _next_picture(self) -> str:
        if self._mode == "F":
            picture = UPRIGHT[self._argument % 16]
            return picture.translate(QUARTER_TURN) if self._argument > 16 else picture
        carry, self._accumulator = divmod(self._accumulator + self._argument, 256)
        self._index = (self._index + carry) % len(TABLE)
        return UPRIGHT[int(TABLE[self._index])]
