"""What a reader saw in one picture."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum

from drivers.cameras.role import Image

VALUES = range(1, 7)
PLACES = 6
"""The most dice that a bucket holds."""


class Doubt(StrEnum):
    DARK = "too dark"
    COCKED = "shows no face"
    CUT_OFF = "cut off by the picture's edge"
    BLANK = "a face with no pips"
    COLOUR = "pips of no one known colour"
    COUNT = "pip count and colour disagree"
    CROWDED = "more dice than a bucket holds"
    LAYOUT = "pips in no die's layout"
    CLUTTER = "too many spots to be dice"


@dataclass(frozen=True, slots=True)
class SeenDie:
    x: float
    y: float
    size: float
    """The centre and the width of its face, in pixels."""
    value: int | None
    """With a doubt it is only a suspicion, kept to check that refusals favour no value."""
    doubt: Doubt | None = None


@dataclass(frozen=True, slots=True)
class FrameResult:
    dice: tuple[SeenDie, ...] = ()
    """The dice in the picture from left to right, read or not."""
    refusal: Doubt | None = None
    """Why the whole picture is dropped."""

    @property
    def faces(self) -> list[int]:
        """The rolls that can be trusted, from left to right."""
        trusted = () if self.refusal else self.dice
        return [die.value for die in trusted if die.value and not die.doubt]

    @property
    def unreadable(self) -> int:
        """How many dice gave no roll: at least 1 in a picture that is refused."""
        return max(len(self.dice) - len(self.faces), int(self.refusal is not None))

    @property
    def empty(self) -> bool:
        """Whether the picture is lit, and has no die in it."""
        return not self.dice and not self.refusal


Reader = Callable[[Image], FrameResult]
