"""Tells whether pips lie as a die's do, at any size and turn."""

from collections.abc import Sequence
from itertools import combinations
from math import dist

import numpy as np
from numpy.typing import NDArray

Point = tuple[float, float]

CORNERS: list[Point] = [(-1, -1), (1, 1), (-1, 1), (1, -1)]
CENTRE: list[Point] = [(0, 0)]
SIX: list[Point] = [*CORNERS, (-1, 0), (1, 0)]
LAYOUTS = [
    CORNERS[:2],
    CORNERS[:2] + CENTRE,
    CORNERS,
    CORNERS + CENTRE,
    *([(x, y * length) for x, y in SIX] for length in (0.8, 1, 1.25)),
]
"""Makers differ in how they space a six."""

TOLERANCE = 0.09
NARROWEST, WIDEST = 5.0, 11.0
"""From corner to corner, in pip radii. Any narrower, and a three's pips would all but touch."""


def is_a_face(points: Sequence[Point], radius: float) -> bool:
    """For two pips or more. The distances between them, in order, are a layout's signature."""
    distances = _distances(points)
    return NARROWEST <= distances[-1] / radius <= WIDEST and any(
        np.abs(distances / distances[-1] - known / known[-1]).max() <= TOLERANCE
        for known in (_distances(layout) for layout in LAYOUTS if len(layout) == len(points))
    )


def _distances(points: Sequence[Point]) -> NDArray[np.float64]:
    return np.sort([dist(*pair) for pair in combinations(points, 2)])
