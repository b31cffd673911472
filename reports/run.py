"""Records one run into one folder. A row is in its file before `record` returns."""

import platform
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from importlib import metadata
from itertools import count
from pathlib import Path
from typing import Any, Protocol, Self

from drivers.clock import Clock, SystemClock
from drivers.errors import BoardFault, RigError
from reports.attachments import Content, store_attachment
from reports.batch import Batch
from reports.conclusion import ALL_SKIPPED, conclude
from reports.conditions import Conditions, encode, looks_like_a_number
from reports.csv_files import CsvAppender, cell, one_line
from reports.errors import ReportError, writing
from reports.limits import Limits
from reports.measured import Recordable
from reports.measurement_log import MeasurementLog
from reports.rebuilding import rebuild
from reports.revision import revision_of
from reports.row_judging import budget_of, judge_value
from reports.rows import Row
from reports.run_record import Attachment, Remark, RunRecord, Series
from reports.script_gaps import script_gaps
from reports.series import write_series
from reports.stored_run import TEST_COLUMNS, TESTS, StoredRun
from reports.swallowed import SwallowedErrors
from reports.tries import Ending, Tries
from reports.verdicts import NOT_PASSED, Verdict

DEFAULT_FOLDER = Path("reports", "runs")
MAX_BUDGETS, MAX_BUDGETS_A_QUANTITY = 2000, 100
"""How many budgets are kept for values that passed or had no limit. All others keep theirs."""
SCRIPT_WATCHERS: list[Callable[[Row, Path], None]] = []
"""Each is given a script's row that does not pass, and its folder. A plan may hold a script."""


class Bench(Protocol):
    """What a run needs to know of the bench."""

    @property
    def source(self) -> str:
        """`measured`, `recorded` or `simulated`."""

    @property
    def clock(self) -> Clock:
        """Its time is virtual in a simulation."""

    def describe(self) -> Mapping[str, Any]:
        """Keys for run.json. Asked again after each test, because instruments open lazily."""

    def problems(self) -> list[str]:
        """Reasons to distrust the run, such as a motor that may still be on."""

    def log_to(self, folder: Path) -> None:
        """From now on, keep the wire log and the captures in this folder."""

    def batch(self, *, afresh: bool = False) -> Batch:
        """Proves the stimulus for a value that is recorded now, unless that is done already."""


