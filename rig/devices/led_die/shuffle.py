"""Shuffled face tables: the rules, and a generator of tables that obey them.

The rules are Ward Cunningham's ("Dice Roller", 2008): every face equally often, none twice
running, and no long alternation of two. The firmware's build runs this file as a script, before
anything is installed, so it imports only the standard library.
"""

import argparse
import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

FACES = range(1, 7)
MAX_ALTERNATION = 3  # 2 5 2 is chance; 2 5 2 5 catches the eye
TURNED = 0x10  # as in the argument of the serial protocol's F


@dataclass(frozen=True)
class Audit:
    counts: tuple[int, ...]
    """How often each face occurs, face 1 first."""
    repeats: int
    """How often a face follows itself."""
    longest_alternation: int
    """The most entries in a row that swap between two faces: 2 if there is no x y x."""

    @property
    def imbalance(self) -> int:
        """The commonest face's count less the rarest's."""
        return max(self.counts) - min(self.counts)

    @property
    def obeys_rules(self) -> bool:
        brief = self.longest_alternation <= MAX_ALTERNATION
        return brief and not self.imbalance and not self.repeats


def audit(faces: Sequence[int]) -> Audit:
    """A table is a ring, whose end leads to its start."""
    counts = Counter(faces)
    closed, twice = [*faces, *faces[:1]], [*faces, *faces]
    return Audit(
        counts=tuple(counts[face] for face in FACES),
        repeats=sum(face == following for face, following in pairwise(closed)),
        longest_alternation=min(_longest_alternation(twice), len(faces)),
    )


def _longest_alternation(faces: Sequence[int]) -> int:
    longest = length = 1
    for n in range(1, len(faces)):
        if faces[n] == faces[n - 1]:
            length = 1
        else:
            length = length + 1 if n > 1 and faces[n] == faces[n - 2] else 2
        longest = max(longest, length)
    return longest


def shuffled(copies: int, seed: int) -> list[int]:
    """A ring with `copies` of each face that obeys the rules, and has not even an x y x."""
    rng = random.Random(seed)
    while True:
        table = _deal(copies, rng)
        found = audit(table)
        if len(table) == 6 * copies and found.obeys_rules and found.longest_alternation == 2:
            return table


def _deal(copies: int, rng: random.Random) -> list[int]:
    """Draws from a bag, passing over the last two faces drawn, until nothing else is left."""
    bag, table = [*FACES] * copies, list[int]()
    while allowed := [face for face in bag if face not in table[-2:]]:
        # Of the generator's methods, only random() is promised to repeat in every Python.
        table.append(allowed[int(rng.random() * len(allowed))])
        bag.remove(table[-1])
    return table


def firmware_entries(table: Sequence[int]) -> list[int]:
    """Turns every second copy of each face, so that all 12 variations are shown."""
    return [face + TURNED * (table[:n].count(face) % 2) for n, face in enumerate(table)]


def _main() -> None:
    parser = argparse.ArgumentParser(description="Prints a shuffled table as a C initialiser.")
    parser.add_argument("--copies", type=int, choices=range(2, 43, 2), required=True)
    parser.add_argument("--seed", type=int, required=True)
    options = parser.parse_args()
    entries = firmware_entries(shuffled(options.copies, options.seed))
    print(", ".join(f"0x{entry:02X}" for entry in entries))


if __name__ == "__main__":
    _main()
