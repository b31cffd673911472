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
from drivers.recordings.layout import Layout, not_a_number, split
from drivers.recordings.recording import (
    Options,
    cut_short,
    fraction_read,
)

_HEAD_LINES, _END_BYTES, _CHUNK_CELLS = 300, 1 << 16, 1 << 20
_LARGE = 1e4  # a float holds times below this to a hundredth of a nanosecond
_SECOND = np.timedelta64(1, "s")
_OVER_RANGE = {"∞": "inf", "-∞": "-inf"}  # PicoScope's


class Column:
    """One channel's numbers, with NaN where a logic analyser wrote X for no data."""

    def __init__(self) -> None:
        self._parts: list[NDArray[np.float32]] = []
        self._blank: list[NDArray[np.bool_]] = []
        self._fault: InputError | None = None
        self.has_numbers = False

    def take(self, cells: "pd.Series[Any]", decimal: str) -> None:
        numbers = _numbers(cells, decimal)
        odd = cells[np.isnan(numbers)].dropna()
        if len(odd := odd[~odd.isin(["X", "x"])]) and not self._fault:
            self._fault = not_a_number(str(odd.iloc[0]), odd.index[0])
        self._parts.append(
            np.where(np.abs(numbers) > 1e30, np.copysign(np.inf, numbers), numbers).astype(
                np.float32
            )
        )
        self._blank.append(cells.isna().to_numpy())
        self.has_numbers |= not np.isnan(numbers).all()

    def values(self, lines: NDArray[np.int32]) -> NDArray[np.float32]:
        """A fault matters only once the channel is asked for. Scopes leave end rows blank."""
        if self._fault:
            raise self._fault
        filled = np.flatnonzero(~np.concatenate(self._blank))
        if len(holes := np.flatnonzero(np.diff(filled) > 1)):
            raise not_a_number(None, lines[filled[holes[0]] + 1])
        return np.concatenate(self._parts)


def top_lines(path: Path) -> list[str]:
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        lines = file.read(_END_BYTES).split("\n")
        return (lines[:-1] if file.read(1) else lines)[:_HEAD_LINES]


def check_last_row(path: Path, separator: str) -> None:
    """A last line with no end is whole if it is as full as the lines above it."""
    with path.open("rb") as file:
        file.seek(max(0, path.stat().st_size - _END_BYTES))
        lines = re.split("\r\n?|\n", file.read().decode(errors="replace"))[1:][-20:]
    rows = [row for row in split(lines, separator) if row and re.search(r"\d", row[-1])]
    if not lines or not lines[-1].strip() or len(rows) < 2:
        return
    last = split(lines[-1:], separator)[0]
    above = [row for row in rows[:-1] if len(row) == len(rows[-2])]
    shortest = min(len(row[-1].lstrip("+-")) for row in above)
    if last and (len(last) < len(above[0]) or len(last[-1].lstrip("+-")) < shortest):
        raise cut_short("its last line stops in the middle")


def chunks(path: Path, layout: Layout, options: Options) -> Iterator[pd.DataFrame]:
    """The rows that hold anything, indexed by their line numbers."""
    width = layout.first_column + len(layout.names)
    exact = layout.dated or abs(float(layout.first_time.replace(",", "."))) >= _LARGE
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        for _ in range(layout.skipped):
            file.readline()
        try:
            for chunk in pd.read_csv(
                file,
                sep=layout.separator,
                decimal=layout.decimal,
                names=range(max(layout.width, width + 1)),
                dtype={layout.time_column: str} if exact else None,
                keep_default_na=False,
                na_values=[""],
                skipinitialspace=True,
                skip_blank_lines=False,
                low_memory=False,
                chunksize=_CHUNK_CELLS // max(layout.width, width),
            ):
                chunk.index += layout.skipped + 1
                if len(extra := chunk.iloc[:, width:].dropna(how="all")):
                    raise cut_short(f"line {extra.index[0]} has more cells than the others")
                yield chunk.iloc[:, layout.time_column or 0 :].dropna(how="all")
                options.progress(fraction_read(file))
        except (pd.errors.ParserError, csv.Error) as error:
            raise cut_short("a row has more cells than the others, or an open quote") from error


def _numbers(cells: "pd.Series[Any]", decimal: str) -> NDArray[np.float64]:
    """NaN for what is none. With decimal commas, a point could only be a thousands mark."""
    if not pd.api.types.is_numeric_dtype(cells):
        text = cells.astype(str).str.strip().replace(_OVER_RANGE)
        if decimal == ",":
            text = text.str.replace(".", "?").str.replace(",", ".")
        cells = pd.to_numeric(text, errors="coerce")
    return cells.to_numpy(float)


def times_of(cells: "pd.Series[Any]", layout: Layout) -> NDArray[np.float64]:
    """Dates and large numbers count from the first row, which keeps their last digits."""
    times: NDArray[np.float64]
    if layout.dated:
        dates = pd.to_datetime(cells, format="ISO8601", utc=True, errors="coerce")
        first = pd.to_datetime(layout.first_time, format="ISO8601", utc=True, errors="coerce")
        times = (dates.dt.tz_localize(None).to_numpy() - first.to_datetime64()) / _SECOND
    else:
        times = _numbers(cells, layout.decimal)
    if len(bad := cells[~np.isfinite(times)]):
        raise not_a_number(bad.iloc[0], bad.index[0])
    if layout.dated or abs(origin := Decimal(layout.first_time.replace(",", "."))) < _LARGE:
        return times
    return np.array([float(Decimal(cell.replace(",", ".")) - origin) for cell in cells])
