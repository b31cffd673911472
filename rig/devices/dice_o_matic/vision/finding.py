"""Finds the dice in a picture, readable or not: by their outlines, and by the pips on them.

Either sign will do. A white die on white paper has no outline, and a worn one has no pips.
"""

import math
from dataclasses import dataclass, field

from rig.devices.dice_o_matic.vision.groups import CLEAR_PIP, FAIR_RIM, TRUE_RIM, Group
from rig.devices.dice_o_matic.vision.outlines import Outline
from rig.devices.dice_o_matic.vision.spots import Spot
from rig.devices.dice_o_matic.vision.surface import Surface

USUAL_WIDTH, MIN_WIDTH, MAX_WIDTH = 10.0, 3.5, 18.0
"""A die's width, in pip radii. The least is for a single pip, which some makers enlarge."""
SAME_DIE = 0.78
"""The distance, in die widths, within which two faces belong to one die.

Two of its faces are seen within 0.71, and two dice are at least 1 apart.
"""
SLANTED = 1.25  # the stretch of the pips on a die that leans
CLEAR_CONTRAST = 70  # with no outline round it, a fainter dot is a stain on the table
MAX_SIZE_RATIO = 1.6
"""How much smaller or larger than the sure dice a doubtful one may be."""


@dataclass(eq=False)
class Die:
    centre: complex
    width: float
    """The die's width, in pixels."""
    outline: Outline | None
    face: Group | None = None
    """The pips that are most like a top face's."""
    others: list[Group] = field(default_factory=list)
    """Stains, and the pips on its sides."""


def find_dice(groups: list[Group], outlines: list[Outline], surface: Surface) -> list[Die]:
    """The dice that these pips and outlines show: each once, and no dust or shadow."""
    dice: list[Die] = []
    for group in sorted(groups, key=_likelihood, reverse=True):
        die = _die_under(group, outlines)
        if owner := _owner(die, dice):
            owner.others.append(group)
        elif _may_be_a_die(group, die.outline, surface):
            dice.append(die)
    sure = [die.width for die in dice if die.face and _is_sure(die.face, die.outline)]
    least, most = (
        min(sure, default=0) / MAX_SIZE_RATIO,
        max(sure, default=math.inf) * MAX_SIZE_RATIO,
    )
    dice = [die for die in dice if least < die.width < most or _stands_out(die)]
    marks = [pip for group in groups for pip in group.pips]
    for outline in reversed(outlines):
        free = least < outline.width < most and not any(_overlaps(outline, die) for die in dice)
        if free and _is_a_body(outline, marks):
            dice.append(Die(outline.centre, outline.width, outline))
    return dice


def _likelihood(group: Group) -> tuple[bool, float]:
    """A top face has the largest pips, and the truest."""
    size = group.radius * math.sqrt(group.pips[0].contrast) * group.rim
    return group.is_laid_out or group.rim > FAIR_RIM, size * (1.3 if group.is_laid_out else 1)


def _may_be_a_die(group: Group, outline: Outline | None, surface: Surface) -> bool:
    if outline or len(group.pips) > 2:
        return True
    pip = group.pips[0]
    clear = group.rim > FAIR_RIM and group.radius >= CLEAR_PIP and pip.contrast > CLEAR_CONTRAST
    return clear and (len(group.pips) == 2 or surface.ends_around(pip))


def _is_sure(face: Group, outline: Outline | None) -> bool:
    if len(face.pips) > 2:
        return face.is_laid_out
    return bool(outline and abs(outline.centre - face.centre) < 0.15 * outline.width)


def _stands_out(die: Die) -> bool:
    """Whether it is a die even if the others are of another size."""
    if not die.face or die.face.rim < TRUE_RIM:
        return False
    return len(die.face.pips) > 2 or bool(die.outline and die.outline.is_sharp)


def _is_a_body(outline: Outline, marks: list[Spot]) -> bool:
    """Whether it is a die with no pips to read: a square, or a spotted block, and no mere dot."""
    largest = max((mark.radius for mark in marks if outline.holds(mark.place)), default=0)
    shaped = outline.is_square or (largest > 0 and not outline.is_round)
    return outline.is_sharp and shaped and largest < outline.width / 3


def _die_under(group: Group, outlines: list[Outline]) -> Die:
    least, most = MIN_WIDTH * group.radius + abs(group.corner), MAX_WIDTH * group.radius
    for outline in outlines:
        fits = least < outline.width < most and all(outline.holds(p.place) for p in group.pips)
        if fits and (outline.is_sharp or outline.is_centred_on(group.centre)):
            centre = group.centre if group.is_laid_out else outline.centre
            return Die(centre, min(outline.length, outline.width * group.stretch), outline, group)
    width = USUAL_WIDTH * group.radius * math.sqrt(group.stretch)
    return Die(group.centre, max(width, 2.3 * abs(group.corner)), None, group)


def _owner(part: Die, dice: list[Die]) -> Die | None:
    """A whole face is another die's side only if it is near by its own measure too."""
    if not dice or not part.face:
        return None
    place = part.face.centre
    nearest = min(dice, key=lambda die: abs(die.centre - place) / die.width)
    width = min(nearest.width, part.width) if part.face.is_laid_out else nearest.width
    if nearest.face and min(nearest.face.stretch, part.face.stretch) > SLANTED:
        width = 1.2 * max(nearest.width, part.width)  # their pips may be far from their middles
    shared = part.outline is not None and part.outline is nearest.outline
    return nearest if shared or abs(nearest.centre - place) < SAME_DIE * width else None


def _overlaps(outline: Outline, die: Die) -> bool:
    return abs(outline.centre - die.centre) < 0.45 * (outline.width + die.width)
