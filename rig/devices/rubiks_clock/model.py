"""The dials, and what a turn of a wheel does to them.

Each side's dials are numbered 0 to 8 in reading order, as seen when that side faces you.
Pins and wheels are named by their corner, as seen from the front.
"""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple, Self

from drivers.errors import InputError

HOURS = 12


class Corner(NamedTuple):
    front_dial: int
    front_block: set[int]
    back_dial: int
    back_block: set[int]


CORNERS = {
    "UL": Corner(0, {0, 1, 3, 4}, 2, {1, 2, 4, 5}),
    "UR": Corner(2, {1, 2, 4, 5}, 0, {0, 1, 3, 4}),
    "DL": Corner(6, {3, 4, 6, 7}, 8, {4, 5, 7, 8}),
    "DR": Corner(8, {4, 5, 7, 8}, 6, {3, 4, 6, 7}),
}
DIAL_NAMES = [f"{side}{number}" for side in "FB" for number in range(9)]


@dataclass(frozen=True)
class Dials:
    """Hours clockwise from straight up, front first. A difference of two states is one too."""

    hours: tuple[int, ...] = (0,) * 18

    @classmethod
    def of(cls, hours: Iterable[int]) -> Self:
        return cls(tuple(hour % HOURS for hour in hours))

    @classmethod
    def parse(cls, text: str) -> Self:
        """Eighteen hours, with any punctuation between them. Straight up is 0 or 12."""
        words = re.findall(r"[^\s,;|/\[\]()]+", text)
        for word in words:
            if not re.fullmatch(r"0?[0-9]|1[0-2]", word):
                raise InputError(f"{word[:20]!r} is no hour; write 0 to 12, with spaces between")
        if len(words) != len(DIAL_NAMES):
            raise InputError(f"that is {len(words)} dials; give the 9 in front, then the 9 behind")
        return cls.of(map(int, words))

    @property
    def front(self) -> tuple[int, ...]:
        return self.hours[:9]

    @property
    def back(self) -> tuple[int, ...]:
        return self.hours[9:]

    def plus(self, step: Self, times: int = 1) -> Self:
        return self.of(a + b * times for a, b in zip(self.hours, step.hours, strict=True))

    def with_dial(self, name: str, hour: int) -> Self:
        """Sets one dial alone, as no real clock can. `split_corners` tells if one could be so."""
        if name.upper() not in DIAL_NAMES:
            raise InputError(f"there is no dial {name!r}; choose from F0 to F8 and B0 to B8")
        at = DIAL_NAMES.index(name.upper())
        return self.of((*self.hours[:at], hour, *self.hours[at + 1 :]))

    def turned_over(self) -> Self:
        return self.of(self.back + self.front)

    def split_corners(self) -> list[str]:
        """A corner's two dials are one gear, so they mirror each other. These do not."""
        return [
            f"F{corner.front_dial} shows {front}, so B{corner.back_dial} behind it "
            f"must show {-front % HOURS}, not {back}"
            for corner in CORNERS.values()
            if ((front := self.front[corner.front_dial]) + (back := self.back[corner.back_dial]))
            % HOURS
        ]

    def __str__(self) -> str:
        return " | ".join(" ".join(map(str, side)) for side in (self.front, self.back))


class Grip(NamedTuple):
    """A setting of the pins, and the wheel that is turned."""

    up: tuple[str, ...]
    """The pins that stick out towards you, in the order of `CORNERS`."""
    wheel: str


class Move(NamedTuple):
    grip: Grip
    hours: int
    """Clockwise, as seen from the front."""

    def __str__(self) -> str:
        way = "clockwise" if self.hours > 0 else "anticlockwise"
        pins = " ".join(self.grip.up) or "none"
        return f"pins up: {pins}, wheel {self.grip.wheel} {abs(self.hours)} {way}"


Table = Mapping[Grip, Dials]
"""What one hour clockwise does, for each grip."""


def _step(grip: Grip) -> Dials:
    is_up = grip.wheel in grip.up
    geared = [corner for name, corner in CORNERS.items() if (name in grip.up) == is_up]
    front = {dial for c in geared for dial in (c.front_block if is_up else {c.front_dial})}
    back = {dial for c in geared for dial in ({c.back_dial} if is_up else c.back_block)}
    return Dials.of([*(int(n in front) for n in range(9)), *(-(n in back) for n in range(9))])


GRIPS = [Grip(up, wheel) for n in range(5) for up in combinations(CORNERS, n) for wheel in CORNERS]
IDEAL: Table = {grip: _step(grip) for grip in GRIPS}


def after(dials: Dials, moves: Iterable[Move], table: Table = IDEAL) -> Dials:
    for move in moves:
        dials = dials.plus(table[move.grip], move.hours)
    return dials
