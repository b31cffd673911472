"""A run folder, read in bounded memory and without pandas."""

import math
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from functools import cache, partial
from itertools import compress
from pathlib import Path
from typing import NamedTuple

from reports.conditions import Conditions, decode, decode_typed, without_numbers
from reports.csv_files import Cells, original, read_columns, text_in
from reports.errors import ReportError
from reports.limits import Limits
from reports.measured import exact
from reports.rows import Row
from reports.run_record import RunRecord, advice_key
from reports.verdicts import NOT_PASSED, Verdict

MEASUREMENTS = "measurements.csv"
TESTS = "tests.csv"
_TRY_COLUMNS = ("test_number", "try")
_MEASUREMENT_COLUMNS_1 = (
    *("run_id", "time", "serial", "plan", "test", "name", "conditions"),
    *("value", "uncertainty", "unit", "low", "high", "verdict", "source"),
)
_TEST_COLUMNS_1 = ("run_id", "plan", "test", "conditions", "outcome", "duration", "reason")
_DETAIL_COLUMNS = ("text", "expected", "waveform", "budget")
MEASUREMENT_COLUMNS = (*_MEASUREMENT_COLUMNS_1, *_TRY_COLUMNS, *_DETAIL_COLUMNS, "bench_time")
TEST_COLUMNS = (*_TEST_COLUMNS_1, *_TRY_COLUMNS, "codes", "bench_time")
_VERSION_1 = {MEASUREMENTS: _MEASUREMENT_COLUMNS_1, TESTS: _TEST_COLUMNS_1}
ROW_COLUMNS = ("plan", *_MEASUREMENT_COLUMNS_1[5:-1], *_DETAIL_COLUMNS, "time", "bench_time")
"""What `StoredRun.row` and `seconds_at` take."""
_NUMBER_COLUMNS = ("value", "uncertainty", "low", "high", "bench_time")
_THOUSANDS = re.compile(r"(?<![\d.,])[1-9]\d{0,2},\d{3}(?= |$)")
MAX_POINTS, MAX_POINTS_KEPT = 5000, 20_000


class Outcome(NamedTuple):
    """One row of tests.csv."""

    plan: str
    test: str
    conditions: str
    outcome: str
    duration: str
    reason: str
    codes: str = ""
    """A word for each fault that the test met, for the diagnosis."""

    @property
    def failed_for_its_own_reason(self) -> bool:
        """A test that only repeats the verdict of its values has no reason."""
        return self.outcome in NOT_PASSED and bool(self.reason)


