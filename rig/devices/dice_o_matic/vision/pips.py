"""Reads ordinary dice, seen face-on. It finds the dice first, and then judges each by itself."""

from collections.abc import Iterator
from statistics import median_low

import cv2
import numpy as np

from drivers.cameras.role import Image
from rig.devices.dice_o_matic.vision.finding import USUAL_WIDTH, Die, find_dice
from rig.devices.dice_o_matic.vision.frame_result import Doubt, FrameResult, SeenDie
from rig.devices.dice_o_matic.vision.groups import (
    CLEAR_PIP,
    FAIR_RIM,
    TRUE_RIM,
    Group,
    group_pips,
    marks_among,
    with_damaged_pips,
)
from rig.devices.dice_o_matic.vision.layouts import MAX_SPAN
from rig.devices.dice_o_matic.vision.outlines import find_outlines
from rig.devices.dice_o_matic.vision.spots import Spot, find_spots
from rig.devices.dice_o_matic.vision.surface import DISC, LONE_REACH, SQUARE, Surface

MAX_SIDE = 1600
SHADE, HUE = 0.8, 0.97
"""A side is darker than the top by this ratio, and the cosine between their colours is this."""
IN_VIEW = 0.58  # of its width, from its centre: far enough to show a six's other row
LEVEL = 1.06  # the stretch of a level face's pips; it shows no side, so far pips are a neighbour's
ROUND = 1.35  # the stretch past which a face is tilted too far to be the top
RIVAL_SIZE = 0.7  # of the top's pips: those on a side are so large once it is tilted by 26°
LEANING, STEEPER = 1.08, 1.2
"""The least stretch of a cocked face over a level one's, and of the side beside it over that."""


def read_pips(image: Image) -> FrameResult:
    """Every die that is seen, from left to right, with its value or the reason for giving none."""
    scale = max(1.0, max(image.shape) / MAX_SIDE)
    size = [max(1, round(side / scale)) for side in image.shape[1::-1]]
    smooth = cv2.GaussianBlur(cv2.resize(image, size, interpolation=cv2.INTER_AREA), (3, 3), 0)
    if (spots := find_spots(smooth)) is None:
        return FrameResult(refusal=Doubt.CLUTTER)
    surface, outlines = Surface(smooth), find_outlines(smooth)
    marks = marks_among(spots, outlines)
    groups = [with_damaged_pips(group, marks, surface) for group in group_pips(marks, surface)]
    dice = find_dice(groups, outlines, surface)
    placed = [pip for group in groups if group.is_laid_out for pip in group.pips]
    doubts = {die: _doubt(die, marks, placed, surface) for die in dice}
    if _is_oblique(list(doubts.values())):  # then what looks like a neighbour may be its own top
        doubts |= {die: Doubt.COCKED for die in dice if not doubts[die] and _beside(die, spots)}
    read = [die for die in dice if not doubts[die]]
    doubts |= dict.fromkeys(_leaning(read, marks), Doubt.COCKED)
    seen = [_seen(die, doubt, scale) for die, doubt in doubts.items()]
    return FrameResult(tuple(sorted(seen, key=lambda die: die.x)))


def _doubt(die: Die, marks: list[Spot], placed: list[Spot], surface: Surface) -> Doubt | None:
    """`placed` are those of the marks that lie in some face's layout."""
    if not (face := die.face):
        return Doubt.BLANK if surface.shows(die.centre, die.width / 2) else Doubt.CUT_OFF
    whole = die.outline and die.outline.is_square
    width = die.width if whole else max(die.width, USUAL_WIDTH * face.radius)
    if not surface.shows(face.centre, IN_VIEW * width):
        return Doubt.CUT_OFF
    if not (_is_a_one(die, face, surface) if len(face.pips) == 1 else _is_whole(face, surface)):
        return Doubt.LAYOUT
    may_be_part = len(face.pips) <= 3 and not (die.outline and die.outline.is_sharp)
    if may_be_part and surface.partners(face.pips[0], placed + face.pips, inside=0.6):
        return Doubt.LAYOUT
    tilted = face.stretch > ROUND or any(_rivals(face, side) for side in die.others)
    aside = die.outline and not die.outline.is_centred_on(face.centre)
    shaded = any(_outshines(mark, face) for mark in _beside(die, marks))
    return Doubt.COCKED if tilted or shaded or (aside and len(face.pips) < 4) else None


