"""A file of rolls as cells: its separator, its headings, and where its numbers begin and end."""

import re
from collections import Counter
from collections.abc import Iterator
from decimal import Decimal
from functools import lru_cache
from itertools import islice

from drivers.csv_cells import find_separator, split_cells
from drivers.errors import InputError, suggest

Row = tuple[str, ...]

SAMPLE = 200
MAX_COLUMNS = 250
PIECE = 50_000
"""Characters. A longer line is split into cells a piece at a time, to bound the memory."""
_WHOLE = re.compile(r"(?:(?:face|side) ?)?\+?(\d{1,15})(?:[.,]0{1,2}|[.,]0{4,}|\.)?", re.I | re.A)
_GROUPED = re.compile(r"[1-9]\d{0,2}([.,'\u2019 \xa0\u202f])\d{3}(\1\d{3}){0,3}", re.A)
_EXPONENT = re.compile(r"\d(\.\d{1,20})?e\+?0?\d", re.I | re.A)
_HEADING = re.compile(r"rolls?|results?|faces?|values?|counts?|frequency", re.I)
_SUMMARY = re.compile(r"(grand )?(totals?|sum|summe|gesamt|mean|average)\b", re.I)


@lru_cache(maxsize=4096)
def whole(cell: str) -> int | None:
    """Reads `3`, `3.0`, `3e+00`, `Face 3`, and thousands however they are grouped."""
    if _GROUPED.fullmatch(cell):
        return int(re.sub(r"\D", "", cell))
    if _EXPONENT.fullmatch(cell):
        return None if Decimal(cell) % 1 else int(Decimal(cell))
    return int(match[1]) if (match := _WHOLE.fullmatch(cell)) else None


def is_numeric(cell: str) -> bool:
    return cell.isdecimal() or whole(cell) is not None


class Sheet:
    def __init__(self, text: str) -> None:
        lines = ["" if _is_comment(line) else line for line in text.splitlines()]
        self._long = {n: line for n, line in enumerate(lines, start=1) if len(line) > PIECE}
        for number, line in self._long.items():
            lines[number - 1] = line[:PIECE]
        self._separator = separator = _separator(lines)
        for number, line in self._long.items():
            lines[number - 1] = next(_pieces(line, separator))
        split = lru_cache(maxsize=4096)(lambda line: _split(line, separator))
        self._rows: list[Row] = list(map(split, lines))
        self.headings, self._start = self._head(self._first_numbers())
        self._blank_summaries()

    def rows(self) -> Iterator[tuple[int, Row]]:
        """The rows below the headings, with their line numbers. A very long one is cut short."""
        numbered = islice(enumerate(self._rows, start=1), self._start, None)
        return ((line, row) for line, row in numbered if row and row != self.headings)

    def whole_rows(self) -> Iterator[tuple[int, Row]]:
        """As `rows`, but a very long line comes in full, as several rows."""
        for line, row in self.rows():
            if line in self._long:
                pieces = _pieces(self._long[line], self._separator)
                yield from ((line, _split(piece, self._separator)) for piece in pieces)
            else:
                yield line, row

    def place_of(self, heading: str) -> int:
        """The column with this heading, in any case."""
        places = {each.lower(): place for place, each in enumerate(self.headings)}
        if heading.strip().lower() not in places:
            hint = suggest(heading, places) if places else "give it a row of headings"
            raise InputError(f"it has no column {heading!r}; {hint}")
        return places[heading.strip().lower()]

    def narrow(self, place: int, value: str) -> None:
        """Leaves only the rows that have this value in this column, in any case."""
        wanted, seen = _plain(value), set()
        for line, cell in self.column(place):
            seen.add(cell)
            if _plain(cell) != wanted:
                self._rows[line - 1] = ()
        if not self.top():
            hint = suggest(value, sorted(seen - {""})[:20])
            raise InputError(f"no row has {value!r} under {self.heading(place)!r}; {hint}")

    def top(self) -> list[Row]:
        return [row for _, row in islice(self.rows(), SAMPLE + 2)]

    def column(self, place: int) -> Iterator[tuple[int, str]]:
        return ((line, row[place] if place < len(row) else "") for line, row in self.rows())

    def heading(self, place: int) -> str:
        return self.headings[place] if place < len(self.headings) else ""

    def _first_numbers(self) -> int:
        """A title may hold a number too, so a row must be mostly numbers, or like the rest."""
        shapes = Counter(islice(filter(None, map(_shape, self._rows)), SAMPLE))
        if not shapes:
            raise InputError("it holds no whole numbers; give a list of rolls, or face,count rows")
        usual = max(reversed(shapes), key=shapes.__getitem__)
        return next(
            index
            for index, row in enumerate(self._rows)
            if _shape(row) == usual or 2 * len(_shape(row)) > len(row) or _is_slip(row)
        )

    def _head(self, first: int) -> tuple[Row, int]:
        """The headings, and where the rows begin. A damaged first row must not pass for them."""
        above = [index for index in range(first) if self._rows[index]]
        for index in reversed(above):
            row = self._rows[index]
            if any(map(_HEADING.fullmatch, row)) and len(row) >= len(_shape(self._rows[first])):
                units = index != above[-1] and _is_units(self._rows[above[-1]])
                return row, first if units else index + 1
        if above and set(_shape(self._rows[above[-1]])) & set(_shape(self._rows[first])):
            first = above.pop()
        return self._rows[above[-1]] if above else (), first

    def _blank_summaries(self) -> None:
        for index in reversed(range(self._start, len(self._rows))):
            if self._rows[index] and not _SUMMARY.match(next(filter(None, self._rows[index]))):
                return
            self._rows[index] = ()


