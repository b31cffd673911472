"""A run's rows, many at a time and column by column, since a `Row` for each costs too much."""

import math
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cached_property
from operator import itemgetter

from drivers.units import is_number
from reports.csv_files import Cells, original
from reports.rows import Row
from reports.stored_run import MEASUREMENTS, ROW_COLUMNS, StoredRun, number, verdict_of
from reports.verdicts import Verdict


class Stretch:
    """The rows of one quantity, which are at `places` in a block's `columns`.

    Raises ValueError if a number is damaged.
    """

    def __init__(self, run: StoredRun, columns: list[Cells], places: list[int]) -> None:
        self.run, self.places = run, places
        is_unbroken = places[-1] - places[0] + 1 == len(places)
        pick = itemgetter(slice(places[0], places[-1] + 1)) if is_unbroken else itemgetter(*places)
        self.cells: dict[str, Cells] = dict(zip(ROW_COLUMNS, map(pick, columns), strict=True))
        self.first = self.row(0)
        self.values = _numbers(self.cells["value"])
        self.places_of_numbers: Sequence[int] = range(len(places))
        """Where the values are that are neither missing nor an overload."""
        if not is_number(sum(map(abs, self.values))):
            self.places_of_numbers = [at for at, each in enumerate(self.values) if is_number(each)]
        self.verdicts: dict[str, Verdict] = {
            text: verdict_of(text) for text in dict.fromkeys(self.cells["verdict"])
        }
        """The verdict that each spelling in that column stands for."""
        for column in ("uncertainty", "low", "high"):
            _numbers(list(set(self.cells[column]) - {""}))  # only to check them

    def __len__(self) -> int:
        return len(self.places)

    def line(self, place: int) -> Cells:
        """The cells of one row, by its place in the stretch."""
        return [column[place] for column in self.cells.values()]

    def row(self, place: int) -> Row:
        """One row in full, by its place in the stretch."""
        return self.run.row(self.line(place))

    def places_of(self, verdicts: Collection[Verdict]) -> Iterator[int]:
        """Where the rows with one of these verdicts are."""
        wanted = {text for text, verdict in self.verdicts.items() if verdict in verdicts}
        if wanted:
            yield from (at for at, text in enumerate(self.cells["verdict"]) if text in wanted)

    @cached_property
    def conditions(self) -> dict[str, dict[str, str]]:
        """For each condition, its value in each cell that has it. Both are still escaped."""
        found: dict[str, dict[str, str]] = defaultdict(dict)
        for where in dict.fromkeys(self.cells["conditions"]):
            for pair in original(where).split(";") if where else ():
                key, _, value = pair.partition("=")
                found[key][where] = value
        return found


Block = dict[tuple[str, str], Stretch]
"""The stretches of some thousand rows that follow each other, by plan and name."""


def read_blocks(run: StoredRun, *readers: Callable[[Block], object]) -> None:
    """Reads the measurements once, and hands each block to every reader. Raises ReportError."""
    try:
        for columns in run.columns(MEASUREMENTS, ROW_COLUMNS):
            block = _block(run, columns)
            for reader in readers:
                reader(block)
            del block, columns  # or two would be held while the next is made
    except ValueError:
        for _ in run.rows():  # this way is slow, and names the damaged row
            pass
        raise


def _block(run: StoredRun, columns: list[Cells]) -> Block:
    grouped: dict[tuple[str, str], list[int]] = defaultdict(list)
    for place, key in enumerate(zip(columns[0], columns[1], strict=True)):
        grouped[key].append(place)
    merged: dict[tuple[str, str], list[int]] = defaultdict(list)
    for (plan, name), places in grouped.items():
        merged[original(plan), original(name)] += places
    return {key: Stretch(run, columns, sorted(places)) for key, places in merged.items()}


def _numbers(cells: Cells) -> list[float]:
    """`number` of each cell, and NaN for an empty one. Most columns need nothing but `float`."""
    try:
        numbers = list(map(float, cells))
        if math.hypot(*numbers) < 1e15:  # a wider whole number must keep its digits
            return numbers
    except ValueError:
        pass
    return [number(cell, math.nan) for cell in cells]