def _is_oblique(doubts: list[Doubt | None]) -> bool:
    """Whether so many dice show no clear face that the camera cannot be overhead."""
    unclear = doubts.count(Doubt.COCKED) + doubts.count(Doubt.LAYOUT)
    return unclear >= max(3, doubts.count(None))


def _leaning(dice: list[Die], marks: list[Spot]) -> Iterator[Die]:
    """The dice that lean more than the rest, and show the pips of a steeper side for it.

    A slant that three or more share is the camera's.
    """
    faces = {die: die.face for die in dice if die.face}
    level = median_low(face.stretch for face in faces.values()) if len(faces) >= 3 else 1
    for die, face in faces.items():
        oblong = not die.outline or die.outline.length > LEANING * die.outline.width
        steep = [mark for mark in _beside(die, marks) if mark.stretch > STEEPER * face.stretch]
        pips = (m.dark == face.pips[0].dark and m.radius > 0.65 * face.radius for m in steep)
        if oblong and face.stretch > LEANING * level and any(pips):
            yield die


def _beside(die: Die, spots: list[Spot]) -> list[Spot]:
    """The spots that lie just outside it, where its next side would be."""
    return [spot for spot in spots if 0.55 < abs(spot.place - die.centre) / die.width < 1.3]


def _is_whole(face: Group, surface: Surface) -> bool:
    """Whether it is a layout, with no other mark in the square that its corner pips span."""
    half = face.corner / (1 + 1j) * (1 + 0.5 * face.radius / abs(face.corner))
    places = face.centre + half * SQUARE
    whole = face.is_laid_out and not surface.is_marked(face.pips, places, 4 * abs(half) ** 2)
    return whole and (len(face.pips) > 2 or _has_bare_corners(face, surface))


def _has_bare_corners(face: Group, surface: Surface) -> bool:
    """Whether a two has plastic where a four's other pips would be. Two ones that touch do not."""
    corners = face.centre + face.corner * np.array([[1j], [-1j]]) + face.radius * DISC
    return not surface.is_marked(face.pips, corners.ravel(), 2 * np.pi * face.radius**2)


def _is_a_one(die: Die, face: Group, surface: Surface) -> bool:
    pip, outline = face.pips[0], die.outline
    reach = LONE_REACH * pip.radius
    if outline and outline.is_square and abs(outline.centre - pip.place) < 0.1 * outline.width:
        reach = min(reach, 0.4 * outline.width)
    framed = outline is not None and outline.is_square and outline.width < MAX_SPAN * pip.radius
    clear = framed or pip.radius >= CLEAR_PIP
    alone = surface.is_bare_around(pip, reach) and not surface.is_flanked(pip)
    return clear and alone and pip.rim > FAIR_RIM


def _rivals(face: Group, side: Group) -> bool:
    """Whether another side of the die has pips so large that it may as well be the top."""
    pip, own = side.pips[0], face.pips[0]
    least = 0.3 if side.rim > TRUE_RIM else 0.5  # pips on a steep side blur into faint streaks
    clear = side.rim > FAIR_RIM and pip.contrast > least * own.contrast
    apart = all(pip.distance(each) > each.radius for each in face.pips)
    sized = RIVAL_SIZE < side.radius / face.radius < 2.5
    own_side = face.stretch > LEVEL or abs(side.centre - face.centre) < 7 * face.radius
    return clear and apart and sized and own_side and pip.dark == own.dark


def _outshines(mark: Spot, face: Group) -> bool:
    """Whether it lies on the same plastic in more light, so that this face is a die's side."""
    lit, own = mark.plastic, np.mean([pip.plastic for pip in face.pips], axis=0)
    bright, dim = np.linalg.norm(lit), np.linalg.norm(own)
    alike = mark.dark == face.pips[0].dark and lit @ own > HUE * bright * dim
    return bool(alike and mark.radius > RIVAL_SIZE * face.radius and dim < SHADE * bright)


def _seen(die: Die, doubt: Doubt | None, scale: float) -> SeenDie:
    value = len(die.face.pips) if die.face and not doubt else None
    centre = (die.face.centre if die.face and value else die.centre) * scale
    return SeenDie(centre.real, centre.imag, die.width * scale, value, doubt)
