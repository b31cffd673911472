"""Picks what to draw of many values: the least and the greatest of each stretch.

So a dip of one sample stays in the plot, where keeping every nth value would lose it.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from itertools import repeat
from typing import NamedTuple

from drivers.units import is_number
from reports.blocks import Stretch
from reports.rows import Row
from reports.stored_run import StoredRun
from reports.verdicts import NOT_PASSED

MAX_POINTS = 2000
MAX_PROBLEMS = 200
MAX_CURVES = 24
MAX_VALUES_OF_A_CONDITION = 8


def extremes(values: Sequence[float], stride: int = 0) -> list[int]:
    """The places of the extremes of each `stride` values; by default, about MAX_POINTS in all."""
    stride = stride or math.ceil(2 * len(values) / MAX_POINTS)
    if stride <= 2:
        return list(range(len(values)))
    places = []
    for start in range(0, len(values), stride):
        part = values[start : start + stride]
        places += sorted({start + part.index(min(part)), start + part.index(max(part))})
    return places


class Sample(NamedTuple):
    """A row to draw. `number` counts its quantity's rows from 1, and `seconds` the run's time."""

    number: int
    seconds: float
    row: Row


class _Kept(NamedTuple):
    number: int
    value: float
    cells: Sequence[str]


class Thinned:
    """The rows of one quantity that are drawn, in bounded memory however many are added.

    Each curve is thinned apart, or a 3.3 V rail's rise would hide below a 5 V rail.
    """

    def __init__(self, run: StoredRun) -> None:
        self._run = run
        self.drawable = self._count = 0
        self._stride = 2
        self._curves: dict[object, list[_Kept]] = defaultdict(list)
        self._problems: list[_Kept] = []
        self._curve_keys: list[str] | None = None

    def add(self, stretch: Stretch) -> None:
        """Takes in the quantity's next rows."""
        places = [] if stretch.first.waveform else stretch.places_of_numbers
        self.drawable += len(places)
        while 2 * self.drawable > self._stride * MAX_POINTS:
            self._stride *= 2
            for kept in self._curves.values():
                kept[:] = [kept[at] for at in extremes([each.value for each in kept], 4)]
        for curve, own in self._by_curve(stretch, places).items():
            picked = extremes([stretch.values[at] for at in own], self._stride)
            self._curves[curve] += [self._kept(stretch, own[at]) for at in picked]
        for at in stretch.places_of(NOT_PASSED) if places else ():
            if len(self._problems) == MAX_PROBLEMS:
                break
            if is_number(stretch.values[at]):
                self._problems.append(self._kept(stretch, at))
        self._count += len(stretch)

    def samples(self) -> list[Sample]:
        """The samples that were kept, in the order of recording."""
        lists = [*self._curves.values(), self._problems]
        lines = {each.number: each.cells for kept in lists for each in kept}
        return [
            Sample(n, self._run.seconds_at(lines[n]), self._run.row(lines[n]))
            for n in sorted(lines)
        ]

    def _kept(self, stretch: Stretch, at: int) -> _Kept:
        return _Kept(self._count + at + 1, stretch.values[at], stretch.line(at))

    def _by_curve(self, stretch: Stretch, places: Sequence[int]) -> dict[object, Sequence[int]]:
        """A curve is a value of each condition that has few: a channel, and not a count."""
        cells, conditions = stretch.cells["conditions"], stretch.conditions
        if self._curve_keys is None:
            sizes = {key: len(set(values.values())) for key, values in conditions.items()}
            self._curve_keys = [key for key in sizes if sizes[key] <= MAX_VALUES_OF_A_CONDITION]
        columns = [map(conditions.get(key, {}).get, cells, repeat("")) for key in self._curve_keys]
        points = list(map(";".join, zip(*columns, strict=True))) or [""]
        curves = {point: self._curve(point) for point in dict.fromkeys(points)}
        if len(set(curves.values())) == 1:
            return {curves[points[0]]: places}
        groups: dict[object, list[int]] = defaultdict(list)
        for at in places:
            groups[curves[points[at]]].append(at)
        return dict(groups)

    def _curve(self, key: object) -> object:
        """Past MAX_CURVES, the rest are thinned as one."""
        if key not in self._curves and len(self._curves) < MAX_CURVES:
            self._curves[key] = []
        return key if key in self._curves else None
