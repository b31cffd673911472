"""Finds the white faces in a picture of a bucket, and the holes in each."""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np
from cv2.typing import MatLike
from numpy.typing import NDArray

from drivers.cameras.role import Image
from rig.devices.dice_o_matic.vision.frame_result import Doubt

SAMPLED_WIDTH = 427  # every third pixel of 1280, as the machine's builder took
MIN_WIDTH = 14  # sampled pixels across; anything less is a glint
NOTCH = 3  # sampled pixels
MIN_ASPECT, MAX_ASPECT = 0.92, 1.07  # cocked by 30°, a face has 0.87 or 1.15
FULLNESS = 0.88
MAX_DEGREES = 10
CROP = 48
HOLE_LEVEL = 0.62
OBLONG = 1.4
RIM = 0.38  # further from the middle than this, a dark mark is the seam between two dice
SPECK = 0.008  # of the face: about a quarter of a pip


@dataclass(frozen=True, slots=True)
class Face:
    x: float
    y: float
    size: float
    degrees: float = 0.0
    doubt: Doubt | None = None


@dataclass(frozen=True, eq=False)
class Holes:
    white: float
    """The level of the face around them."""
    areas: NDArray[np.float64]
    """Each hole's area, as a share of the face's."""
    oblong: NDArray[np.bool_]
    """Whether each is long enough to be pips that have merged."""
    colours: NDArray[np.float64]
    """Red, green and blue, as shares of the face's own, so that the light cancels out."""


def whiteness(image: MatLike) -> MatLike:
    """The weakest channel, in which even yellow paint is dark."""
    blue, green, red = cv2.split(image)
    return cv2.min(cv2.min(blue, green), red)


class Sample:
    """Enough of a picture's pixels to find the faces."""

    def __init__(self, image: Image) -> None:
        self._step = step = max(1, round(image.shape[1] / SAMPLED_WIDTH))
        size = image.shape[1] // step, max(1, image.shape[0] // step)
        scale = np.array([[step, 0, 0], [0, step, 0]], np.float64)
        flags = cv2.INTER_NEAREST | cv2.WARP_INVERSE_MAP
        self._white = whiteness(cv2.warpAffine(image, scale, size, flags=flags))

    def brightest(self) -> float:
        """The level that a part of one face would reach, and a glint would not."""
        counts = cv2.calcHist([self._white], [0], None, [256], [0, 256]).ravel()
        return float(255 - np.searchsorted(counts[::-1].cumsum(), MIN_WIDTH**2))

    def faces(self, level: float) -> list[Face]:
        """From left to right, the regions that are brighter than this."""
        mask = cv2.threshold(self._white, level, 1, cv2.THRESH_BINARY)[1]
        cv2.drawContours(mask, _outlines(mask), -1, 1, cv2.FILLED)
        mask[:, _notches(mask)] = 0
        faces = [face for outline in _outlines(mask) for face in self._faces_in(outline)]
        return sorted(faces, key=lambda face: face.x)

    def _faces_in(self, outline: MatLike) -> Iterator[Face]:
        (x, y), (width, height), degrees = cv2.minAreaRect(outline)
        turns = round(degrees / 90)
        width, height = (height, width) if turns % 2 else (width, height)
        degrees -= 90 * turns
        count = max(1, round(width / height))
        doubt = self._doubt(outline, width, height, count, degrees)
        for along in (np.arange(count) - (count - 1) / 2) * width / count:
            centre = x + along, y + along * np.tan(np.radians(degrees))
            size = (max(width / count, height) + 1) * self._step
            yield Face(centre[0] * self._step, centre[1] * self._step, size, degrees, doubt)

    def _doubt(
        self, outline: MatLike, width: float, height: float, count: int, degrees: float
    ) -> Doubt | None:
        left, top, across, down = cv2.boundingRect(outline)
        rows, columns = self._white.shape
        if not left or not top or left + across == columns or top + down == rows:
            return Doubt.CUT_OFF
        square = MIN_ASPECT <= width / count / height <= MAX_ASPECT
        full = cv2.contourArea(outline) >= FULLNESS * width * height
        return None if square and full and abs(degrees) <= MAX_DEGREES else Doubt.COCKED


def _outlines(mask: MatLike) -> list[MatLike]:
    outlines = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    return [o for o in outlines if len(o) > 3 and min(cv2.minAreaRect(o)[1]) >= MIN_WIDTH]


def _notches(mask: MatLike) -> NDArray[np.bool_]:
    """The columns in which two touching dice meet, which their rounded corners give away."""
    heights = cv2.reduce(mask, 0, cv2.REDUCE_SUM, dtype=cv2.CV_32F)
    window = np.ones((1, 9), np.uint8)
    depths = cv2.morphologyEx(heights, cv2.MORPH_BLACKHAT, window)
    return np.ravel((depths >= NOTCH) & (heights == cv2.erode(heights, window)))


def holes_in(image: Image, face: Face) -> Holes:
    crop = _upright(image, face)
    white = whiteness(crop)
    level = float(np.partition(white, CROP**2 * 2 // 3, axis=None)[CROP**2 * 2 // 3])
    dark = cv2.threshold(white, HOLE_LEVEL * level, 1, cv2.THRESH_BINARY_INV)[1]
    plastic = np.maximum(cv2.mean(crop, cv2.inRange(white, 0.9 * level, 255))[:3], 1)
    _, labels, boxes, _ = cv2.connectedComponentsWithStats(dark, connectivity=4)
    holes = [label for label, box in enumerate(boxes.tolist()) if label and _is_a_hole(*box)]
    cores = cv2.erode(dark, None) * labels  # type: ignore[call-overload]
    paints = [cv2.mean(crop, (cores == label).view(np.uint8))[:3] for label in holes]
    colours = (np.reshape(paints, (-1, 3)) / plastic)[:, ::-1]
    _, _, across, down, area = boxes[holes].T
    oblong = np.maximum(across, down) > OBLONG * np.minimum(across, down)
    return Holes(level, area / CROP**2, oblong, colours)


def _is_a_hole(left: int, top: int, across: int, down: int, area: int) -> bool:
    off_centre = max(abs(left + across / 2 - CROP / 2), abs(top + down / 2 - CROP / 2))
    inside = left > 0 and top > 0 and left + across < CROP and top + down < CROP
    return inside and off_centre < RIM * CROP and area >= SPECK * CROP**2


def _upright(image: Image, face: Face) -> MatLike:
    matrix = cv2.getRotationMatrix2D((face.x, face.y), face.degrees, CROP / face.size)
    matrix[:, 2] += np.subtract((CROP - 1) / 2, (face.x, face.y))
    return cv2.warpAffine(image, matrix, (CROP, CROP))
