"""Reads rolls as people keep them: a list, a column of a table, or a count for each face."""

import csv
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from drivers.errors import InputError
from rig.devices.fair_dice.reader_output import is_reader_output, rolls_of_reader
from rig.devices.fair_dice.rolls_sheet import MAX_COLUMNS, Sheet, is_numeric, whole
from rig.devices.fairness.rolls import Rolls, check_sides

MAX_BYTES = 100_000_000
MAX_LINES = 5_000_000

_COUNT = re.compile(r"count|freq|times|observed|tally|occurr|anzahl|^n$|\bof rolls", re.I)
_ROLL = re.compile(r"\b(rolls?|rolled|results?|values?|faces?|side|outcome|pips|d\d+)\b", re.I)
_FACE = re.compile(r"\b(faces?|side|pips|value)\b", re.I)

Cells = Iterable[tuple[int, str]]
"""Each with its line number."""


def read_rolls(
    path: Path, sides: int, column: str | None = None, where: Sequence[str] = ()
) -> Rolls:
    """Reads a file of rolls or counts. `column` picks one of a table's, by its heading.

    Each of `where` is HEADING=VALUE, and keeps only the rows that have it.
    """
    check_sides(sides)
    try:
        text = _text_of(path)
        if is_reader_output(text):
            if column or where:
                raise InputError("it is no table, so leave out --column and --where")
            return rolls_of_reader(text, sides)
        sheet = Sheet(text)
        rolls = _Reader(sheet, sides, [_narrow(sheet, each) for each in where]).read(column)
        narrowed = f", where {' and '.join(where)}" if where else ""
        return replace(rolls, read_as=rolls.read_as + narrowed)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    except (InputError, csv.Error) as error:
        raise InputError(f"{path}: {error}") from None


def _narrow(sheet: Sheet, condition: str) -> int:
    heading, equals, value = condition.partition("=")
    if not equals:
        raise InputError(f"--where {condition} needs a heading and a value, as in die=red")
    sheet.narrow(place := sheet.place_of(heading), value)
    return place


def _text_of(path: Path) -> str:
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        text = file.read(MAX_BYTES + 1)
    if "\0" in text:
        raise InputError("it is not UTF-8 text; save it as CSV UTF-8")
    if len(text) > MAX_BYTES or text.count("\n") > MAX_LINES:
        raise InputError(
            f"it is past the limit of {MAX_BYTES // 10**6} MB or {MAX_LINES:,} lines; "
            "give face,count rows instead"
        )
    return text