class StoredRun:
    """The folder of a run of any version, which may have been killed or may still be going."""

    def __init__(self, folder: str | Path) -> None:
        self.folder = Path(folder)
        self.record = RunRecord.read(self.folder)
        self._points: tuple[set[str], list[Cells]] | None = None
        """What `distinct_points` last kept apart, and all that it then found."""

    def columns(
        self, file: str, names: Sequence[str], *, every_try: bool = False
    ) -> Iterator[list[Cells]]:
        """These columns of measurements.csv or tests.csv, a block of rows at a time.

        The rows are those of each test's last try. A column that is newer than the folder is empty.
        """
        retried = {} if every_try else self.record.retried
        wanted = [*names, *_TRY_COLUMNS] if retried else names
        held = [name for name in wanted if self.record.version > 1 or name in _VERSION_1[file]]
        count = 0
        for columns in read_columns(self.folder / file, held, finished=self.record.finished):
            count += len(columns[0])
            if retried:
                kept = list(map(partial(self._is_last_try, file), *columns[-2:]))
                columns = [list(compress(column, kept)) for column in columns]
            found = dict(zip(held, columns, strict=True))
            _refuse_thousands(self.folder / file, found)
            yield [found.get(name) or [""] * len(columns[0]) for name in names]
            del columns, found  # or two blocks would be held while the next is read
        if file == MEASUREMENTS:
            self._check_count(count)

    def cells(
        self, file: str, names: Sequence[str], *, every_try: bool = False
    ) -> Iterator[list[str]]:
        """The cells that `columns` gives, a row at a time."""
        for columns in self.columns(file, names, every_try=every_try):
            yield from map(list, zip(*columns, strict=True))

    def _is_last_try(self, file: str, test_number: str, attempt: str) -> bool:
        try:
            return int(attempt) >= self.record.retried.get(int(test_number), 1)
        except ValueError as error:
            raise ReportError(f"{self.folder / file} is damaged ({error})") from error

    def rows(self, *, every_try: bool = False) -> Iterator[Row]:
        """Each value of each test's last try, in the order of recording."""
        for count, cells in enumerate(self.cells(MEASUREMENTS, ROW_COLUMNS, every_try=every_try)):
            try:
                yield self.row(cells)
            except ValueError as error:
                path = self.folder / MEASUREMENTS
                raise ReportError(f"{path}: row {count + 1} is damaged ({error})") from error

    def conditions(self, plan: str, text: str) -> Conditions:
        """A cell of the column `conditions`, as the numbers and texts that the plan gave."""
        return decode_typed(text, self.record.text_conditions.get(plan, ()))

    def limits(self) -> Limits:
        """The limits as the run used them."""
        record = self.record
        return Limits.restore(record.limits, f"the limits of {record.run_id}", record.version)

    def points(self, plan: str, limits: Limits) -> Iterator[tuple[str, Conditions]]:
        """The name and the conditions of a plan's values, from `distinct_points`."""
        for its_plan, name, where in self.distinct_points(limits.condition_names()):
            if its_plan == plan:
                yield name, self.conditions(plan, where)

    def distinct_points(self, swept: Collection[str] = ()) -> Iterator[Cells]:
        """The plan, the name and the cell `conditions` of each value. Most repeats are left out.

        Past MAX_POINTS, so are points that differ only in the number of a condition which is not
        `swept`, such as a soak's count. Once it has reached the end, it need not read again.
        """
        if self._points and self._points[0].issuperset(swept):
            yield from self._points[1]
            return
        seen: dict[Cells, Cells] = {}
        for plans, names, cells in self.columns(MEASUREMENTS, ROW_COLUMNS[:3]):
            kinds = cells if len(seen) < MAX_POINTS else without_numbers(cells, swept)
            points = dict(zip(zip(plans, names, kinds, strict=True), cells, strict=True))
            for kind, where in points.items():
                if kind not in seen:
                    yield (point := tuple(map(original, (*kind[:2], where))))
                    if len(seen) < MAX_POINTS_KEPT:
                        seen[kind] = point
        if len(seen) < MAX_POINTS_KEPT:
            self._points = set(swept), list(seen.values())

    def unused_limits(self, limits: Limits, plans: Iterable[str]) -> list[str]:
        """A message for each limit of these plans that no value was held to."""
        names_only = self.record.source == "recorded"
        return [
            message
            for plan in sorted(plans)
            for message in limits.unmeasured(plan, self.points(plan, limits), names_only=names_only)
        ]

    def _check_count(self, found: int) -> None:
        if self.record.finished and self.record.rows not in (None, found):
            raise ReportError(
                f"{self.folder / MEASUREMENTS} has {found} rows, but the run recorded "
                f"{self.record.rows}; restore the file"
            )

    def tests(self, *, every_try: bool = False) -> list[Outcome]:
        """How each test's last try ended, in order."""
        rows = self.cells(TESTS, Outcome._fields, every_try=every_try)
        return [self._checked(Outcome(*map(original, cells))) for cells in rows]

    def _checked(self, test: Outcome) -> Outcome:
        """An outcome that is not understood must not be taken for one that did no harm."""
        if (outcome := test.outcome.strip().upper()) not in (*Verdict, "SKIPPED"):
            raise ReportError(f"{self.folder / TESTS} is damaged ({test.outcome!r} is no outcome)")
        return test._replace(outcome=outcome)

    def seconds_at(self, cells: Sequence[str]) -> float:
        """When a row was recorded, in seconds from the run's start. NaN if that is not known."""
        time, bench_time = cells[-2:]
        try:
            if bench_time:
                return number(bench_time, 0)
            return (datetime.fromisoformat(time) - self.record.started).total_seconds()
        except (ValueError, TypeError):  # a spreadsheet has saved it in a way of its own
            return math.nan

    def row(self, cells: Sequence[str]) -> Row:
        """The row that has these cells of ROW_COLUMNS. Raises ValueError."""
        plan, name, conditions = map(original, cells[:3])
        value, uncertainty, unit, low, high, verdict, text, expected, waveform, budget = cells[3:13]
        return Row(
            plan,
            name,
            self.conditions(plan, conditions),
            number(value, math.nan),
            number(uncertainty, 0) if uncertainty else None,
            original(unit),
            number(low, -math.inf),
            number(high, math.inf),
            verdict_of(verdict),
            self.record.advice.get(advice_key(plan, name, conditions), ""),
            self.record.condition_units.get(plan, {}),
            text_in(text),
            original(expected),
            int(number(waveform, 0)),
            {k: number(v, 0) for k, v in decode(original(budget)).items()} if budget else None,
        )


def _refuse_thousands(path: Path, columns: Mapping[str, Cells]) -> None:
    """Beside decimal points, the comma of 1,200 may be a spreadsheet's thousands mark."""
    text = " ".join(" ".join(columns.get(name, ())) for name in _NUMBER_COLUMNS)
    if "," in text and "." in text and (found := _THOUSANDS.search(text)):
        raise ReportError(
            f"{path} has {found[0]} beside numbers with a decimal point; "
            "save it with no thousands marks"
        )


@cache
def verdict_of(text: str) -> Verdict:
    """The verdict in a cell, in any case. Raises ValueError."""
    return Verdict(text.strip().upper())


def number(text: str, empty: float) -> float:
    """The number in a cell, or `empty`. Raises ValueError.

    The rig writes no thousands marks, so a comma is a spreadsheet's decimal comma.
    """
    if len(text) > 15 and text.removeprefix("-").isdecimal():
        return exact(int(text))
    return float(text.replace(",", ".")) if text else empty
