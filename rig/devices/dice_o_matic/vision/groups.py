"""Picks the spots that may be pips, and groups those that share a face."""

import statistics
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations, product

import numpy as np

from rig.devices.dice_o_matic.vision.layouts import MAX_SPAN, is_a_face
from rig.devices.dice_o_matic.vision.outlines import Outline
from rig.devices.dice_o_matic.vision.spots import Spot
from rig.devices.dice_o_matic.vision.surface import LONE_REACH, SEAM, Surface

MAX_SIZE_RATIO = 1.35
CLEAR_PIP = 4.0  # pixels of radius; a smaller dot may be dust, or print
MIN_DIE_RADIUS = 10.0  # pixels of radius
FAIR_RIM, TRUE_RIM = 0.7, 0.85
"""The share of its outline that a chipped pip keeps, and that a sound one does."""


@dataclass(frozen=True, eq=False)
class Group:
    """Spots of one size, with unbroken plastic between them."""

    pips: list[Spot]

    @cached_property
    def centre(self) -> complex:
        return sum(pip.place for pip in self.pips) / len(self.pips)

    @cached_property
    def radius(self) -> float:
        return statistics.median(pip.radius for pip in self.pips)

    @cached_property
    def stretch(self) -> float:
        return statistics.median_low(pip.stretch for pip in self.pips)

    @cached_property
    def rim(self) -> float:
        return statistics.fmean(pip.rim for pip in self.pips)

    @cached_property
    def corner(self) -> complex:
        """The vector from the centre to the furthest pip."""
        return max((pip.place - self.centre for pip in self.pips), key=abs)

    @cached_property
    def is_laid_out(self) -> bool:
        """Whether there are several, and they lie as a die's do."""
        points = [(pip.place.real, pip.place.imag) for pip in self.pips]
        return 1 < len(points) <= 6 and is_a_face(points, self.radius, self.stretch)


def marks_among(spots: list[Spot], outlines: list[Outline]) -> list[Spot]:
    """The spots, less whole dice that look round, glints and chips in pips, and shadows."""
    places, radii = np.array([s.place for s in spots]), np.array([s.radius for s in spots])
    holds = (abs(places - places[:, None]) < 0.9 * radii[:, None]) & (radii < radii[:, None])
    false = set()
    for spot, row in zip(spots, holds, strict=True):
        held = [spots[index] for index in np.flatnonzero(row)]
        shadow = any(_belies(each, spot) for each in held)
        false.update([spot] if shadow or _is_a_body(spot, held, outlines) else held)
    return [spot for spot in spots if spot not in false]


def group_pips(marks: list[Spot], surface: Surface) -> Iterator[Group]:
    """Joins the marks with the least seam between them first, and none across a clear seam."""
    group_of = {mark: Group([mark]) for mark in marks}
    parts: dict[Group, tuple[Group, Group]] = {}
    for _, one, other in sorted(_links(marks, surface), key=lambda link: link[0]):
        if (first := group_of[one]) is not (second := group_of[other]):
            parts[whole := Group(first.pips + second.pips)] = first, second
            group_of |= dict.fromkeys(whole.pips, whole)
    waiting = list(dict.fromkeys(group_of.values()))
    for group in waiting:  # dice can touch with hardly a seam: part what is too wide for one
        if group.is_laid_out or 2 * abs(group.corner) < MAX_SPAN * group.radius:
            yield group
        else:
            waiting += parts[group]


def with_damaged_pips(group: Group, marks: list[Spot], surface: Surface) -> Group:
    """Adds pips that are chipped or dirty, where the others' layout calls for one and paint lies.

    Any pip of a face is midway between two others, or completes a row or a parallelogram.
    """
    if len(group.pips) == 1:
        group = _with_partner(group.pips[0], surface)
    if not 2 <= len(group.pips) <= 5:
        return group
    places, first = [pip.place for pip in group.pips], group.pips[0]
    wanted = [(a + b) / 2 for a, b in combinations(places, 2)]
    wanted += [a + b - c for a, b, c in product(places, repeat=3) if c not in (a, b)]
    taken = [mark.place for mark in marks if _alike(mark, first) and mark.rim > TRUE_RIM] + places
    paint = 0.5 if group.is_laid_out else 0.3  # it takes more to turn one face into another
    damaged = []
    for pip in surface.painted(np.array(wanted), first, inside=paint, around=0.55):
        if all(abs(pip.place - other) > 1.5 * pip.radius for other in taken):
            taken.append(pip.place)
            damaged.append(pip)
    counts = range(len(places) // 2, 0, -1)
    mended = (Group([*group.pips, *some]) for n in counts for some in combinations(damaged, n))
    return next((whole for whole in mended if whole.is_laid_out), group)


def _with_partner(pip: Spot, surface: Surface) -> Group:
    """A sound pip near its die's edge is no one, but makes a two with a damaged pip opposite."""
    if pip.rim > TRUE_RIM and not surface.is_bare_around(pip, LONE_REACH * pip.radius):
        guesses = Group(surface.partners(pip, [pip], inside=0.35))
        if guesses.pips and abs(guesses.corner) < 1.2 * pip.radius:
            return Group([pip, replace(guesses.pips[0], place=guesses.centre)])
    return Group([pip])


def _links(marks: list[Spot], surface: Surface) -> Iterator[tuple[float, Spot, Spot]]:
    for index, one in enumerate(marks):
        near = [each for each in marks[:index] if one.distance(each) < MAX_SPAN * one.radius]
        others = [each for each in near if _alike(one, each)]
        for other, seam in zip(others, surface.seams(one, others), strict=True):
            if seam < SEAM:
                yield seam + 0.01 * one.distance(other) / one.radius, one, other


def _belies(inner: Spot, outer: Spot) -> bool:
    """Whether the inner is the truer of the two, and so no mere glint or chip."""
    aside = inner.distance(outer) > 0.15 * outer.radius
    may_glint = aside and outer.dark and not inner.dark and outer.rim > FAIR_RIM
    return outer.rim < TRUE_RIM < inner.rim and inner.radius >= CLEAR_PIP and not may_glint


def _is_a_body(spot: Spot, held: list[Spot], outlines: list[Outline]) -> bool:
    """Whether it is a whole die. A pip is rounder, and holds only glints, which are light."""
    if inner := [each for each in held if each.rim > FAIR_RIM and each.radius > spot.radius / 10]:
        centred = abs(Group(inner).centre - spot.place) < 0.25 * spot.radius
        dark = inner[0].dark and inner[0].rim > spot.rim
        if len(inner) > 2 or (centred and (dark or Group(inner).is_laid_out)):
            return True
    own = (each for each in outlines if 1.4 < each.width / spot.radius < 2.8)
    angular = any(each.holds(spot.place) and not each.is_round for each in own)
    return angular and spot.radius > MIN_DIE_RADIUS and (bool(held) or spot.rim < TRUE_RIM)


def _alike(one: Spot, other: Spot) -> bool:
    ratios = one.radius / other.radius, one.stretch / other.stretch
    return one.dark == other.dark and all(
        1 / MAX_SIZE_RATIO < ratio < MAX_SIZE_RATIO for ratio in ratios
    )
