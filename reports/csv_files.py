"""CSV that survives a crash, opens in a spreadsheet, and reads back after being saved from one."""

import csv
import math
import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import count, islice
from pathlib import Path

from drivers.csv_cells import find_separator
from reports.errors import ReportError, reading, unwritable, writing

ENCODING = "utf-8-sig"  # without the byte order mark, Excel shows µ as Âµ
BLOCK = 10_000
"""Rows are read this many at a time, so that a long run needs no more memory."""
PARTS = 20
"""A block is split into cells a part at a time, so that those of other columns are soon dropped."""

Cells = Sequence[str]
"""A row or a column."""

_FORMULA_STARTS = ("=", "+", "-", "@", "'")
_NEEDS_QUOTES = re.compile(r'[,;"]|^ ')  # LibreOffice also splits at semicolons unless told not to
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]")
_PICTURES = {code: 0x2400 + code for code in range(0x20)} | {0x7F: 0x2421}
_PICTURED = {picture: code for code, picture in _PICTURES.items()}
_ZEROS = {f"-{power:02}": "0." + "0" * (power - 1) for power in range(5, 21)}
"""What stands before the digits of a small number, by its exponent."""


def one_line(text: str) -> str:
    """The text without line breaks, or codes that would steer a terminal."""
    return text if text.isprintable() else _CONTROLS.sub(" ", text)


def escape_formula(text: str) -> str:
    """One line that a spreadsheet will not run as a formula."""
    text = one_line(text)
    return f"'{text}" if text.lstrip().startswith(_FORMULA_STARTS) else text


def original(text: str) -> str:
    """The reverse of `escape_formula`."""
    return text.removeprefix("'")


def visible(text: str) -> str:
    """The text on one line, with each control character as its picture, such as ␊."""
    return text.translate(_PICTURES)


def text_cell(text: str) -> str:
    """A cell from which `text_in` gives back this very text. Empty text is a lone apostrophe."""
    return cell.__wrapped__(visible(text)) or "'"


def text_in(cell: str) -> str | None:
    """The reverse of `text_cell`, and None for an empty cell."""
    return original(cell).translate(_PICTURED) if cell else None


@lru_cache(maxsize=512)
def cell(text: str) -> str:
    """The text as one cell of a line: never a formula, and in quotes if it needs them."""
    text = escape_formula(text)
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text


def decimal(number: float) -> str:
    """The number with no exponent, because a spreadsheet saves 1.42134e-05 back as 1.42E-05."""
    digits, _, exponent = (text := repr(number)).partition("e")
    if exponent not in _ZEROS:
        return "" if text == "nan" else text
    digits = digits.replace(".", "")
    return _ZEROS[exponent] + digits if number > 0 else f"-{_ZEROS[exponent]}{digits[1:]}"


class CsvAppender:
    """A CSV file to which each line is handed to the operating system at once, whole."""

    def __init__(self, path: Path, columns: Sequence[str]) -> None:
        self._path = path
        self.size = 0
        with writing(path):
            self._file = path.open("ab", buffering=0)
        self.append("\ufeff" + ",".join(columns))

    def append(self, line: str) -> None:
        """Adds one line. Raises ReportError, and then leaves none of it in the file."""
        data = f"{line}\n".encode()
        try:
            written = self._file.write(data)
            while written < len(data):
                written += self._file.write(data[written:])
        except OSError as error:
            with suppress(OSError):
                self._file.truncate(self.size)  # or the next line would join this torn one
            raise unwritable(self._path, error) from error
        self.size += written

    def revise_from(self, start: int, revised: Callable[[str], str]) -> None:
        """Rewrites the lines from this byte on, in place. None may get shorter."""
        with writing(self._path), self._path.open("r+b") as file:
            file.seek(start)
            data = "".join(revised(line.decode()) for line in file).encode()
            file.seek(start)
            file.write(data)
        self.size = start + len(data)

    def sync(self) -> None:
        """Waits until the disk has every line."""
        with writing(self._path):
            os.fsync(self._file.fileno())

    def close(self) -> None:
        """Syncs the file, and closes it."""
        with self._file:
            self.sync()


def read_columns(
    path: Path, names: Sequence[str], *, finished: bool = True
) -> Iterator[list[Cells]]:
    """These columns, BLOCK rows at a time. An unfinished run's torn last line is left out."""
    with reading(path), path.open(encoding=ENCODING, errors="surrogateescape") as file:
        lines = file if finished else (line for line in file if line.endswith("\n"))
        if not (first := next(lines, "")) and not finished:
            return
        mark = separator(first)
        header = [name.strip().lower() for name in _parsed(path, [first], 1, mark)]
        if missing := [name for name in names if name.lower() not in header]:
            raise ReportError(f"{path}: its first line names no column {missing[0]!r}; restore it")
        places, width = [header.index(name.lower()) for name in names], len(header)
        parts = _parts(path, lines, mark, width)
        while True:
            columns: list[list[str]] = [[] for _ in places]
            for cells in islice(parts, PARTS):
                for column, place in zip(columns, places, strict=True):
                    column += cells[place::width]
            if not any(columns):
                return
            yield list(columns)


def read_cells(path: Path, names: Sequence[str]) -> Iterator[Cells]:
    """These columns of each row."""
    for columns in read_columns(path, names):
        yield from zip(*columns, strict=True)


def read_header(path: Path) -> list[str]:
    """The headings of a file's columns."""
    with reading(path), path.open(encoding=ENCODING) as file:
        line = file.readline()
    return next(csv.reader([line], delimiter=separator(line)), [])


def separator(header: str) -> str:
    """What stands between the cells of a file with this line of headings."""
    return find_separator([header]) or ","


def _parts(path: Path, lines: Iterator[str], mark: str, width: int) -> Iterator[list[str]]:
    """The cells below the headings, of a few hundred rows in each list."""
    for start in count(2, size := math.ceil(BLOCK / PARTS)):
        if not (part := list(islice(lines, size))):
            return
        # A line may be torn inside a character, so only those that are kept must be UTF-8.
        (text := "".join(part)).encode()
        if cells := _split(text, mark, width) or _parsed(path, part, start, mark, width):
            yield cells


def _parsed(path: Path, lines: list[str], start: int, mark: str, width: int = 0) -> list[str]:
    """The cells of all rows that have any, in one list. `start` is the first line's number."""
    cells: list[str] = []
    rows = csv.reader(lines, delimiter=mark, skipinitialspace=True)
    try:
        for row in filter(any, rows):
            if width and len(row) != width:
                line = start + rows.line_num - 1
                raise ReportError(f"{path}: line {line} has {len(row)} cells, not {width}")
            cells += row
    except csv.Error as error:
        raise ReportError(f"{path} is damaged: {error}") from error
    return cells


def _split(text: str, mark: str, width: int) -> list[str] | None:
    """The same in a third of the time, if the rows are whole and every separator parts cells."""
    text = mark + text.replace("\n", f"{mark}\n{mark}")
    if len(parts := text.split('"')) > 1:
        if mark in "".join(parts[1::2]) or 2 * text.count(f'{mark}"') != len(parts) - 1:
            return None
        text = "".join(parts)
    if " " in text and f"{mark} " in text:
        return None
    cells, rows = text[1:-1].split(mark), text.count("\n")
    if len(cells) != rows * (width + 1) or cells[width :: width + 1] != ["\n"] * rows:
        return None
    del cells[width :: width + 1]
    return cells if all(cells[::width]) else None
