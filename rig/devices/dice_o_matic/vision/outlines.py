"""Finds what has the outline of a die: compact patches that hold their shape over many levels."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import cv2
from cv2.typing import MatLike

MAX_SIDE = 400
LEVELS = range(20, 250, 16)
MIN_LEVELS, SHARP_LEVELS = 2, 4
MIN_WIDTH = 10  # pixels across, after shrinking
MAX_STRETCH = 1.6
MIN_SOLIDITY = 0.85
OFF_CENTRE = 0.22  # of its width, which a visible side allows; a corner pip lies 0.35 off
SQUARE = 0.84  # of the box round it; a circle fills 0.79


@dataclass(frozen=True, eq=False, slots=True)
class Outline:
    centre: complex
    width: float
    length: float
    """The sides of the smallest box round it, in pixels."""
    fullness: float
    """The share of that box that it fills."""
    levels: set[int] = field(default_factory=set)
    """Those at which it shows. A shadow's soft edge moves from one to the next."""

    @property
    def is_square(self) -> bool:
        return self.fullness > SQUARE and self.length < 1.2 * self.width

    @property
    def is_round(self) -> bool:
        return self.fullness <= SQUARE and self.length < 1.2 * self.width

    @property
    def is_sharp(self) -> bool:
        return len(self.levels) >= SHARP_LEVELS

    def is_centred_on(self, place: complex) -> bool:
        return abs(place - self.centre) < OFF_CENTRE * self.width

    def holds(self, place: complex) -> bool:
        return abs(place - self.centre) < 0.6 * self.length


def find_outlines(image: MatLike) -> list[Outline]:
    """The outlines in a picture, the smallest first."""
    scale = 1
    while max(image.shape) > MAX_SIDE and min(image.shape[:2]) > 1:
        image = cv2.resize(image, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
        scale *= 2
    seen: list[Outline] = []
    for channel in cv2.split(cv2.medianBlur(image, 3)):
        for level in LEVELS:
            for outline in _outlines_at(channel, level, scale):
                same = next((old for old in seen if _alike(old, outline)), outline)
                same.levels.add(level)
                if same is outline:
                    seen.append(outline)
    steady = [outline for outline in seen if len(outline.levels) >= MIN_LEVELS]
    return sorted(steady, key=lambda outline: outline.width)


def _outlines_at(channel: MatLike, level: int, scale: int) -> Iterator[Outline]:
    mask = cv2.threshold(channel, level, 1, cv2.THRESH_BINARY)[1]
    rows, columns = mask.shape
    for points in cv2.findContours(mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]:
        if len(points) < 4 or (area := cv2.contourArea(points)) < MIN_WIDTH**2:
            continue
        left, top, across, down = cv2.boundingRect(points)
        if (left == 0) + (top == 0) + (left + across == columns) + (top + down == rows) > 1:
            continue  # the table itself
        hull = cv2.convexHull(points)
        (x, y), sides, _ = cv2.minAreaRect(hull)
        (width, length), whole = sorted(sides), cv2.contourArea(hull)
        if area > MIN_SOLIDITY * whole and length < MAX_STRETCH * width:
            centre = complex(x + 0.5, y + 0.5) * scale
            yield Outline(centre, width * scale, length * scale, whole / (width * length))


def _alike(one: Outline, other: Outline) -> bool:
    apart = abs(one.centre - other.centre) + abs(one.width - other.width)
    return apart + abs(one.length - other.length) < 0.2 * one.width
