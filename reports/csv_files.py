"""CSV that survives a crash, opens in a spreadsheet, and reads back after being saved from one."""

import csv
import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import chain, islice
from pathlib import Path

from drivers.csv_cells import find_separator
from reports.errors import ReportError, reading, unwritable, writing

ENCODING = "utf-8-sig"  # without the byte order mark, Excel shows µ as Âµ
BLOCK = 10_000
"""Rows are read this many at a time, so that a long run needs no more memory."""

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
        # A line may be torn inside a character, so only the lines that are kept must be UTF-8.
        lines = (line for line in file if (finished or line.endswith("\n")) and line.encode())
        if not (header := next(lines, "")) and not finished:
            return
        rows = csv.reader(
            chain([header], lines), delimiter=separator(header), skipinitialspace=True
        )
        try:
            yield from _picked(path, rows, names)
        except csv.Error as error:
            raise ReportError(f"{path} is damaged: {error}") from error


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


def _picked(path: Path, rows: Iterator[list[str]], names: Sequence[str]) -> Iterator[list[Cells]]:
    header = [name.strip().lower() for name in next(rows, [])]
    if missing := [name for name in names if name.lower() not in header]:
        raise ReportError(f"{path}: its first line names no column {missing[0]!r}; restore it")
    places, width = [header.index(name.lower()) for name in names], len(header)
    filled = ((line, row) for line, row in enumerate(rows, start=2) if any(row))
    while True:
        cells: list[str] = []  # one flat list spares the garbage collector a list for each row
        for line, row in islice(filled, BLOCK):
            if len(row) != width:
                raise ReportError(f"{path}: line {line} has {len(row)} cells, not {width}")
            cells += row
        if not cells:
            return
        yield [cells[place::width] for place in places]