class Run:
    """Judges values against their limits and stores them. `bench` is None for values by hand.

    A script's values are held to the table `plan` in the file `limits`, and it must measure all
    that the table limits. The run is not complete if it leaves out a point of a sweep, or if those
    limits are also for plans in that folder. An exception in its `with` block closes it as aborted;
    a `BoardFault` or a failed assertion also counts against the unit's yield. If the bench cannot
    be made safe when it closes, its latest run becomes an ERROR, even if that run was closed first.

    The plugin also gives `log_only`, and `station`, which numbers one of several benches and so
    keeps the folder's name apart from those that other hosts make in the same second.
    """

    def __init__(
        self,
        bench: Bench | None,
        *,
        limits: Limits | str | Path | None = None,
        plan: str = "script",
        report_dir: str | Path | None = None,
        serial: str = "",
        operator: str = "",
        notes: Mapping[str, str] | None = None,
        html: bool = True,
        station: int | None = None,
        log_only: bool = False,
    ) -> None:
        self._bench, self._html = bench, html
        self._limits = _as_limits(limits)
        self._limits_file = Path(limits).absolute() if isinstance(limits, str | Path) else None
        self._swallowed = SwallowedErrors()
        started = datetime.now(UTC)
        self._now_ns = (bench.clock if bench else SystemClock()).now_ns
        self._started_ns = self._now_ns()
        self.folder = _new_folder(Path(report_dir or DEFAULT_FOLDER).absolute(), started, station)
        self._record = RunRecord.model_validate(
            {
                "run_id": self.folder.name,
                "source": bench.source if bench else "measured",
                "started": started,
                "serial": one_line(str(serial)),
                "operator": one_line(str(operator)),
                "notes": {one_line(k): one_line(str(v)) for k, v in (notes or {}).items()},
                "station": platform.node() + (f", bench {station}" if station else ""),
                "software": _software(),
                "log_only": log_only,
                "limits": self._limits.describe(),
                "condition_units": self._limits.condition_units(),
            }
        )
        self._log = MeasurementLog(self.folder, self._record, self._now_ns)
        self._tests = CsvAppender(self.folder / TESTS, TEST_COLUMNS)
        self._waveforms = count(1)
        self._budgets: dict[str, int] = {}
        self._budgets_left = MAX_BUDGETS
        self._tries = Tries(plan)
        self._closed = False
        self._enter(plan, "script", {})
        self._is_script = True
        self._save()
        if bench:
            with writing(self.folder):
                bench.log_to(self.folder)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, *_: object) -> None:
        if error is None:
            self.close()
            return
        with suppress(ReportError):  # the exception on its way out says more
            if isinstance(error, BoardFault | AssertionError) and not self._closed:
                self.end_test(Verdict.FAIL, 0, f"{type(error).__name__}: {error}")
        with suppress(ReportError):
            self.close(aborted=True)

    def record(self, name: str, value: Recordable, /, **conditions: object) -> Row:
        """Judges a reading, a number, a text or a waveform, and writes its row.

        An int is exact; a bare float has no uncertainty. Keywords are its conditions, as `vcc=3.3`.
        It raises if a supply, generator or load that was on has tripped or is limiting.
        """
        if self._closed:
            raise ReportError(f"cannot record {name}: the run is closed; start a new one")
        at = self._conditions | conditions
        for point in conditions.values():
            if type(point) not in (float, int) and not (type(point) is str and point[:1].isalpha()):
                at |= self._plain(conditions)  # numbers and words are the rule, and need nothing
                break
        row, trace = judge_value(self._limits, self._plan, name, at, value, self._units)
        if trace:
            from reports.waveform_files import write_trace  # loads NumPy

            row.waveform = next(self._waveforms)
            write_trace(self.folder, row.waveform, trace)
        if row.uncertainty and (row.verdict in NOT_PASSED or self._has_room_for_a_budget(name)):
            row.budget = budget_of(value)
        where = encode(at) if conditions else self._where
        self._log.write(row, where, self._bench.batch() if self._bench else self._log.batch)
        if row.doubt:
            self.leave_unchecked(row.doubt)
        if SCRIPT_WATCHERS and self._is_script and row.verdict in NOT_PASSED:
            for watcher in SCRIPT_WATCHERS:
                watcher(row, self.folder)
        return row

    def leave_unchecked(self, *gaps: str) -> None:
        """Notes why a pass of the present test would be no pass of the unit."""
        self._tries.present.gaps |= dict.fromkeys(gaps)

    def confirm_stimulus(self) -> RigError | None:
        """Proves it for the rows since its last proof, whose source the bench may not have seen.

        It returns what went wrong with it under any value of the present test.
        """
        if self._bench and self._log.has_unproven_rows:
            self._log.turn_to(self._bench.batch(afresh=True))
        return self._log.lost_stimulus

    def _plain(self, conditions: Conditions) -> dict[str, object]:
        plain = self._limits.plain_conditions(self._plan, conditions)
        for key, value in plain.items():
            if type(value) is str and looks_like_a_number(value):
                self._note_text_condition(key)
        return plain

    def _note_text_condition(self, key: str) -> None:
        if key not in (known := self._record.text_conditions.setdefault(self._plan, [])):
            known.append(key)
            self._save()

    def _has_room_for_a_budget(self, name: str) -> bool:
        kept = self._budgets.get(name, 0)
        if kept >= MAX_BUDGETS_A_QUANTITY or not self._budgets_left:
            return False
        self._budgets[name], self._budgets_left = kept + 1, self._budgets_left - 1
        return True

    def attach(self, name: str, content: Content, /) -> None:
        """Keeps a file with the run, under `name`. `content` is its path, or its bytes."""
        if self._closed:
            raise ReportError(f"cannot attach {name}: the run is closed; start a new one")
        facts = store_attachment(self.folder, str(name), content, self._record.attachments)
        labels = {"name": one_line(str(name)), "plan": self._plan, "test": self._test}
        attachment = Attachment.model_validate(facts | labels | {"conditions": self._where})
        self._record.attachments.append(attachment)
        self._save()

    def begin_test(
        self, plan: str, test: str, conditions: Conditions, *, again: bool = False
    ) -> None:
        """Later rows belong to this test, and carry its conditions.

        `again` makes it a new try of the last test, whose earlier tries then no longer count.
        """
        attempt = self._tries.begin(plan, again=again)
        self._is_script = False
        self._swallowed.take()
        self._enter(plan, test, conditions)
        if again:
            self._record.retried[attempt.test_number] = attempt.number

    def _enter(self, plan: str, test: str, conditions: Conditions) -> None:
        self._plan, self._test, self._test_began_ns = plan, test, self._now_ns()
        self._conditions = self._plain(conditions)
        self._where = encode(self._conditions)
        self._units = self._record.condition_units.get(plan, {})
        self._log.begin(test, self._tries.present)

    def end_test(
        self, outcome: Ending, duration: float, reason: str = "", *, must_record: bool = True
    ) -> Ending:
        """Stores and returns the outcome, made worse if the rows are worse or there are none.

        `reason` is for what the rows do not tell, such as an exception or a skip.
        """
        if (failure := self.confirm_stimulus()) and not reason:
            outcome = Verdict.FAIL if isinstance(failure, BoardFault) else Verdict.ERROR
            reason = str(failure)
        attempt = self._tries.present
        outcome, reason = attempt.end(outcome, reason, must_record=must_record)
        if outcome is Verdict.PASS:
            self.leave_unchecked(*self._swallowed.take())
        seconds = (self._now_ns() - self._test_began_ns) / 1e9
        texts = (self._record.run_id, self._plan, self._test, self._where, outcome)
        try:
            self._tests.append(
                f"{','.join(map(cell, texts))},{duration:.3f},{cell(reason)},{attempt.test_number},"
                f"{attempt.number},{cell(' '.join(attempt.codes))},{seconds:.3f}"
            )
        except ReportError as error:
            self._record.note_error(str(error))  # even if the caller carries on, it cannot pass
            raise
        self._log.file.sync()
        self._tests.sync()
        self._save()
        return outcome

    def remark(self, plan: str, text: str) -> None:
        """A diagnosis in words, for the summary and the page."""
        if (remark := Remark(plan=plan, text=one_line(text))) not in self._record.remarks:
            self._record.remarks.append(remark)
            self._save()

    def note_code(self, code: str) -> None:
        """Notes a fault that the present test met, by the word that a diagnosis goes by."""
        if code and code not in self._tries.present.codes:
            self._tries.present.codes.append(code)

    def diagnosed(self, device: str, text: str, candidates: Sequence[str]) -> None:
        """Adds a likely fault, or why none is named, to `diagnosis` in run.json and remarks."""
        known = (self._record.model_extra or {}).get("diagnosis", {"text": "", "candidates": []})
        joined = "; ".join(filter(None, [known["text"], one_line(text)]))
        self._save(diagnosis={"text": joined, "candidates": [*known["candidates"], *candidates]})
        self.remark(device, f"{'Likely fault' if candidates else 'Diagnosis'}: {text}.")

    def plot_series(self, name: str, /, **columns: Iterable[float | str]) -> None:
        """Hands the page numbers to plot, which are not judged. See `reports.series`."""
        number, where = len(self._record.series) + 1, self._where
        write_series(self.folder, number, columns)
        self._record.series.append(
            Series(number=number, plan=self._plan, name=name, conditions=where)
        )

    def add_error(self, text: str) -> None:
        """Makes the whole run an ERROR."""
        if self._closed:
            raise ReportError(f"the run is closed, so this error is not in its record: {text}")
        self._record.note_error(text)
        with suppress(ReportError):  # the caller may be making the bench safe; `close` tries again
            self._save()

    def revoke(self, reason: str) -> None:
        """Makes a closed run an ERROR, as far as the disk allows."""
        self._record.note_error(reason)
        self._record.verdict = Verdict.ERROR
        with suppress(ReportError):  # the reason says more, and the caller has it
            self._save()
            rebuild(self.folder, html=self._html)

    @property
    def accepted(self) -> bool:
        """Whether what is stored so far earns exit status 0."""
        return self._record.accepted

    def note_revision(self, files: Iterable[Path]) -> None:
        """Notes which Git commit the plans and limits in these files come from, if any."""
        self._record.revision = revision_of(files)

    def cover(self, devices: Mapping[str, Iterable[str]]) -> None:
        """Says which plans make up each device that the verdict covers."""
        self._save(devices={device: sorted(plans) for device, plans in devices.items()})

    def close(
        self,
        *,
        aborted: bool = False,
        whole_plans: Iterable[str] = (),
        unchecked: Iterable[str] = (),
        skipped: Mapping[str, Iterable[str]] | None = None,
        require_complete: bool = False,
    ) -> RunRecord:
        """Gives the run its verdict and writes the tables and the page. Later calls do nothing.

        Only the plugin gives arguments. `whole_plans` ran all their tests. `unchecked` is what the
        unit owed and was not judged. `skipped` names each plan's missing roles.
        """
        if self._closed:
            return self._record
        self._closed = True
        if aborted:  # switching off comes first
            self._log.turn_to(self._log.batch)
        else:
            self.confirm_stimulus()
        if self._is_script:
            self.leave_unchecked(*self._swallowed.take())
        self._swallowed.stop()
        self._tries.settle()
        for problem in self._bench.problems() if self._bench else []:
            self._record.note_error(problem)
        self._record.skipped = {plan: sorted(roles) for plan, roles in (skipped or {}).items()}
        if skipped and not self._log.rows and self._tries.tests <= {Verdict.PASS}:
            self._record.note_error(ALL_SKIPPED)
        self._log.file.close()
        self._tests.close()
        self._record.whole_plans = sorted([self._plan] if self._is_script else whole_plans)
        unchecked = [*unchecked, *self._tries.gaps]
        stored = None if aborted else StoredRun(self.folder)
        if stored and self._is_script:
            unchecked += script_gaps(stored, self._limits, self._plan, self._limits_file)
        ending = conclude(
            self._record,
            self._tries,
            rows=self._log.rows,
            aborted=aborted,
            unchecked=[one_line(text) for text in unchecked],
            unused_limits=self._unused_limits(stored) if stored else [],
            require_complete=require_complete,
        )
        seconds = round((self._now_ns() - self._started_ns) / 1e9, 3)
        self._save(**ending, ended=datetime.now(UTC), bench_time=seconds)
        try:
            rebuild(self.folder, html=self._html)
        except ReportError as error:
            self.revoke(str(error))
            raise
        return self._record

    def _unused_limits(self, run: StoredRun) -> list[tuple[str, str]]:
        """A plan that failed or skipped a test may have stopped early, so it is not checked."""
        plans = set(self._record.whole_plans) - self._tries.cut_short - set(self._record.skipped)
        return [(p, text) for p in sorted(plans) for text in run.unused_limits(self._limits, [p])]

    def _save(self, **ending: object) -> None:
        """The record in memory changes only once the disk has it.

        The copy is shallow, so the log goes on adding to the same errors and advice.
        """
        facts = self._bench.describe() if self._bench else {}
        record = self._record.model_copy(update={**facts, **ending})
        record.write(self.folder)
        self._record = record


def _as_limits(limits: Limits | str | Path | None) -> Limits:
    if isinstance(limits, Limits):
        return limits
    return Limits() if limits is None else Limits.load(Path(limits))


def _new_folder(parent: Path, started: datetime, station: int | None) -> Path:
    """Named by the time alone, so that no text of the user's steers a path."""
    name = f"{started:%Y%m%dT%H%M%SZ}" + (f"-bench{station}" if station else "")
    with writing(parent):
        parent.mkdir(parents=True, exist_ok=True)
        for number in count(1):
            folder = parent / (f"{name}-{number}" if number > 1 else name)
            with suppress(FileExistsError):
                folder.mkdir()
                break
    return folder


def _software() -> str:
    try:
        return f"dice-rig {metadata.version('dice-rig')}"
    except metadata.PackageNotFoundError:
        return "dice-rig, not installed"
