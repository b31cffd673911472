"""A run folder, read a row at a time and without pandas."""

import math
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from reports.conditions import Conditions, decode
from reports.csv_files import original, read_cells
from reports.errors import ReportError
from reports.limits import Limits
from reports.rows import Row
from reports.run_record import RunRecord, advice_key
from reports.verdicts import NOT_PASSED, Verdict

MEASUREMENTS = "measurements.csv"
TESTS = "tests.csv"
MEASUREMENT_COLUMNS = (
    *("run_id", "time", "serial", "plan", "test", "name", "conditions"),
    *("value", "uncertainty", "unit", "low", "high", "verdict", "source"),
)
TEST_COLUMNS = ("run_id", "plan", "test", "conditions", "outcome", "duration", "reason")
_ROW_COLUMNS = MEASUREMENT_COLUMNS[3:4] + MEASUREMENT_COLUMNS[5:-1]


class Outcome(NamedTuple):
    """One row of tests.csv."""

    plan: str
    test: str
    conditions: str
    outcome: str
    duration: str
    reason: str

    @property
    def failed_for_its_own_reason(self) -> bool:
        """A test that only repeats the verdict of its values has no reason."""
        return self.outcome in NOT_PASSED and bool(self.reason)


class StoredRun:
    def __init__(self, folder: str | Path) -> None:
        self.folder = Path(folder)
        self.record = RunRecord.read(self.folder)

    def rows(self) -> Iterator[Row]:
        path, count = self.folder / MEASUREMENTS, 0
        for cells in read_cells(path, _ROW_COLUMNS, finished=self.record.finished):
            count += 1
            try:
                yield self._row(cells)
            except ValueError as error:
                raise ReportError(f"{path}: row {count} is damaged ({error})") from error
        self.check_count(count)

    def points(self, plan: str) -> Iterator[tuple[str, Conditions]]:
        """The name and the conditions of each of a plan's values."""
        return ((row.name, row.conditions) for row in self.rows() if row.plan == plan)

    def unused_limits(self, limits: Limits, plans: Iterable[str]) -> list[str]:
        """A message for each limit of these plans that no value was held to."""
        names_only = self.record.source == "recorded"
        return [
            message
            for plan in sorted(plans)
            for message in limits.unmeasured(plan, self.points(plan), names_only=names_only)
        ]

    def check_count(self, found: int) -> None:
        if self.record.finished and self.record.rows not in (None, found):
            raise ReportError(
                f"{self.folder / MEASUREMENTS} has {found} rows, but the run recorded "
                f"{self.record.rows}; restore the file"
            )

    def tests(self) -> list[Outcome]:
        rows = read_cells(self.folder / TESTS, Outcome._fields, finished=self.record.finished)
        return [Outcome(*map(original, cells)) for cells in rows]

    def _row(self, cells: list[str]) -> Row:
        plan, name, conditions = map(original, cells[:3])
        value, uncertainty, unit, low, high, verdict = cells[3:]
        return Row(
            plan,
            name,
            decode(conditions),
            number(value, math.nan),
            number(uncertainty, 0) if uncertainty else None,
            original(unit),
            number(low, -math.inf),
            number(high, math.inf),
            verdict_of(verdict),
            self.record.advice.get(advice_key(plan, name, conditions), ""),
            self.record.condition_units.get(plan, {}),
        )


@cache
def verdict_of(text: str) -> Verdict:
    return Verdict(text.strip().upper())


def number(text: str, empty: float) -> float:
    """The rig writes no thousands marks, so a comma is a spreadsheet's decimal comma."""
    return float(text.replace(",", ".")) if text else empty
