"""What one whole cycle of a steady spin says about the die's face table."""

from collections import Counter
from collections.abc import Sequence
from itertools import groupby
from statistics import median_low

from rig.devices.led_die.faces import FACES, face_of


def table_of(cycle: Sequence[str]) -> list[int]:
    """The faces in turn, at a speed that gives every entry the same number of frames.

    A face twice running shows only as one that stays for twice as long.
    """
    start = next((n for n in range(len(cycle)) if cycle[n] != cycle[n - 1]), 0)
    ring = [*cycle[start:], *cycle[:start]]
    stays = [(face_of(pattern)[0], len(list(frames))) for pattern, frames in groupby(ring)]
    usual = median_low(frames for _, frames in stays)
    return [face for face, frames in stays for _ in range(max(1, round(frames / usual)))]


def time_shares(cycle: Sequence[str]) -> dict[int, float]:
    """Each face's part of the time for which any face is shown."""
    frames = Counter(face_of(pattern)[0] for pattern in cycle)
    total = sum(frames[face] for face in FACES) or 1
    return {face: frames[face] / total for face in FACES}
