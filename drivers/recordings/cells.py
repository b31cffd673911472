"""Reads the cells of a table as numbers, and names the line of any that is none."""

import csv
import re
from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from drivers.errors import InputError
from drivers.recordings.block import NUMBER, SPACES, not_a_number, split
from drivers.recordings.layout import Layout
from drivers.recordings.options import Options
from drivers.recordings.recording import cut_short, fraction_read
from drivers.units import looks_numeric

_HEAD_LINES, _END_BYTES, _CHUNK_CELLS = 2000, 1 << 17, 1 << 20
_MAX_FOOTER_LINES = 100
_SPARE_COLUMNS = 2  # so that a row with too many cells is read, and can be named
_LARGE = 1e4  # a float holds times below this to a hundredth of a nanosecond
_SECOND = np.timedelta64(1, "s")
_OVER_RANGE = {"∞": "inf", "-∞": "-inf"}  # PicoScope's
_NO_DATA = ["X", "x", "NaN", "nan", "NAN"]
_SCPI_NAN = 9.905e37  # an overload is 9.9e37, and not-a-number 9.91e37


class Column:
    """One channel's numbers, with NaN where the instrument had no data."""

    def __init__(self) -> None:
        self._parts: list[NDArray[np.float32]] = []
        self._blank: list[NDArray[np.bool_]] = []
        self.fault: InputError | None = None
        self.has_numbers = False

    def take(self, cells: "pd.Series[Any]", decimal: str) -> None:
        numbers = _numbers(cells, decimal)
        odd = cells[np.isnan(numbers)].dropna()
        if len(odd := odd[~odd.isin(_NO_DATA)]) and not self.fault:
            self.fault = not_a_number(str(odd.iloc[0]), odd.index[0])
        numbers = np.where((numbers > _SCPI_NAN) & (numbers < 1e38), np.nan, numbers)
        self._parts.append(
            np.where(np.abs(numbers) > 1e30, np.copysign(np.inf, numbers), numbers).astype(
                np.float32
            )
        )
        self._blank.append(cells.isna().to_numpy())
        self.has_numbers |= not np.isnan(numbers).all()

    def values(self, lines: NDArray[np.int32]) -> NDArray[np.float32]:
        """All the numbers, or InputError for a spoilt cell. Scopes may leave end rows blank."""
        if self.fault:
            raise self.fault
        filled = np.flatnonzero(~np.concatenate(self._blank))
        if len(holes := np.flatnonzero(np.diff(filled) > 1)):
            raise not_a_number(None, lines[filled[holes[0]] + 1])
        return np.concatenate(self._parts)


def top_lines(path: Path) -> list[str]:
    """Enough whole lines to tell the layout by."""
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        lines = file.read(_END_BYTES).split("\n")
        return (lines[:-1] if file.read(1) else lines)[:_HEAD_LINES]


def check_end(path: Path, layout: Layout) -> int:
    """Refuses a file that stops within a row. Returns how many rows of a footer follow the samples.

    A last line with no end is whole if it is as full as the lines above it.
    """
    with path.open("rb") as file:
        file.seek(max(0, path.stat().st_size - _END_BYTES))
        lines = re.split("\r\n?|\n", file.read().decode(errors="replace"))[1:]
    lines = lines[-_MAX_FOOTER_LINES:]
    rows = [row[layout.block.left :] for row in split(lines, layout.block.separator)]
    last_sample = max(
        (at for at, row in enumerate(rows) if row and looks_numeric(row[0])), default=0
    )
    if footer := [row for row in rows[last_sample + 1 :] if row]:
        # A row of numbers hard below the samples is more likely a spoilt one of them.
        spoilt = rows[last_sample + 1] and any(map(looks_numeric, footer[0][1:]))
        return 0 if spoilt or re.fullmatch("[-+]|#.*[!?]", footer[0][0]) else len(footer)
    full = [row for row in rows[-20:] if row and re.search(r"\d", row[-1])]
    if lines and lines[-1].strip() and len(full) > 1 and (last := rows[-1]):
        above = [row for row in full[:-1] if len(row) == len(full[-2])]
        shortest = min(len(row[-1].lstrip("+-")) for row in above)
        if len(last) < len(above[0]) or len(last[-1].lstrip("+-")) < shortest:
            raise InputError(
                "it seems cut short, for its last line is shorter than the others and has no end; "
                "copy or export it again or, if that line is whole, end it with Enter"
            )
    return 0


