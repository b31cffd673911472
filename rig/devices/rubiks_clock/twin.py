"""Tests a clock against its software copy, without opening the case."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Protocol

from drivers.errors import BenchError, InputError
from rig.devices.rubiks_clock.model import DIAL_NAMES, GRIPS, IDEAL, Dials, Move, after

AMOUNTS = [*range(-5, 0), *range(1, 7)]
MOST_MOVES = 10
"""In a round. Shrinking may try every choice of them."""
MOST_READINGS = 4


class Clock(Protocol):
    def turn(self, move: Move) -> None: ...
    def read(self) -> Dials: ...


@dataclass(frozen=True)
class Disagreement:
    moves: Sequence[Move]
    error: Dials
    """What the clock shows, less what it should."""
    repeats: bool = True

    def __str__(self) -> str:
        hours = zip(DIAL_NAMES, self.error.hours, strict=True)
        errors = ", ".join(f"{name} by {(off + 5) % 12 - 5:+}" for name, off in hours if off)
        caveat = "" if self.repeats else ", but not every time"
        return f"{'; then '.join(map(str, self.moves))}: puts out {errors}{caveat}"


class Twin:
    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._dials = Dials()
        self._table = dict(IDEAL)

    def match(self) -> Dials:
        """Sets the copy's dials to the clock's."""
        self._dials = self._read(expected=None)
        return self._dials

    def learn(self) -> list[Disagreement]:
        """Fills the copy's table by one step with each grip. Gives what no sound clock does."""
        probes = {grip: self._play([Move(grip, 1)]) for grip in GRIPS}
        self._table = {grip: step.plus(probes[grip].error) for grip, step in self._table.items()}
        return [probe for probe in probes.values() if any(probe.error.hours)]

    def compare(self, rounds: float, moves: float, seed: float) -> Disagreement | None:
        """Makes the same random moves on both, and shrinks the first round that parts them."""
        if rounds < 1 or not 1 <= moves <= MOST_MOVES:
            raise InputError(f"ask for at least 1 round, of 1 to {MOST_MOVES} moves")
        chance = random.Random(seed)
        for _ in range(int(rounds)):
            drawn = [Move(chance.choice(GRIPS), chance.choice(AMOUNTS)) for _ in range(int(moves))]
            if any((found := self._play(drawn)).error.hours):
                return self._shrunk(found)
        return None

    def _shrunk(self, found: Disagreement) -> Disagreement:
        """The fewest of its moves that still show it, each cut to the fewest hours."""
        moves = found.moves
        choices = (some for n in range(1, len(moves) + 1) for some in combinations(moves, n))
        shortest = self._shown_by(moves) and next(filter(None, map(self._shown_by, choices)), None)
        if not shortest:
            return Disagreement(moves, found.error, repeats=False)
        for place in range(len(shortest.moves)):
            shorter = map(self._shown_by, _with_fewer_hours(shortest.moves, place))
            shortest = next(filter(None, shorter), shortest)
        return shortest

    def _shown_by(self, moves: Sequence[Move]) -> Disagreement | None:
        """Twice running, so that it owes nothing to the moves that came before."""
        if any(self._play(moves).error.hours) and any((again := self._play(moves)).error.hours):
            return again
        return None

    def _play(self, moves: Sequence[Move]) -> Disagreement:
        """Afterwards the copy matches the clock again, whatever happened."""
        for move in moves:
            self._clock.turn(move)
        expected = after(self._dials, moves, self._table)
        self._dials = self._read(expected)
        return Disagreement(moves, self._dials.plus(expected, -1))

    def _read(self, expected: Dials | None) -> Dials:
        """A surprise is read again, so that a slip of the eye is not blamed on the clock."""
        believable = {expected}
        for _ in range(MOST_READINGS):
            if (seen := self._clock.read()) in believable:
                return seen
            believable.add(seen)
        raise BenchError(f"{MOST_READINGS} readings of the clock all differ; check how it is held")


def _with_fewer_hours(moves: Sequence[Move], place: int) -> list[list[Move]]:
    grip, hours = moves[place]
    way = 1 if hours > 0 else -1
    return [[*moves[:place], Move(grip, n), *moves[place + 1 :]] for n in range(way, hours, way)]
