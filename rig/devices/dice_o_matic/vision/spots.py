"""Finds the spots in a picture: ellipses of one colour, dark or light, on another.

Rays from a guess find where its colour ends, and an ellipse is fitted to most of those points.
So a pip is still found if it is chipped, or touches its neighbour or the die's edge.
"""

from dataclasses import dataclass, field
from typing import Self

import cv2
import numpy as np
from cv2.typing import MatLike
from numpy.typing import NDArray

from rig.devices.dice_o_matic.vision.peaks import find_peaks

Floats = NDArray[np.float64]
Levels = NDArray[np.float32]
Places = NDArray[np.complex128]
"""Points of the picture, as x + iy."""

MAX_GUESSES, MAX_SPOTS = 30_000, 1500
MIN_RADIUS = 2.5  # pixels of radius
MIN_CONTRAST = 40  # the distance between its colour and its surroundings'
MAX_STRETCH = 2.6
MIN_RIM = 0.6
RAYS: Places = np.exp(2j * np.pi * np.arange(24) / 24)
STEPS = np.linspace(0.4, 1.8, 11)  # along a ray, in radii
MAX_BLUR, MAX_BLUR_PIXELS = 0.45, 3.0
"""The width of a pip's edge, in radii and in pixels besides. A shadow's is softer."""
ON_RIM = 0.07  # of the radius


@dataclass(frozen=True, eq=False, slots=True)
class Spot:
    place: complex
    radius: float
    """The radius, in pixels, of a circle of the same area."""
    stretch: float
    """Its long axis over its short one."""
    rim: float
    """The share of its outline that lies on an ellipse."""
    paint: Levels = field(repr=False)
    plastic: Levels = field(repr=False)
    """Its own colour, and the colour round it."""
    dark: bool
    contrast: float

    def distance(self, other: Self) -> float:
        return abs(self.place - other.place)


