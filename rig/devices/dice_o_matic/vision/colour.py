"""The machine's own way of reading: a pip's colour gives the value, and the count must agree."""

import numpy as np
from numpy.typing import NDArray

from drivers.cameras.role import Image
from rig.devices.dice_o_matic.vision.frame_result import PLACES, VALUES, Doubt, FrameResult, SeenDie
from rig.devices.dice_o_matic.vision.palette import DEFAULT_PALETTE, Palette
from rig.devices.dice_o_matic.vision.white_faces import Face, Holes, Sample, holes_in

LIT, UNLIT = 0.55, 0.2
"""Shares of the palette's white: the least for a face, and for a bare bucket."""
WIDTH_TOLERANCE = 0.08
CHIPPED, SWOLLEN = 0.65, 1.25
"""The least and the most that merged pips cover, as shares of their usual area."""


class ColourReader:
    def __init__(self, palette: Palette = DEFAULT_PALETTE, places: int = PLACES) -> None:
        self._palette, self._places = palette, places

    def __call__(self, image: Image) -> FrameResult:
        sample, white = Sample(image), self._palette.white
        brightest = sample.brightest()
        if brightest < UNLIT * white:
            return FrameResult(refusal=Doubt.DARK)
        if brightest < LIT * white:  # a bare bucket, or else dice in poor light
            dim = self._dice(image, sample.faces(brightest / 2))
            return FrameResult(refusal=Doubt.DARK if any(die.value for die in dim) else None)
        dice = self._dice(image, sample.faces(max(brightest, white) / 2))
        return FrameResult(tuple(dice), _refusal(dice, self._places))

    def _dice(self, image: Image, faces: list[Face]) -> list[SeenDie]:
        dice: list[SeenDie] = []
        width = self._palette.face_width * image.shape[1]
        for face in faces:
            doubt = face.doubt or (
                Doubt.COCKED if abs(face.size / width - 1) > WIDTH_TOLERANCE else None
            )
            if not doubt:
                dice.append(SeenDie(face.x, face.y, face.size, *self._read(holes_in(image, face))))
            elif not (dice and dice[-1].doubt is doubt and face.x - dice[-1].x < 0.9 * width):
                dice.append(SeenDie(face.x, face.y, width, None, doubt))  # once, for all its sides
        return dice

    def _read(self, holes: Holes) -> tuple[int | None, Doubt | None]:
        values = {self._palette.value_of(colour) for colour in holes.colours.tolist()}
        if not values:
            return None, Doubt.BLANK
        fewest, most = _pips_in(holes.areas / self._palette.pip_area, holes.oblong)
        value = values.pop()
        if value is None or values:
            return (fewest if fewest in VALUES else None), Doubt.COLOUR
        return value, None if fewest <= value <= most else Doubt.COUNT


def _pips_in(areas: NDArray[np.float64], oblong: NDArray[np.bool_]) -> tuple[int, int]:
    """The fewest and the most pips that holes of these areas, counted in pips, can be."""
    fewest = np.where(oblong, np.ceil(areas / SWOLLEN), 1)
    most = np.where(oblong, np.maximum(fewest, areas // CHIPPED), 1)
    return int(fewest.sum()), int(most.sum())


def _refusal(dice: list[SeenDie], places: int) -> Doubt | None:
    """Why the picture is dropped: for any doubt but a cocked die, which spares its neighbours."""
    doubts = [die.doubt for die in dice if die.doubt is not Doubt.COCKED]
    return Doubt.CROWDED if len(doubts) > places else next(filter(None, doubts), None)
