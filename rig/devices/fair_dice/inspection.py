"""What a die's mesh says of its fairness, before it is printed."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from drivers.errors import InputError
from rig.devices.fair_dice.likeness import kinds_of
from rig.devices.fair_dice.mesh import Solid, read_solid, tetrahedra
from rig.devices.fair_dice.resting import chances, resting_faces
from rig.devices.fair_dice.symmetry import MAX_BUILT_SIDES, Points

MODEL = "centroid solid angle: a face's share of the view from the centre of mass; no bouncing"


@dataclass(frozen=True)
class Face:
    normal: list[float]
    """It points into the table when the die rests on this face."""
    height: float
    """The height of the centre of mass above the table."""
    kind: int
    """The face's kind, counted from 1. Symmetry carries a face only to those of its own kind."""
    chance: float


@dataclass(frozen=True)
class Inspection:
    """Lengths are in the file's own unit."""

    sides: int
    isohedral: bool
    kinds: int
    volume: float
    centroid: list[float]
    centroid_offset: float
    """How far the centre of mass lies from the centre of the outer shape."""
    relative_offset: float
    """The same, over the faces' mean height."""
    faces: list[Face]
    model: str = MODEL


def inspect(path: Path) -> Inspection:
    """Inspects an STL file. Faces are the outer shape's; pips and cavities show in the chances."""
    solid = read_solid(path)
    hull, centre = solid.hull, _centre_of_hull(solid)
    faces = resting_faces(hull, centre)
    if not 3 <= (sides := len(faces.heights)) <= MAX_BUILT_SIDES:
        raise InputError(
            f"{path} rests in {sides:,} ways, like a coin, a roller or a ball; "
            f"only dice of 3 to {MAX_BUILT_SIDES} flat faces can be inspected"
        )
    kinds = kinds_of(faces, hull.points[hull.vertices] - centre)
    offset = solid.centroid - centre
    heights = faces.heights - faces.normals @ offset
    columns = faces.normals.tolist(), heights.tolist(), [kind + 1 for kind in kinds]
    shares = chances(hull, solid.centroid, faces.normals).tolist()
    return Inspection(
        sides=sides,
        isohedral=max(kinds) == 0,
        kinds=max(kinds) + 1,
        volume=solid.volume,
        centroid=solid.centroid.tolist(),
        centroid_offset=float(np.linalg.norm(offset)),
        relative_offset=float(np.linalg.norm(offset) / faces.heights.mean()),
        faces=sorted(map(Face, *columns, shares), key=_from_the_top),
    )


def _centre_of_hull(solid: Solid) -> Points:
    volumes, centres = tetrahedra(solid.hull.points[solid.hull.simplices] - solid.centroid)
    centre: Points = solid.centroid + np.average(centres, axis=0, weights=abs(volumes))
    return centre


def _from_the_top(face: Face) -> list[float]:
    return [-round(part, 3) for part in reversed(face.normal)]