def colours_at(image: MatLike, places: Places) -> Levels:
    """Blue, green and red at each of up to 32,766 rows of places."""
    if not places.size:
        return np.empty((*places.shape, 3), np.float32)
    x, y = (part.astype(np.float32).reshape(len(places), -1) for part in (places.real, places.imag))
    colours = cv2.remap(image, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    return colours.reshape(*places.shape, 3).astype(np.float32)


def find_spots(image: MatLike) -> list[Spot] | None:
    """The spots in a picture, or None if there are far more than a table of dice would have."""
    places, radii = find_peaks(image)
    if len(places) > MAX_GUESSES:
        return None
    likely = _is_surrounded(image, places, radii)
    places, radii = places[likely], radii[likely]
    for least in (MIN_RIM - 0.15, MIN_RIM):  # the second fit starts from the first's centre
        places, radii, stretches, rims = _fit(places, radii, _edges(image, places, radii))
        kept = np.flatnonzero((rims >= least) & (stretches < MAX_STRETCH) & (radii > MIN_RADIUS))
        kept = kept[_is_surrounded(image, places[kept], radii[kept])]
        kept = kept[_distinct(places[kept], radii[kept], rims[kept])]
        places, radii, stretches, rims = places[kept], radii[kept], stretches[kept], rims[kept]
    paint, plastic = _colours(image, places, radii)
    dark, contrast = paint.sum(1) < plastic.sum(1), np.linalg.norm(paint - plastic, axis=1)
    shapes = (column.tolist() for column in (places, radii, stretches, rims))
    spots = map(Spot, *shapes, paint, plastic, dark.tolist(), contrast.tolist())
    clear = [spot for spot in spots if spot.contrast >= MIN_CONTRAST]
    return clear if len(clear) <= MAX_SPOTS else None


def _ring(image: MatLike, places: Places, radii: Floats) -> Levels:
    return colours_at(image, places[:, None] + radii[:, None] * RAYS[::2])


def _median(ring: Levels) -> Levels:
    return np.sort(ring, axis=1)[:, ring.shape[1] // 2]


def _colours(image: MatLike, places: Places, radii: Floats) -> tuple[Levels, Levels]:
    return _median(_ring(image, places, 0.5 * radii)), _median(_ring(image, places, 1.4 * radii))


def _is_surrounded(image: MatLike, places: Places, radii: Floats) -> NDArray[np.bool_]:
    """Whether one colour, unlike its own, lies round most of each."""
    ring = _ring(image, places, 1.4 * radii)
    paint, plastic = _median(_ring(image, places, 0.5 * radii)), _median(ring)
    contrast = np.linalg.norm(paint - plastic, axis=1)
    alike = np.linalg.norm(ring - plastic[:, None], axis=2) < 0.35 * contrast[:, None]
    return np.asarray((contrast > 0.8 * MIN_CONTRAST) & (alike.mean(axis=1) > 0.55))


def _edges(image: MatLike, places: Places, radii: Floats) -> Floats:
    """How many radii along each ray the colour steps to the plastic's; 0 if it never does."""
    paint, plastic = _colours(image, places, radii)
    span = plastic - paint
    span /= np.maximum((span * span).sum(axis=1, keepdims=True), 1)
    rays = colours_at(image, places[:, None] + radii[:, None] * np.outer(RAYS, STEPS).ravel())
    past = (rays @ span[..., None])[..., 0] - (paint * span).sum(axis=1, keepdims=True) - 0.5
    past = past.reshape(-1, len(STEPS))
    crossings = (past[:, :-1] < 0) & (past[:, 1:] >= 0)
    ray, step = np.arange(len(past)), crossings.argmax(axis=1)
    before, after = past[ray, step], past[ray, step + 1]
    reach = STEPS[step] - (STEPS[1] - STEPS[0]) * before / np.maximum(after - before, 1e-6)
    blur = (STEPS[1] - STEPS[0]) / np.maximum(after - before, 1e-6)
    sharp = blur < MAX_BLUR + np.repeat(MAX_BLUR_PIXELS / radii, len(RAYS))
    return np.where(crossings[ray, step] & sharp, reach, 0).reshape(-1, len(RAYS))


def _fit(places: Places, radii: Floats, edges: Floats) -> tuple[Places, Floats, Floats, Floats]:
    """Fits ax² + bxy + cy² + dx + ey = 1, with less weight each time on the points that miss.

    Gives each ellipse's centre, radius, stretch, and the share of the rays that end on it.
    """
    x, y, found = edges * RAYS.real, edges * RAYS.imag, edges > 0
    terms = np.stack([x * x, x * y, y * y, x, y], axis=2)
    misses = (edges - np.sort(edges, axis=1)[:, [len(RAYS) // 2]]) / 3
    for _ in range(3):
        weighted = (terms / (1 + (misses / ON_RIM) ** 2)[..., None] ** 2).transpose(0, 2, 1)
        conic = np.linalg.solve(weighted @ terms + 1e-6 * np.eye(5), weighted.sum(2)[..., None])
        misses = ((terms @ conic)[..., 0] - 1) / 2
    a, b, c, d, e = conic[..., 0].T
    with np.errstate(all="ignore"):  # what is no ellipse becomes NaN, which passes no test
        determinant, skew = 4 * a * c - b * b, np.hypot(a - c, b)
        centre = (b * e - 2 * c * d + 1j * (b * d - 2 * a * e)) / determinant
        size = np.sqrt((2 - d * centre.real - e * centre.imag) / np.sqrt(determinant))
        stretch = np.sqrt((a + c + skew) / (a + c - skew))
        on_rim = found & (abs(misses) < ON_RIM + 0.15 / radii[:, None])
        encloses = (abs(centre) < 0.6 * size) & (size < STEPS[-1])
        return places + centre * radii, size * radii, stretch, on_rim.mean(axis=1) * encloses


def _distinct(places: Places, radii: Floats, rims: Floats) -> list[int]:
    """Chooses among the fits to each spot: the truest, or the larger, which may hold a flaw."""
    free, kept = np.ones(len(places), bool), []
    for index in np.argsort(-rims * radii**0.25, kind="stable").tolist():
        if free[index]:
            kept.append(index)
            apart = abs(places - places[index])
            sizes = np.maximum(radii, radii[index]) / np.minimum(radii, radii[index])
            free &= (apart > radii[index]) | (sizes > 2.2)
    return kept