def chunks(path: Path, layout: Layout, footer: int, options: Options) -> Iterator[pd.DataFrame]:
    """The rows of samples, indexed by their line numbers. The last `footer` rows are left out."""
    held = None
    for chunk in _chunks(path, layout, options):
        if held is not None:
            chunk = pd.concat([held, chunk]) if footer else chunk
        held = chunk.iloc[max(0, len(chunk) - footer) :]
        samples = chunk.iloc[: max(0, len(chunk) - footer)]
        if len(extra := samples.loc[:, layout.width :].dropna(how="all")):
            raise cut_short(f"line {extra.index[0]} has more cells than the others")
        yield samples
    if held is not None and len(held):
        options.remark(f"the text from line {held.index[0]} on, below the samples, was set aside")


def _chunks(path: Path, layout: Layout, options: Options) -> Iterator[pd.DataFrame]:
    block = layout.block
    width = max(layout.padded_width, layout.width + _SPARE_COLUMNS)
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        for _ in range(block.start):
            file.readline()
        try:
            for chunk in pd.read_csv(
                file,
                sep=block.separator,
                decimal=layout.decimal,
                names=range(width),
                dtype={layout.time_column: str} if _origin(layout) != 0 else None,
                keep_default_na=False,
                na_values=[""],
                skipinitialspace=block.separator != SPACES,
                skip_blank_lines=False,
                low_memory=False,
                chunksize=_CHUNK_CELLS // width,
            ):
                chunk.index += block.start + 1
                yield chunk.iloc[:, block.left :].dropna(how="all")
                options.progress(fraction_read(file))
        except (pd.errors.ParserError, csv.Error) as error:
            line = re.search(r"(?:line|row) (\d+)", str(error))
            where = f"line {int(line[1]) + block.start}" if line else "a line"
            raise cut_short(f"{where} has more cells than the others, or an open quote") from error


def _origin(layout: Layout) -> Decimal | None:
    """What is taken off large times, to keep their last digits. None for dates."""
    if layout.dated:
        return None
    first = layout.first_time.replace(",", ".")
    large = (
        layout.time_column is not None and NUMBER.fullmatch(first) and abs(float(first)) >= _LARGE
    )
    return Decimal(first) if large else Decimal(0)


def _numbers(cells: "pd.Series[Any]", decimal: str) -> NDArray[np.float64]:
    """NaN for what is none. With decimal commas, a point could only be a thousands mark."""
    if not pd.api.types.is_numeric_dtype(cells):
        text = cells.astype(str).str.strip().replace(_OVER_RANGE)
        if decimal == ",":
            text = text.str.replace(".", "?").str.replace(",", ".")
        cells = pd.to_numeric(text, errors="coerce")
    return cells.to_numpy(float)


def times_of(rows: pd.DataFrame, layout: Layout) -> NDArray[np.float64]:
    """The rows' times. Dates and large ones count from the first, to keep their last digits."""
    times: NDArray[np.float64]
    cells = rows[layout.axis]
    if layout.dated:
        dates = pd.to_datetime(cells, format="ISO8601", utc=True, errors="coerce")
        first = pd.to_datetime(layout.first_time, format="ISO8601", utc=True, errors="coerce")
        times = (dates.dt.tz_localize(None).to_numpy() - first.to_datetime64()) / _SECOND
    else:
        times = _numbers(cells, layout.decimal)
    if len(bad := cells[~np.isfinite(times)]):
        line = bad.index[0]
        title = rows.at[line, layout.block.left]  # one among the samples leaves the time empty
        is_title = isinstance(title, str) and not looks_numeric(title)
        raise not_a_number(title if is_title else bad.iloc[0], line)
    if not (origin := _origin(layout)):
        return times
    return np.array([float(Decimal(cell.replace(",", ".")) - origin) for cell in cells])