class _Reader:
    def __init__(self, sheet: Sheet, sides: int, labels: Collection[int]) -> None:
        """`labels` are the columns that narrowed the table, which hold no rolls."""
        self._sheet, self._sides, self._is_narrowed = sheet, sides, bool(labels)
        self._top = sheet.top()
        self._numbers = {
            place: [whole(row[place]) if place < len(row) else None for row in self._top]
            for place in range(min(MAX_COLUMNS, max(map(len, self._top), default=0)))
            if place not in labels
            and any(place < len(row) and is_numeric(row[place]) for row in self._top)
        }
        """The top of each column that has numbers."""

    def read(self, column: str | None) -> Rolls:
        if not (column or self._is_narrowed) and (across := self._counts_across()):
            return self._counts(None, across, "a row of counts")
        for place, heading in enumerate(self._sheet.headings):
            if heading.lower() in ("roll", "count") and place not in self._numbers:
                raise InputError(f"{self._name(place)} holds no whole numbers; fill it in")
        places = [place for place in self._numbers if not self._is_row_number(place)]
        chosen = self._sheet.place_of(column) if column else None
        if (faces := self._face_column(places, chosen)) is not None:
            others = [place for place in places if place != faces]
            counts = self._one_of(others, _COUNT) if chosen is None else chosen
            return self._counts(faces, self._sheet.column(counts), self._name(counts))
        if chosen is None and not self._is_narrowed and self._is_list(places):
            return self._list()
        return self._column(self._one_of(places, _COUNT, _ROLL) if chosen is None else chosen)

    def _counts_across(self) -> list[tuple[int, str]]:
        """The row below the faces, or below a heading for each face."""
        if len(self._top) > 4:
            return []
        rows = [[(n, cell) for cell in row if is_numeric(cell)] for n, row in self._sheet.rows()]
        if len(rows) == 1 and len(self._sheet.headings) >= len(rows[0]) == self._sides > 2:
            return rows[0]
        if len(rows) < 2 or [whole(cell) for _, cell in rows[0]] != [*range(1, self._sides + 1)]:
            return []
        if any(rows[2:]):
            raise InputError("it may be rolls or several rows of counts; keep one row of counts")
        has_total = len(self._top[0]) > self._sides and not is_numeric(self._top[0][-1])
        return rows[1][: self._sides] if has_total else rows[1]

    def _is_row_number(self, place: int) -> bool:
        numbers = [number for number in self._numbers[place] if number is not None]
        rising = numbers == sorted(set(numbers)) and len(numbers) > self._sides
        return rising and len(self._numbers) > 1

    def _face_column(self, places: list[int], chosen: int | None) -> int | None:
        """The column that names the faces, if this is a table of counts."""
        if len(places) < 2:
            return None
        heading = self._sheet.heading
        counted = [place for place in places if _COUNT.search(heading(place))]
        others = [place for place in places if place not in counted and place != chosen]
        if counted and others:
            return next((place for place in others if _ROLL.search(heading(place))), others[0])
        first, second = places[:2]
        numbers = [number for number in self._numbers[first] if number is not None]
        if len(self._top) > self._sides + 1 or len(set(numbers)) < max(2, len(numbers)):
            return None
        if _FACE.search(heading(first)):
            return first
        if _ROLL.search(heading(second)):
            return None
        if len(numbers) == self._sides and max(numbers) <= self._sides:
            return first
        if len(places) == 2 and not self._sheet.headings:
            raise InputError("it may be rolls or counts; put the heading face,count above counts")
        return None

    def _is_list(self, places: list[int]) -> bool:
        """Whether every cell is a roll. One heading over many cells is a title."""
        headings = list(filter(None, self._sheet.headings))
        if len(places) < len(self._numbers) or any(map(_COUNT.search, headings[:1])):
            return False
        if len(headings) > 1 and len(self._sheet.headings) > max(places, default=0):
            return False
        constant = any(len(set(self._numbers[place]) - {None}) == 1 for place in places[:2])
        if constant and len(places) > 1 and len(self._top) >= 20:
            raise InputError("one column never changes; put the heading roll above the rolls")
        return True

    def _list(self) -> Rolls:
        def cells() -> Iterator[tuple[int, str]]:
            return ((n, cell) for n, row in self._sheet.whole_rows() for cell in row if cell)

        top = [cell for row in self._top for cell in row if cell]
        digits = f"[1-{self._sides}]+" if self._sides < 10 else "$^"
        in_faces = all(re.fullmatch(digits, cell) for cell in top)
        run_together = in_faces and min(map(len, top[:-1] or top), default=0) >= 5
        if len(top) == self._sides and all((whole(cell) or 0) > self._sides for cell in top):
            if run_together:
                raise InputError("it may be rolls or counts; put the heading count above counts")
            return self._counts(None, cells(), "a list of counts")
        if run_together:
            return self._sequence(((n, d) for n, cell in cells() for d in cell), "a run of digits")
        return self._sequence(cells(), "a list")

    def _column(self, place: int) -> Rolls:
        cells = self._sheet.column(place)
        if _COUNT.search(self._sheet.heading(place)):
            return self._counts(None, cells, self._name(place))
        return self._sequence(((n, cell) for n, cell in cells if cell), self._name(place))

    def _sequence(self, cells: Cells, where: str) -> Rolls:
        return Rolls.in_order(self._faces(cells), self._sides, f"rolls in order, from {where}")

    def _faces(self, cells: Cells) -> Iterator[int]:
        """A d10's 0 is its 10, unless the file has both."""
        tens = set()
        for line, cell in cells:
            face = whole(cell)
            if self._sides == 10 and face in (0, 10):
                tens.add(face)
                face = 10 if len(tens) == 1 else None
            if not face or face > self._sides:
                raise InputError(
                    f"line {line}: {cell[:40]!r} is no face from 1 to {self._sides}; "
                    "mend it, start the line with # to leave it out, or check the number of sides"
                )
            yield face

    def _counts(self, face_column: int | None, cells: Cells, where: str) -> Rolls:
        listed = list(cells)
        counts = _whole_counts(listed)
        if face_column is None:
            if len(counts) != self._sides:
                raise InputError(
                    f"{where} has {len(counts)} counts for {self._sides} faces; "
                    "check the number of sides, or give face,count rows"
                )
            return Rolls(tuple(counts), None, f"counts from face 1 up, from {where}")
        labels = list(self._sheet.column(face_column))
        if not labels[-1][1] and counts[-1] == sum(counts[:-1]):  # a total with no label
            del labels[-1], counts[-1]
        by_face: dict[int, int] = {}
        for (line, _), face, count in zip(labels, self._faces(labels), counts, strict=True):
            if face in by_face:
                raise InputError(f"line {line} counts face {face} again; keep one row a face")
            by_face[face] = count
        ordered = tuple(by_face.get(face, 0) for face in range(1, self._sides + 1))
        return Rolls(ordered, None, f"counts, from {where}")

    def _one_of(self, places: list[int], *names: re.Pattern[str]) -> int:
        for name in names:
            places = [p for p in places if name.search(self._sheet.heading(p))] or places
        if len(places) != 1:
            found = ", ".join(map(self._name, places[:8])) or "no column"
            raise InputError(
                f"the rolls may be in {found}; keep one, head it roll or count, or give --column"
            )
        return places[0]

    def _name(self, place: int) -> str:
        heading = self._sheet.heading(place)
        return f"column {heading[:40]!r}" if heading else f"column {place + 1}"


def _whole_counts(cells: list[tuple[int, str]]) -> list[int]:
    counts = []
    for line, cell in cells:
        if (count := whole(cell)) is None:
            raise InputError(f"line {line}: {cell[:40]!r} is no count; write a whole number")
        counts.append(count)
    marked = [cell for _, cell in cells if re.fullmatch(r"\d+[.,]\d{3}", cell)]
    percentages = abs(sum(counts) - 100_000) <= len(counts)
    if len(marked) == len(cells) and (percentages or all(c.endswith("000") for c in marked)):
        raise InputError(
            f"{marked[0]!r} may be thousands or a decimal; write counts as bare digits"
        )
    return counts
