"""Which faces a body's symmetries, its turns and its mirrorings, carry onto each other."""

from collections.abc import Iterator
from itertools import product

import numpy as np
from scipy.linalg import orthogonal_procrustes
from scipy.spatial import KDTree

from rig.devices.fair_dice.resting import Faces
from rig.devices.fair_dice.symmetry import Points

FACE_TOLERANCE = 0.003
"""How far a face may land from another, over its height."""
OUTLINE_TOLERANCE = 0.015
"""The same for edges and corners, whose roundings are seldom cut into facets alike."""
PROBES = 100


def kinds_of(faces: Faces, corners: Points) -> list[int]:
    """A number for each face, alike for those that are alike. `corners` are from the centre."""
    feet = faces.normals * (faces.heights / faces.heights.mean())[:, None]
    outline = _Outline(corners)
    kinds = np.arange(len(feet))
    for matrix, landings in _face_symmetries(feet):
        if (kinds[landings] != kinds).any() and outline.is_kept_by(matrix):
            for one, other in enumerate(landings):
                kinds[kinds == kinds[other]] = kinds[one]
        if (kinds == kinds[0]).all():
            break
    return [int(kind) for kind in np.unique(kinds, return_inverse=True)[1]]


def _face_symmetries(feet: Points) -> Iterator[tuple[Points, list[int]]]:
    """A symmetry is fixed by where it puts two faces, and by its hand. So try each such choice."""
    tree = KDTree(feet)
    partner = np.linalg.norm(np.cross(feet[0], feet), axis=1).argmax()
    span, start = np.linalg.norm(feet[partner] - feet[0]), _frame(feet[0], feet[partner], 1)
    for foot in feet:
        fitting = abs(np.linalg.norm(feet - foot, axis=1) - span) < 2 * FACE_TOLERANCE
        for other, hand in product(feet[fitting], (1, -1)):
            landings = np.ravel(tree.query(feet @ start.T @ _frame(foot, other, hand))[1])
            matrix = np.asarray(orthogonal_procrustes(feet, feet[landings])[0], np.float64)
            misses = np.linalg.norm(feet @ matrix - feet[landings], axis=1)
            if misses.max() < FACE_TOLERANCE and len(set(landings)) == len(feet):
                yield matrix, landings.tolist()


def _frame(first: Points, second: Points, hand: int) -> Points:
    across = np.cross(first, second)
    axes = np.array([first, np.cross(across, first), hand * across])
    frame: Points = axes / np.maximum(np.linalg.norm(axes, axis=1, keepdims=True), 1e-12)
    return frame


class _Outline:
    """How far the body reaches, in the directions of some of its corners."""

    def __init__(self, corners: Points) -> None:
        self._corners = corners
        self._probes = np.random.default_rng(0).permutation(corners)[:PROBES]
        self._reach = self._reach_along(self._probes)

    def is_kept_by(self, matrix: Points) -> bool:
        moved = self._reach_along(self._probes @ matrix)
        return bool(np.allclose(moved, self._reach, rtol=OUTLINE_TOLERANCE, atol=0))

    def _reach_along(self, directions: Points) -> Points:
        return np.array([(self._corners @ direction).max() for direction in directions])
