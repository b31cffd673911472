"""Learns a palette from sample pictures. They need no labels: counting the pips gives those."""

from collections.abc import Iterable, Iterator

import numpy as np
from pydantic import ValidationError

from drivers.cameras.role import Image
from drivers.errors import InputError
from rig.devices.dice_o_matic.vision.frame_result import VALUES
from rig.devices.dice_o_matic.vision.palette import Colour, Palette, cause_of
from rig.devices.dice_o_matic.vision.white_faces import Holes, Sample, holes_in

MIN_DICE = 3
"""Dice of each value, so that a median can outvote one that has lost a pip."""
AREA_SPREAD = 0.35


def calibrate(images: Iterable[Image]) -> Palette:
    found = [each for image in images for each in _faces_of(image) if len(each[1].areas)]
    faces = [holes for _, holes in found]
    if not faces:
        raise InputError(
            "these pictures show no white face with pips; check the lights and framing"
        )
    pip_area = float(np.median(np.concatenate([face.areas for face in faces])))
    countable = [face for face in faces if np.all(abs(face.areas / pip_area - 1) < AREA_SPREAD)]
    try:
        return Palette(
            version=1,
            white=round(np.median([face.white for face in faces])),
            face_width=round(float(np.median([width for width, _ in found])), 4),
            pip_area=round(pip_area, 4),
            colours={value: _colour_of(value, countable) for value in VALUES},
        )
    except ValidationError as error:
        raise InputError(
            f"these pictures give no palette: {cause_of(error)}; "
            "read ordinary dice with --mode pips"
        ) from None


def _faces_of(image: Image) -> Iterator[tuple[float, Holes]]:
    """Each face's share of the picture's width, and its holes."""
    sample = Sample(image)
    for face in sample.faces(sample.brightest() / 2):
        if not face.doubt:
            yield face.size / image.shape[1], holes_in(image, face)


def _colour_of(value: int, faces: list[Holes]) -> Colour:
    colours = [face.colours for face in faces if len(face.areas) == value]
    if len(colours) < MIN_DICE:
        raise InputError(
            f"these pictures clearly show {len(colours)} dice of value {value}, "
            f"and a palette needs {MIN_DICE} of each; add more pictures"
        )
    red, green, blue = np.median(np.concatenate(colours), axis=0).round(3).tolist()
    return red, green, blue
