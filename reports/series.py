"""Numbers that a plan hands over for a plot, kept as `series/<number>.csv`.

The columns `lane`, `start` and `end` (in seconds) make a timing diagram, a row a pulse. Otherwise
each column is drawn against the first, and a lone one in order, beside its histogram. A name such
as `period_s` ends in its unit.
"""

from collections.abc import Iterable, Iterator, Mapping
from itertools import starmap
from pathlib import Path

from reports.csv_files import ENCODING, cell, decimal
from reports.errors import ReportError, writing

PULSE_COLUMNS = ("lane", "start", "end")


def series_path(folder: Path, number: int) -> Path:
    """Where a run keeps the series of this number."""
    return folder / "series" / f"{number}.csv"


def write_series(folder: Path, number: int, columns: Mapping[str, Iterable[float | str]]) -> None:
    """Stores the columns. None leaves a gap. Raises ReportError."""
    path, cells = series_path(folder, number), starmap(_cells, columns.items())
    with writing(path):
        path.parent.mkdir(exist_ok=True)
        with path.open("w", encoding=ENCODING) as file:
            print(*map(cell, columns), sep=",", file=file)
            try:
                file.writelines(",".join(row) + "\n" for row in zip(*cells, strict=True))
            except ValueError as error:
                raise ReportError(f"the columns {', '.join(columns)} differ in length") from error


def _cells(name: str, column: Iterable[float | str | None]) -> Iterator[str]:
    try:
        for item in column:
            yield (
                ""
                if item is None
                else cell(item)
                if isinstance(item, str)
                else decimal(float(item))
            )
    except (TypeError, ValueError) as error:
        raise ReportError(f"cannot plot {name} ({error}); give a list of numbers") from error
