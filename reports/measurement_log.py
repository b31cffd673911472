"""Writes measurements.csv, and withdraws the verdicts of rows whose stimulus did not hold."""

import csv
import math
import time
from collections.abc import Callable
from functools import lru_cache, partial
from pathlib import Path

from drivers.errors import RigError
from reports.batch import Batch
from reports.conditions import encode
from reports.csv_files import CsvAppender, cell, decimal, one_line, original, text_cell
from reports.errors import ReportError
from reports.rows import Row
from reports.run_record import RunRecord, advice_key
from reports.stored_run import MEASUREMENT_COLUMNS, MEASUREMENTS
from reports.tries import Try
from reports.verdicts import Verdict

MAX_ADVICE = 200
_MS = 1_000_000  # in nanoseconds; dozens of rows share a millisecond, and so its spelling


class MeasurementLog:
    """The rows of a run that is going. It adds to the errors and the advice of `record`.

    Call `begin` before each try of a test. `now_ns` is the bench's clock.
    """

    def __init__(self, folder: Path, record: RunRecord, now_ns: Callable[[], int]) -> None:
        self.file = CsvAppender(folder / MEASUREMENTS, MEASUREMENT_COLUMNS)
        self.rows = 0
        self.batch = Batch()
        """The batch of the latest row."""
        self.lost_stimulus: RigError | None = None
        """What first went wrong with the stimulus under a value of the present try."""
        self._record, self._run_id = record, record.run_id  # a model is slow to ask for each row
        self._now_ns, self._started_ns = now_ns, now_ns()
        self._unproven_from = self.file.size
        """Where the rows start that were written after the last proof of the stimulus."""

    def begin(self, test: str, attempt: Try) -> None:
        """Later rows belong to this try, and add their verdicts to it."""
        self._try, self.lost_stimulus = attempt, None
        self._labels = ",".join(map(cell, (self._record.serial, attempt.plan, test)))
        self._trailer = f"{self._record.source},{attempt.test_number},{attempt.number}"

    @property
    def has_unproven_rows(self) -> bool:
        """Whether any row was written since the last proof of the stimulus."""
        return self._unproven_from < self.file.size

    def write(self, row: Row, where: str, batch: Batch) -> None:
        """Writes a row, whose cell `conditions` is `where`. Then raises its batch's failure."""
        if batch is self.batch and not batch.failure:
            self._append(row, where)
            return
        self.turn_to(batch)
        if batch.failure and row.verdict in batch.verdicts():
            row.verdict, row.advice = batch.verdicts()[row.verdict], batch.advice
        self._append(row, where)
        self._unproven_from = self.file.size
        if batch.failure:
            self._lose_stimulus(batch.failure)
            raise batch.failure

    def turn_to(self, batch: Batch) -> None:
        """Ends the last batch. If it failed, its rows since the last proof lose their verdicts."""
        last = self.batch
        if last.failure and not last.was_stopped and self.has_unproven_rows:
            self._lose_stimulus(last.failure)
            self.file.revise_from(self._unproven_from, partial(self._withdrawn, last))
        self.batch, self._unproven_from = batch, self.file.size

    def _append(self, row: Row, where: str) -> None:
        seconds = _seconds((self._now_ns() - self._started_ns + _MS // 2) // _MS)
        uncertainty = "" if row.uncertainty is None else decimal(row.uncertainty)
        details = ",,," if row.text is None and not (row.budget or row.waveform) else _details(row)
        try:
            self.file.append(
                f"{self._run_id},{_date(time.time_ns() // _MS)},{self._labels},"
                f"{cell(row.name)},{cell(where)},{decimal(row.value)},{uncertainty},"
                f"{_judgement(row.unit, row.low, row.high, row.verdict)},"
                f"{self._trailer},{details},{seconds}"
            )
        except ReportError as error:
            self._record.note_error(str(error))  # even if the caller carries on, it cannot pass
            raise
        self.rows += 1
        self._try.rows.add(row.verdict)
        if row.advice and row.verdict in (Verdict.INCONCLUSIVE, Verdict.ERROR):
            self._keep_advice(advice_key(row.plan, row.name, where), row.advice)

    def _withdrawn(self, batch: Batch, line: str) -> str:
        cells = dict(zip(MEASUREMENT_COLUMNS, next(csv.reader([line])), strict=True))
        if not (verdict := batch.verdicts().get(Verdict(cells["verdict"]))):
            return line
        self._try.rows.add(verdict)
        key = advice_key(*(original(cells[name]) for name in ("plan", "name", "conditions")))
        self._keep_advice(key, batch.advice)
        after = f",{self._trailer},"
        return line.replace(f",{cells['verdict']}{after}", f",{verdict}{after}", 1)

    def _lose_stimulus(self, failure: RigError) -> None:
        self.lost_stimulus = self.lost_stimulus or failure
        if not self._try.test_number:  # a script has no test to carry the reason, and may catch it
            self._record.note_error(str(failure))

    def _keep_advice(self, key: str, advice: str) -> None:
        if len(self._record.advice) < MAX_ADVICE:
            self._record.advice[key] = one_line(advice)


def _details(row: Row) -> str:
    """The cells from text to budget."""
    text = "" if row.text is None else text_cell(row.text)
    shares = (encode({source: round(share, 4)}) for source, share in (row.budget or {}).items())
    return f"{text},{cell(row.expected)},{row.waveform or ''},{cell(';'.join(shares))}"


@lru_cache(maxsize=256, typed=True)
def _judgement(unit: str, low: float, high: float, verdict: Verdict) -> str:
    """The cells from unit to verdict."""
    ends = ("" if math.isinf(end) else decimal(end) for end in (low, high))
    return ",".join([cell(unit), *ends, verdict])


@lru_cache(maxsize=1)
def _seconds(milliseconds: int) -> str:
    return f"{milliseconds / 1000:.3f}"


@lru_cache(maxsize=1)
def _date(milliseconds: int) -> str:
    second, rest = divmod(milliseconds, 1000)
    return f"{time.strftime('%Y-%m-%dT%H:%M:%S', time.gmtime(second))}.{rest:03}Z"
