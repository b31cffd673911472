"""Looks at the plastic around and between spots, to tell pips on one face from look-alikes."""

import math
from collections.abc import Sequence
from functools import cache

import numpy as np
from cv2.typing import MatLike
from numpy.typing import NDArray

from rig.devices.dice_o_matic.vision.spots import Spot

Floats = NDArray[np.float64]
Places = NDArray[np.complex128]
"""Points of the picture, as x + iy."""

RAYS = np.exp(1j * np.linspace(0, math.tau, 32, endpoint=False))
MARGIN = 1.35  # radii from a pip's centre, beyond which its blur has faded
CORNER = 4.3  # radii from the middle of a face to its corner pips, at most
SHADES = 0.8
SEAM, MARK, EDGE = 0.25, 0.45, 0.1
"""Departures from the plastic's colour, as shares of a pip's."""


class Surface:
    def __init__(self, image: MatLike) -> None:
        self._image = image
        self._plastic, self._paint = cache(self._find_plastic), cache(self._find_paint)

    def contrast(self, spot: Spot) -> float:
        plastic, paint = self._plastic(spot), self._paint(spot)
        return float(np.linalg.norm(plastic - paint))

    def lit_alike(self, one: Spot, other: Spot) -> bool:
        """Two sides of one die face the light differently, and two dice on a table do not."""
        dimmer, brighter = sorted(self._plastic(spot).sum() for spot in (one, other))
        return bool(dimmer >= SHADES * brighter)

    def surrounds(self, spot: Spot) -> bool:
        """Whether one colour lies all round it, or nearly, as round a pip."""
        ring = spot.place + RAYS * spot.radius * 1.5
        return bool(np.mean(self._departure(ring, spot) < MARK) > 0.6)

    def joins(self, one: Spot, other: Spot) -> bool:
        """Whether plastic runs unbroken from one to the other."""
        start, span = one.place, other.place - one.place
        path = start + span * np.linspace(0, 1, round(abs(span)) + 2)
        departures = self._departure(_outside(path, [one, other]), one)
        return bool(np.all(departures < SEAM))

    def has_other_marks(self, pips: Sequence[Spot], centre: complex, reach: float) -> bool:
        """Whether anything near half a pip in size lies among them: a pip that was missed."""
        steps = np.arange(-reach, reach, step := pips[0].radius / 4)
        grid = np.add.outer(steps, 1j * steps).ravel()
        plastic = _outside(centre + grid[abs(grid) < reach], pips)
        marked = np.count_nonzero(self._departure(plastic, pips[0]) > MARK) * step**2
        return bool(marked > 0.4 * math.pi * pips[0].radius ** 2)

    def is_flanked(self, spot: Spot) -> bool:
        """Whether marks lie in two opposite corners of its face, as a three's or a five's do."""
        radii = np.arange(2.5, 6.5, 0.2)
        departures = self._along_rays(spot, radii)
        marked = np.logical_or.accumulate((departures > MARK) & (radii < CORNER), axis=1)
        islands = (marked & (departures < SEAM)).any(axis=1)
        return bool(np.any(islands & np.roll(islands, len(RAYS) // 2)))

    def has_an_outline(self, spot: Spot) -> bool:
        """Whether a face ends around this spot, as it does not around a dot on the table."""
        departures = self._along_rays(spot, np.linspace(3.5, 9, 20))
        return bool(np.mean(departures.max(axis=1) > EDGE) > 0.7)

    def shows(self, centre: complex, reach: float) -> bool:
        rows, columns = self._image.shape[:2]
        return bool(reach < centre.real < columns - reach and reach < centre.imag < rows - reach)

    def _along_rays(self, spot: Spot, radii: Floats) -> Floats:
        rays = spot.place + np.outer(RAYS, radii * spot.radius)
        return self._departure(rays.ravel(), spot).reshape(rays.shape)

    def _departure(self, places: Places, pip: Spot) -> Floats:
        distances: Floats = np.linalg.norm(self._colours(places) - self._plastic(pip), axis=1)
        return distances / max(1.0, self.contrast(pip))

    def _find_plastic(self, spot: Spot) -> Floats:
        return self._median(spot.place + RAYS * spot.radius * 1.5)

    def _find_paint(self, spot: Spot) -> Floats:
        return self._median(spot.place + RAYS * spot.radius * 0.55)

    def _median(self, places: Places) -> Floats:
        median: Floats = np.sort(self._colours(places), axis=0)[len(places) // 2]
        return median

    def _colours(self, places: Places) -> Floats:
        rows, columns = self._image.shape[:2]
        y = np.rint(places.imag).astype(int).clip(0, rows - 1)
        x = np.rint(places.real).astype(int).clip(0, columns - 1)
        return np.asarray(self._image[y, x], dtype=np.float64)


def _outside(places: Places, pips: Sequence[Spot]) -> Places:
    for pip in pips:
        places = places[abs(places - pip.place) > MARGIN * pip.radius + 1]
    return places
