"""Works out what each column of a table is: the time, a count of samples, or a channel."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise

from drivers.errors import InputError
from drivers.recordings.block import DATE, NUMBER, SPACES, Block, Row, cell_of, not_a_number
from drivers.recordings.header import MAX_ROWS_BESIDE, Header
from drivers.recordings.headings import (
    is_bus,
    is_channel,
    is_frequency,
    is_index,
    is_named_time,
    is_setting,
    is_time,
    time_unit_in,
    value_unit_in,
)
from drivers.recordings.recording import numbered
from drivers.recordings.times import MIN_ROUNDED_STEPS
from drivers.units import looks_numeric

_NO_NAME = r"((waveform )?data)?"
_A_FIGURE = r"(\w+: ?)?[-+]?\d+\.\d+([eE][-+]?\d+)?"
_ROWS_THAT_SET_THE_WIDTH = 300


@dataclass(frozen=True)
class Channel:
    """A column of values."""

    column: int
    scale: Fraction
    """What takes its numbers to `unit`: 1/1000 for millivolts."""
    unit: str
    is_bus: bool


class Layout:
    """What the top of a table says about the whole of it. Columns count from 0."""

    def __init__(self, lines: list[str]) -> None:
        self.block = block = Block.find(lines)
        self.header = Header(block)
        self._samples = block.samples
        self.width = max(map(len, self._samples[:_ROWS_THAT_SET_THE_WIDTH]))
        self.padded_width = 1 + max(line.count(block.separator) for line in lines[block.start :])
        commas = any("," in cell for row in self._samples for cell in row[block.left :])
        self.decimal = "," if commas else "."
        self._titles, self._units = self._headings()
        self.width = max(self.width, len(self._titles) if self._heads_its_columns() else 0)
        self.index_column, self.time_column = self._index_and_time()
        if self.axis is None:  # the first column is a channel, so look for them further on
            self.index_column, self.time_column = self._headed(is_index), self._headed(is_time)
        self.first_time = self._samples[0][self.axis] if self.axis is not None else "0"
        self.dated = bool(DATE.fullmatch(self.first_time))
        self.channels = self._channels()

    @property
    def time_unit(self) -> Fraction | None:
        """The seconds in a unit of the time column. A heading outranks the settings above it."""
        if self.dated:
            return Fraction(1)
        headings = self._headings_of(self.time_column or 0)
        return next(filter(None, map(time_unit_in, headings)), self.header.time_unit)

    @property
    def index_is_headed(self) -> bool:
        """Whether a heading says that the index is one, and not only its whole numbers."""
        return any(map(is_index, self._headings_of(self.index_column or self.block.left)))

    @property
    def axis(self) -> int | None:
        """The column that puts the samples in order: their times, or else their index."""
        return self.index_column if self.time_column is None else self.time_column

    def _headings_of(self, column: int) -> list[str]:
        return [cell for row in (self._units, self._titles) if (cell := cell_of(row, column))]

    def _cells(self, column: int) -> list[str]:
        return [cell_of(row, column) for row in self._samples]

    def _headings(self) -> tuple[Row, Row]:
        """The row of names and the row of units. Either may be absent."""
        left, above = self.block.left, self.block.rows[: self.block.start]
        rows = [row for row in above if any(row[left:]) and not _is_comment(row)]
        if len(rows) > 1 and len(rows[-2]) >= self.width:
            if self._is_units(rows[-1]):
                return rows[-2], rows[-1]
            if _is_spoilt_sample(rows[-1][left:]):
                raise not_a_number(rows[-1][left] or None, above.index(rows[-1]) + 1)
        if rows and _is_spoilt_sample(rows[-1][left:]) and len(rows[-1]) == self.width:
            named = self.header.sources or self.header.interval or not rows[-1][left]
            return ([] if named and rows[-1][left] else rows[-1]), []
        last = rows[-1] if rows else []
        return ([] if _holds_settings(last[left:]) else last), []

    def _is_units(self, row: Row) -> bool:
        """`(ms)` is a unit, but `seconds` may be a name, unless volts or nothing follow it."""
        first, *others = row[self.block.left :]
        volts = r"[(\[]?(m?v(olts?)?|m?a|amp(ere)?s?|value|-)[)\]]?"
        valued = any(re.fullmatch(volts, cell, re.IGNORECASE) for cell in others[:1] or [first])
        bare = (time_unit_in(first) and first.isalpha()) or is_index(first)
        is_volts = bool(re.fullmatch(volts, first, re.IGNORECASE)) and first != "A"
        bracketed = re.fullmatch(r"[(\[](?![\d.]+[)\]]).*[)\]]", first)  # (0.5) is a ledger's -0.5
        return bool(bracketed or is_volts or (bare and (valued or len(row) < self.width)))

    def _heads_its_columns(self) -> bool:
        """Rigol's row of names goes on with the names of settings, whose values stand below."""
        return not any(map(NUMBER.fullmatch, self._units)) and "=" not in "".join(self._titles)

    def _index_and_time(self) -> tuple[int | None, int | None]:
        first = self.block.left
        headings = self._headings_of(first)
        next_is_time = any(map(is_time, self._headings_of(first + 1)))
        if any(map(is_frequency, headings)) and self._headed(is_named_time) is None:
            raise InputError("its first column is in hertz, as of a spectrum; export the waveform")
        if any(map(is_index, headings)):
            return first, first + 1 if next_is_time and self.width > first + 1 else None
        if any(map(time_unit_in, headings)):
            return None, first
        numbers = [_number(cell) for cell in self._cells(first)]
        steps = [b - a for a, b in pairwise(numbers) if a is not None and b is not None]
        counts = len(steps) > 1 and set(steps) == {1} and self._cells(first)[0].isdecimal()
        if counts and next_is_time:
            return first, first + 1
        if counts and self.width > first + 1 and self.header.interval:
            return first, None
        if any(is_time(each) and each.lower() != "x" for each in headings) or not steps:
            return None, first
        valued = any(value_unit_in(_as_unit(each)) for each in self.header.value_units)
        lone_trace = self.width == first + 1 and self.header.interval and valued
        if self.header.by_sigrok or lone_trace or any(map(is_channel, headings)):
            return None, None
        if counts and self.width > first + 1:
            return first, None
        rises, falls = sum(step > 0 for step in steps), sum(step < 0 for step in steps)
        rising = rises > 0.45 * len(steps) and falls <= 0.05 * len(steps) + 1
        rounded = rises >= MIN_ROUNDED_STEPS and not falls and self.width > first + 1
        return None, first if rising or rounded else None

    def _headed(self, says: Callable[[str], bool]) -> int | None:
        columns = range(self.block.left + 1, self.width)
        return next((at for at in columns if any(map(says, self._headings_of(at)))), None)

    def _channels(self) -> dict[str, Channel]:
        others = set(range(self.block.left, self.width)) - {self.index_column, self.time_column}
        columns = [at for at in sorted(others) if self._is_channel(at)]
        units, sizes = self.header.value_units, self.header.count_sizes
        if len(units) != len(columns):
            units = (units[:1] or [""]) * len(columns)
        if self.time_column is not None or len(sizes) != len(columns):
            sizes = [Fraction(1)] * len(columns)
        channels = {}
        for name, at, stated, size in zip(self._names(columns), columns, units, sizes, strict=True):
            headings = self._headings_of(at)
            places = [_as_unit(cell_of(self._units, at)), *headings, _as_unit(stated)]
            scale, unit = next(filter(None, map(value_unit_in, places)), (Fraction(1), "V"))
            channels[name] = Channel(at, scale * size, unit, any(map(is_bus, headings)))
        return channels

    def _is_channel(self, column: int) -> bool:
        """Where each channel has a block of its own, its times and settings come again."""
        cells, headings = self._cells(column), self._headings_of(column)
        if self.time_column is not None:
            alike = headings == self._headings_of(self.time_column)
            between = self.time_column + 1 < column < self.width - 1
            timed = any(map(is_time if alike else is_named_time, headings))
            if (alike or timed) and len(cells) > 3 and cells == self._cells(self.time_column):
                return False
            if timed and (alike or (between and _rise(cells))):
                raise InputError(
                    f"column {column + 1} holds times that differ from those in column "
                    f"{self.time_column + 1}; export each channel to a file of its own"
                )
        short = len(cells) > 2 * MAX_ROWS_BESIDE and not any(cells[MAX_ROWS_BESIDE:])
        if short and any(cell and not looks_numeric(cell) for cell in cells):
            return False  # settings to the right of the samples
        label = cell_of(self._samples[0], column - 1) if column > self.block.left + 1 else ""
        labelled = label and label == self._samples[0][0] and not looks_numeric(label)
        return bool((any(cells) or headings) and not labelled and cells[0] != self._label)

    @property
    def _label(self) -> str | None:
        """The name of the first setting that stands beside the samples."""
        return (self._samples[0][0] or None) if self.block.left else None

    def _names(self, columns: list[int]) -> list[str]:
        titles = [cell_of(self._titles, at) for at in columns]
        sources = self.header.sources
        if self._units and all(re.fullmatch(_A_FIGURE, each) for each in titles):
            titles = [""] * len(titles)  # they were the last row of settings
        nameless = all(re.fullmatch(_NO_NAME, each, re.IGNORECASE) for each in titles)
        nameless |= self.header.by_sigrok and self.axis is None  # it heads each by its kind
        if nameless and len(sources) >= len(columns):
            return numbered(sources[: len(columns)])
        headed = self.axis is not None and any(map(is_time, self._headings_of(self.axis)))
        if self._titles and columns and columns[-1] >= len(self._titles):
            if headed and self.block.separator == ",":
                line = (
                    self.block.rows.index(
                        max(self._samples[:_ROWS_THAT_SET_THE_WIDTH], key=len), self.block.start
                    )
                    + 1
                )
                raise InputError(
                    f"line {line} has {self.width} cells but fewer headings; add "
                    "the missing ones or, if its commas are both decimal marks and separators, "
                    "save it with semicolons between cells"
                )
            titles = []
        elif self.block.separator == SPACES and len(self._titles) > self.width:
            titles = []
        if not any(titles):
            return [str(number) for number in range(1, len(columns) + 1)]
        return numbered([title or "unnamed" for title in titles])


