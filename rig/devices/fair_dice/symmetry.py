"""A die from its symmetry: one side's normal, carried to every other by a group of mirrors."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

Points = NDArray[np.float64]

AXIAL_HEIGHT = 1.2
"""The height of a die with one main axis, over its width. It keeps a long bipyramid fit to roll."""
MAX_BUILT_SIDES = 600
_DIGITS = 7


@dataclass(frozen=True)
class Symmetry:
    angles: tuple[int, ...]
    """Each mirror meets the next at 180° over this number, and all the others squarely."""
    seeds: Sequence[Sequence[float]]
    """A normal, as its distance from each mirror."""
    words: str = ""
    """The group's generators, as mirrors a, b, c in turn. By default, each mirror alone."""
    axial: bool = False

    def normals(self) -> Points:
        """Each side's normal n. The die is the points x with n·x ≤ 1 for all of them."""
        mirrors = _mirrors(self.angles)
        flips = [np.eye(len(mirrors)) - 2 * np.outer(m, m) for m in mirrors]
        moves = [
            reduce(np.matmul, [flips["abcd".index(letter)] for letter in word])
            for word in self.words.split()
        ]
        return _orbit(np.linalg.solve(mirrors, np.transpose(self.seeds)).T, moves or flips)

    def corners(self) -> Points:
        """The die's corners, which are the sides of the normals' own hull, turned inside out."""
        sides = side_planes(self.normals())
        corners: Points = sides[:, :-1] / -sides[:, -1:]
        if self.axial:
            corners[:, 2] *= AXIAL_HEIGHT * np.hypot(*corners.T[:2]).max() / corners[:, 2].max()
        return corners


def side_planes(corners: Points) -> Points:
    """One row a side of the convex hull, in any dimension: its unit normal and its offset."""
    from scipy.spatial import ConvexHull, KDTree

    planes = ConvexHull(corners).equations  # a side that is no simplex comes in pieces
    repeats = KDTree(planes).query_pairs(10.0**-_DIGITS, output_type="ndarray")[:, 1]
    return np.delete(planes, repeats, axis=0)


def has_top_side(normals: Points) -> bool:
    return bool(np.isclose(normals, -normals[0]).all(axis=1).any())


def _mirrors(angles: tuple[int, ...]) -> Points:
    cosines = np.eye(len(angles) + 1)
    for a, b in combinations(range(len(cosines)), 2):
        cosines[a, b] = cosines[b, a] = -math.cos(math.pi / angles[a]) if b == a + 1 else 0
    return np.linalg.cholesky(cosines).astype(np.float64)


def _orbit(seeds: Points, moves: Sequence[Points]) -> Points:
    found: dict[tuple[float, ...], Points] = {}
    waiting = list(seeds)
    while waiting:
        point = waiting.pop()
        # The offset keeps round numbers away from the steps of the rounding.
        if (key := tuple((point + math.pi).round(_DIGITS - 2))) not in found:
            found[key] = point
            waiting += [move @ point for move in moves]
    return np.array(list(found.values()))
