"""Finds the block of samples in the top of a table, whatever stands above it or beside it."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

from drivers.csv_cells import find_separator, split_cells
from drivers.errors import InputError
from drivers.recordings.headings import is_index, is_named_time, is_time
from drivers.units import looks_numeric

NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?", re.IGNORECASE)
DATE = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d.*")
SPACES = r"\s+"
"""The separator of columns that are lined up with spaces."""
MAX_COLUMNS = 1024

_SPREADSHEET_ERROR = re.compile(r"#[A-Z/0]+[!?]|#?N/A|#+|NaN|-?inf(inity)?", re.IGNORECASE)
_MAX_COLUMNS_PER_ROW = 16
_MAX_NUMERIC_TITLES = 3  # rows above the headings that begin with a number, as a date does

Row = list[str]


@dataclass(frozen=True)
class Block:
    """The top of a table as rows of cells, and where in them the samples are."""

    separator: str
    rows: list[Row]
    start: int
    """The row of the first sample, from 0."""
    left: int
    """The first column of samples. Settings may stand to its left."""

    @classmethod
    def find(cls, lines: list[str]) -> "Block":
        """The block in a file's top lines. Raises InputError if they hold no samples."""
        separator = _separator(lines)
        rows = split(lines, separator)
        if max(map(len, rows), default=0) > MAX_COLUMNS:
            raise InputError(f"it has more than the limit of {MAX_COLUMNS} columns")
        shape = _usual_shape(rows)
        if len(shape) > _MAX_COLUMNS_PER_ROW * sum(map(bool, rows)):
            raise InputError("its samples run along the rows; save it with a row for each sample")
        return cls(separator, rows, _first_sample(rows, shape), shape[0])

    @property
    def samples(self) -> list[Row]:
        """The rows that begin with a number. Whatever else is among them is refused when read."""
        return [row for row in self.rows[self.start :] if looks_numeric(cell_of(row, self.left))]


def cell_of(row: Row, column: int) -> str:
    """The cell's text, which is empty past the end of the row."""
    return row[column] if column < len(row) else ""


def split(lines: list[str], separator: str) -> list[Row]:
    """Each line as a row of cells."""
    if separator == SPACES:  # `Time (s)` and `C1 in V` are one heading each
        return [re.findall(r"(?:^[#%] (?=[tT]))?\S+(?: [(\[]\S*| in \S+)?", line) for line in lines]
    return [split_cells(line, separator) for line in lines]


def _separator(lines: list[str]) -> str:
    """Told from the samples alone, since a header often has a separator of its own."""
    numeric = [line for line in lines if re.search(r'(^|[;,\t|])[\s"]*[-+.]?\d', line)]
    plain = [line for line in numeric if re.match(r'[\s",;|]*[-+.]?\d', line)] or numeric
    if not plain:
        return ","
    lower = [line.strip(" ") for line in plain[len(plain) // 2 :]]
    if separator := find_separator(lower, ";\t|"):
        return separator
    if len(cells := lower[len(lower) // 2].split()) > 1 and all(map(NUMBER.fullmatch, cells)):
        return "," if cells[0].endswith(",") else SPACES
    if all(re.fullmatch(r"\s*-?\d+(,\d+)?\s*", line) for line in plain):
        return _separator_of_pairs(lines[: lines.index(plain[0])], plain)
    return ","


def _separator_of_pairs(above: list[str], numeric: list[str]) -> str:
    """`12,5` is two columns under two headings, and one with a decimal comma under one."""
    if headings := [line for line in above if line.strip()]:
        return "," if "," in headings[-1] else ";"
    if pair := next((line for line in numeric if "," in line), None):
        raise InputError(f"{pair.strip()!r} may be one number or two; add a row of headings")
    return ","


def _shape(row: Row) -> tuple[int, ...]:
    return tuple(column for column, cell in enumerate(row) if looks_numeric(cell))


def _usual_shape(rows: list[Row]) -> tuple[int, ...]:
    """The columns in which samples have numbers. The lower rows are the surest to be samples."""
    shapes = [shape for shape in map(_shape, rows) if shape]
    if not shapes:
        raise InputError(
            "it is no recording that the rig knows, for it has no rows of numbers; export the "
            "capture as VCD, as sigrok .sr, or as CSV"
        )
    counts = Counter(shapes[(len(shapes) - 1) // 2 :])
    return max(counts, key=lambda shape: (counts[shape], len(shape)))


def _first_sample(rows: list[Row], shape: tuple[int, ...]) -> int:
    """Channels may be named by numbers, so a row of names is told by its first cell alone."""
    firsts = [cell_of(row, shape[0]) for row in rows]
    if shape[0] == 1 and any(_shape(row) == shape and not row[0] for row in rows):
        # Yokogawa leaves the time out, and above it has settings with a number for each channel.
        firsts = ["" if row and row[0] else cell for row, cell in zip(rows, firsts, strict=True)]
    numeric = [at for at, cell in enumerate(firsts) if looks_numeric(cell)]
    start = numeric[0]
    for above, below in pairwise(numeric[: _MAX_NUMERIC_TITLES + 1]):
        headed = any(is_time(cell) or is_index(cell) for cell in firsts[above + 1 : below])
        if headed or (above == start and not _is_sample(rows[above], shape)):
            start = below
    for at, cell in enumerate(firsts[:start]):
        if _SPREADSHEET_ERROR.fullmatch(cell) and not is_index(cell):
            raise not_a_number(cell, at + 1)
    return start


def _is_sample(row: Row, shape: tuple[int, ...]) -> bool:
    """Spoilt ones too, so that they are refused and not passed over as titles."""
    cell = row[shape[0]]
    alike = _shape(row) == shape and not cell.endswith((")", "]"))  # `1 (mV)` is a heading
    return bool(NUMBER.fullmatch(cell) or DATE.fullmatch(cell) or alike)


def not_a_number(cell: object, line: int) -> InputError:
    """The refusal of a cell, which is empty unless it is text."""
    if isinstance(cell, str) and re.match(r"# ?CHANNEL:|CH\d OFF", cell):  # Hantek's
        return InputError(
            f"its channels stand one below another, from line {line}; save one channel at a time, "
            "or cut the file there"
        )
    if isinstance(cell, str) and (cell.startswith("Step Information") or is_named_time(cell)):
        return InputError(f"another sweep begins at line {line}; export one, or cut the file there")
    shown = repr(cell[:40]) if isinstance(cell, str) else "an empty cell"
    return InputError(
        f"line {line} has {shown} where a number belongs; samples must be plain numbers, and "
        "times may also be dates such as 2026-01-30 14:06:00.125"
    )