def _is_comment(row: Row) -> bool:
    """A lone # heads an index, and `# time,volts` is how NumPy writes headings."""
    text = next(filter(None, row))
    heads = len(row) > 1 and (text == "#" or is_time(text.lstrip("# ")))
    return text.startswith(("#", ";")) and not heads


def _holds_settings(row: Row) -> bool:
    """Such as `Mode:,Detail`, `gain=2`, or Yokogawa's last: the time of day for each channel."""
    named = row and (row[0].endswith((":", "=")) or ("=" in row[0] and is_setting(row[0])))
    return bool(named or (row and re.match(r"\d+:\d\d", row[-1])))


def _is_spoilt_sample(row: Row) -> bool:
    """Numbers after a first cell that is no time, and no heading for times either."""
    heading = is_time(row[0]) or is_index(row[0])
    return not heading and len(row) > 1 and all(map(NUMBER.fullmatch, row[1:]))


def _as_unit(cell: str) -> str:
    """In brackets, since `A` is no name where only a unit can stand. Siglent writes `CH1:A`."""
    return f"({cell.rpartition(':')[2].strip('()[] ')})"


def _rise(cells: list[str]) -> bool:
    numbers = [number for number in map(_number, cells) if number is not None]
    return len(numbers) > 3 and all(a < b for a, b in pairwise(numbers))


def _number(cell: str) -> float | None:
    return float(cell.replace(",", ".")) if NUMBER.fullmatch(cell) else None
