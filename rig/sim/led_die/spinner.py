"""The model's face table and phase accumulator, as docs/firmware.md describes them."""

from dataclasses import dataclass, field

UPRIGHT = {1: "5", 2: "19", 3: "357", 4: "1379", 5: "13579", 6: "123789"}
QUARTER_TURN = str.maketrans("123456789", "369258147")
ALL_LEDS = frozenset(range(1, 10))
TURNED = 0x10

PICTURES = {face: frozenset(map(int, leds)) for face, leds in UPRIGHT.items()} | {
    face + TURNED: frozenset(map(int, leds.translate(QUARTER_TURN)))
    for face, leds in UPRIGHT.items()
}
"""The lit LEDs, by the argument of the command F."""

TABLE = bytes.fromhex("030204051314150604031201130211031405120416010213061514161112060501161511")


@dataclass
class Spinner:
    table: bytes = TABLE
    pictures: dict[int, frozenset[int]] = field(default_factory=PICTURES.copy)
    padded_from: int = 128
    overflow: int = 256
    rewinds_at_rest: bool = False
    lingers: dict[int, int] = field(default_factory=dict)
    """How many times too long a face stays, at speeds under 16."""

    def __post_init__(self) -> None:
        self.rewind()

    def rewind(self) -> None:
        self._phase = self._place = self._waited = 0
        self._complement = False

    def next_frame(self, speed: int) -> tuple[int, frozenset[int]]:
        """The entry of the table, and the LEDs that this frame lights."""
        if self.rewinds_at_rest and not speed:
            self.rewind()
        carry, self._phase = divmod(self._phase + speed, self.overflow)
        padded = speed >= self.padded_from
        if carry and speed < 16:
            self._waited += 1
            face = self.table[self._place % len(self.table)] % TURNED
            carry = self._waited >= self.lingers.get(face, 1)
        if carry:
            self._waited = 0
            self._complement = padded and not self._complement
            self._place += not self._complement
        self._complement &= padded
        entry = self.table[self._place % len(self.table)]
        return entry, ALL_LEDS - self.pictures[entry] if self._complement else self.pictures[entry]
