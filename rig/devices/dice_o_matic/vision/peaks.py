"""Guesses where spots are, at every size: peaks of the Hessian's determinant (Lindeberg, 1998)."""

from collections.abc import Iterator

import cv2
import numpy as np
from cv2.typing import MatLike
from numpy.typing import NDArray

from rig.devices.dice_o_matic.vision.white_faces import whiteness

MAX_SIDE = 800
STEP = 1.45
"""The ratio of one size of the picture to the next."""
RADIUS = 2.7
"""The radius, in pixels, of the spots that each size is searched for."""
MIN_STRENGTH = 16.0
"""The root of the determinant. A lone disc gives about its own contrast, and one in a row less."""
EDGINESS = 0.06
"""The weight against ridges, as in Harris's corner detector."""


def find_peaks(image: MatLike) -> tuple[NDArray[np.complex128], NDArray[np.float64]]:
    """Each guess's place, as x + iy, and its radius, both in pixels."""
    places, radii = [np.empty(0, np.complex128)], [np.empty(0)]
    for channels in _pyramid(image):
        strength = cv2.max(_blobness(channels[0]), _blobness(channels[1]))
        crest = cv2.max(
            cv2.dilate(strength, np.ones((3, 3), np.uint8)), np.array([MIN_STRENGTH**2])
        )
        y, x = np.divmod(np.flatnonzero(strength >= crest), strength.shape[1])
        down, across = np.divide(image.shape[:2], strength.shape)
        places.append((x + 0.5) * across - 0.5 + 1j * ((y + 0.5) * down - 0.5))
        radii.append(np.full(len(x), RADIUS * across))
    return np.concatenate(places), np.concatenate(radii)


def _pyramid(image: MatLike) -> Iterator[list[MatLike]]:
    if max(image.shape) > MAX_SIDE and min(image.shape[:2]) > 1:
        image = cv2.resize(image, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    channels = [cv2.cvtColor(image, cv2.COLOR_BGR2GRAY), whiteness(image)]
    while min(channels[0].shape) > 4 * RADIUS:
        channels = [cv2.GaussianBlur(channel, (5, 5), 1.2) for channel in channels]
        yield channels
        channels = [cv2.resize(channel, None, fx=1 / STEP, fy=1 / STEP) for channel in channels]


def _blobness(channel: MatLike) -> MatLike:
    """Large where the picture curves both ways, as at a spot and not along an edge."""
    xx, yy, xy = (cv2.Sobel(channel, cv2.CV_32F, *order) for order in ((2, 0), (0, 2), (1, 1)))
    blobness: MatLike = 4 * (xx * yy - xy * xy - EDGINESS * np.square(xx + yy))
    return blobness
