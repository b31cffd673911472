"""The World Cube Association's notation (regulation 12g), and solutions written in it."""

import re
from functools import cache

import numpy as np
from numpy.typing import NDArray

from drivers.errors import InputError
from rig.devices.rubiks_clock.model import HOURS, IDEAL, Dials, Grip

PINS = {
    "UR": ("UR",),
    "DR": ("DR",),
    "DL": ("DL",),
    "UL": ("UL",),
    "U": ("UL", "UR"),
    "R": ("UR", "DR"),
    "D": ("DL", "DR"),
    "L": ("UL", "DL"),
    "ALL": ("UL", "UR", "DL", "DR"),
}
TURN_OVER = "y2"
BASIS = [*PINS, TURN_OVER, "U", "R", "D", "L", "ALL"]
"""The order of an official scramble. Each possible state is one set of amounts for its turns."""

_TURN = re.compile(rf"(?P<pins>{'|'.join(PINS)})(?:(?P<hours>1[0-2]|[0-9])(?P<sign>[-+−–]))?")


def apply(scramble: str, dials: Dials) -> Dials:
    """The dials after a scramble. Their front is the side that faces you at the end."""
    for token in scramble.replace(",", " ").split():
        dials = dials.turned_over() if token.lower() == TURN_OVER else _turn(token, dials)
    return dials


def _turn(token: str, dials: Dials) -> Dials:
    if not (turn := _TURN.fullmatch(token.upper())):
        raise InputError(
            f"{token[:20]!r} is no turn; write the pins ({' '.join(PINS)}), the hours and "
            f"a sign, as in UR3+, or {TURN_OVER}, with spaces between turns"
        )
    up = PINS[turn["pins"]]
    hours = int(turn["hours"] or 0)  # a bare name is a pin left up, which moves no dial
    return dials.plus(IDEAL[Grip(up, up[0])], hours if turn["sign"] == "+" else -hours)


def solve(dials: Dials) -> list[str]:
    """At most 14 turns, and one y2, that bring every dial to 12."""
    if reasons := dials.split_corners():
        raise InputError(
            f"no clock can show this, for a corner's two dials are one gear: {'; '.join(reasons)}. "
            "Read the back after turning the clock round with 12 still on top"
        )
    hours = iter(amounts(dials))
    tokens = [name if name == TURN_OVER else _spell(name, next(hours)) for name in BASIS]
    turns = list(filter(None, tokens))
    return turns[:-1] if turns[-1] == TURN_OVER else turns


def amounts(dials: Dials) -> list[int]:
    """The hours, from 0 to 11, by which each turn of `BASIS` helps to solve these dials."""
    return [int(hours) for hours in _inverse() @ -np.array(dials.hours)[_FREE] % HOURS]


def _spell(pins: str, hours: int) -> str:
    if not hours:
        return ""
    return f"{pins}{hours}+" if hours <= HOURS // 2 else f"{pins}{HOURS - hours}-"


_FREE = [*range(9), 10, 12, 13, 14, 16]
"""The back's corners follow from the front's."""


@cache
def _inverse() -> NDArray[np.int64]:
    """The turns' matrix has determinant ±1, so its inverse is whole numbers, and holds mod 12."""
    at = BASIS.index(TURN_OVER)
    steps = [apply(f"{pins}1+", Dials()) for pins in BASIS[:at]]
    steps += [apply(f"{pins}1+ {TURN_OVER}", Dials()) for pins in BASIS[at + 1 :]]
    signed = (np.array([step.hours for step in steps]) + 1) % HOURS - 1
    return np.rint(np.linalg.inv(signed[:, _FREE].T)).astype(np.int64)
