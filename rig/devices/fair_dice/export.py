"""A die of the catalogue as a solid to print."""

from pathlib import Path

import numpy as np
from scipy.spatial import ConvexHull
from scipy.spatial.transform import Rotation

from drivers.errors import InputError
from rig.devices.fair_dice.die import DieShape
from rig.devices.fair_dice.symmetry import MAX_BUILT_SIDES
from rig.devices.stl import check_size, write_stl


def export(die: DieShape, path: Path, size_mm: float) -> None:
    """Writes an STL file, centred and face down. A ball of diameter `size_mm` just fits inside."""
    check_size(size_mm)
    if not (die.is_polyhedron and die.symmetry and die.sides <= MAX_BUILT_SIDES):
        raise InputError(
            f"{die.name} cannot be written: --stl is for flat-faced 3-D dice "
            f"of up to {MAX_BUILT_SIDES} sides"
        )
    hull = ConvexHull(die.symmetry.corners())
    *normal, offset = hull.equations[0]
    laid_down = Rotation.align_vectors([(0, 0, -1)], [normal])[0].apply(hull.points)
    outward = np.linalg.det(hull.points[hull.simplices])[:, None] > 0
    triangles = np.where(outward, hull.simplices, hull.simplices[:, ::-1])
    write_stl(path, laid_down * size_mm / 2 / -offset, triangles)