def _plain(cell: str) -> int | str:
    return number if (number := whole(cell.strip())) is not None else cell.strip().casefold()


def _pieces(line: str, separator: str) -> Iterator[str]:
    """Cut between cells, unless one cell is as long as a piece, as a run of digits may be."""
    start = 0
    while len(line) - start > PIECE:
        stop = line.rfind(separator, start, start + PIECE) + 1 or start + PIECE
        yield line[start:stop]
        start = stop
    yield line[start:]


def _is_comment(line: str) -> bool:
    """`#,roll` is a row of headings, and `#REF!` a spreadsheet's error."""
    return bool(re.match(r'[\s"]*#(?!"?[,;\t]|N/A|[A-Z/0]+[!?])', line)) if "#" in line else False


def _is_slip(row: Row) -> bool:
    """A mistyped first roll, such as `3e` or `-1`, must not pass for a heading."""
    return len(row) == 1 and bool(re.fullmatch(r"[^\w\s]?\d\S{0,3}", row[0]))


def _is_units(row: Row) -> bool:
    return len(row) > 1 and not any(map(is_numeric, row))


def _shape(row: Row) -> tuple[int, ...]:
    return tuple(place for place, cell in enumerate(row[:MAX_COLUMNS]) if is_numeric(cell))


def _separator(lines: list[str]) -> str:
    """The first that most rows of numbers have. A space stands for any white space."""
    numeric = list(islice((line for line in lines if re.search(r"\d", line)), SAMPLE))
    bare = [line for line in numeric if not re.search(r"[^\W\d]", line)]
    sample = [re.sub(r'"[^"]*"', "9", line) for line in max(bare, numeric[1:], key=len) or numeric]
    if all(re.fullmatch(r"\s*\d+,0+\s*", line) for line in sample):
        return ";"
    pairs = [line for line in sample if re.match(r"[\w ]+:[^:,]*(,\d{3})*$", line)]  # not times
    if separator := find_separator(sample, "\t;|:" if 2 * len(pairs) >= len(sample) else "\t;|=,"):
        return separator
    return (
        " " if any(re.fullmatch(r"\s*\d[\d.e+]*\s+\d[^a-df-z]*", line) for line in sample) else ","
    )


def _split(line: str, separator: str) -> Row:
    if separator == " ":
        return tuple(line.replace('"', " ").split())
    row = tuple(cell.removeprefix("'") for cell in split_cells(line, separator))
    return row if any(row) else ()
