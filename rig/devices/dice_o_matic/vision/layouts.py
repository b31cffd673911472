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

TOLERANCE, MAX_SKEW = 0.09, 0.07
LOPSIDED = 0.15  # of the distance from corner to corner
MIN_SPAN, MAX_SPAN = 5.0, 13.0
"""A face's span from corner to corner, in pip radii.

Any narrower, and a three's pips would all but touch.
"""


def is_a_face(points: Sequence[Point], radius: float, stretch: float = 1.0) -> bool:
    """Whether two pips or more make a face. Their distances, in order, are a layout's signature.

    A slant that stretches the pips skews their square too, but leaves a row as it was.
    """
    distances = _distances(points)
    slant = min(0.4 * (stretch - 1), MAX_SKEW) if len(points) > 3 else 0
    fits = MIN_SPAN <= distances[-1] / radius <= MAX_SPAN
    return (
        fits
        and _lopsidedness(points) < LOPSIDED * distances[-1]
        and any(
            np.abs(distances / distances[-1] - known / known[-1]).max() <= TOLERANCE + slant
            for known in (_distances(layout) for layout in LAYOUTS if len(layout) == len(points))
        )
    )


def _lopsidedness(points: Sequence[Point]) -> float:
    """How far the pips land from each other after half a turn, which leaves any face as it was."""
    places = np.array(points) @ (1, 1j)
    places -= places.mean()
    return float(abs(places + places[:, None]).min(axis=1).max())


def _distances(points: Sequence[Point]) -> NDArray[np.float64]:
    return np.sort([dist(*pair) for pair in combinations(points, 2)])
