"""run.json: who ran what on which bench, and how it ended."""

import os
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import AwareDatetime, BaseModel, ConfigDict, ValidationError

from reports.csv_files import one_line
from reports.errors import ReportError, damaged, reading, writing
from reports.safe_state import GUARDIAN_LOG, IN_USE, UNKNOWN, last_known
from reports.verdicts import Verdict

FILE_NAME = "run.json"


class Remark(BaseModel):
    """A diagnosis in words, from a plan or for a device."""

    plan: str
    text: str


class Series(BaseModel):
    """Where a plan's numbers for a plot are kept: `series/<number>.csv`."""

    number: int
    plan: str
    name: str
    conditions: str


class Attachment(BaseModel):
    """A file that a plan handed over. `file` is its path in the run's folder."""

    name: str
    file: str
    size: int
    sha256: str
    plan: str
    test: str
    conditions: str


class Revision(BaseModel):
    """The Git commit of the plans, and the files that differed from it. With none, it is clean."""

    commit: str
    changed: list[str]


class RunRecord(BaseModel):
    """What `run.json` holds, and what closing a run returns.

    It starts as an unfinished ERROR, which is how a killed run then reads.
    """

    model_config = ConfigDict(extra="allow")  # the bench adds keys of its own

    version: Literal[1, 2] = 2
    run_id: str
    verdict: Verdict = Verdict.ERROR
    first_verdict: Verdict | None = None
    """What the verdict would be if each test's first try had decided. None without retries."""
    finished: bool = False
    complete: bool = False
    unchecked: list[str] = []
    devices: dict[str, list[str]] = {}
    """The plans of each named device that the verdict covers."""
    retried: dict[int, int] = {}
    """The number of tries, by `test_number`, of each test that took more than one."""
    log_only: bool = False
    aborted: bool = False
    source: Literal["measured", "recorded", "simulated"]
    started: AwareDatetime
    ended: AwareDatetime | None = None
    serial: str = ""
    operator: str = ""
    notes: dict[str, str] = {}
    station: str = ""
    """The computer's name, and the bench's number if it drove several."""
    software: str = ""
    revision: Revision | None = None
    bench_time: float | None = None
    """The seconds from its start to its end, on the bench's clock."""
    rows: int | None = None
    errors: list[str] = []
    limit_errors: list[str] = []
    whole_plans: list[str] = []
    remarks: list[Remark] = []
    skipped: dict[str, list[str]] = {}
    advice: dict[str, str] = {}
    series: list[Series] = []
    attachments: list[Attachment] = []
    instruments: dict[str, dict[str, Any]] = {}
    safe_state: dict[str, str] = {}
    """The last that is known of each output. `read` adds what the guardian has seen since."""
    condition_units: dict[str, dict[str, str]] = {}
    text_conditions: dict[str, list[str]] = {}
    """For each plan, the conditions that it gave as text, though they look like numbers."""
    limits: dict[str, Any] = {"version": 1}

    @classmethod
    def read(cls, folder: Path) -> Self:
        """The record in a run's folder. Raises ReportError."""
        path = folder / FILE_NAME
        with reading(path):
            if not path.exists():
                raise ReportError(f"{folder} has no {FILE_NAME}; name the folder of one run")
            text = path.read_text(encoding="utf-8-sig")
        try:
            record = cls.model_validate_json(text)
        except ValidationError as error:
            raise damaged(path, error) from error
        if states := record.safe_state:
            if record.version == 1 and record.outcome == "UNFINISHED":  # as at some earlier moment
                states = dict.fromkeys(states, IN_USE)
            with reading(folder / GUARDIAN_LOG):
                record.safe_state = last_known(folder, states)
        return record

    def write(self, folder: Path) -> None:
        """Replaces run.json, whole or not at all."""
        replace_file(folder / FILE_NAME, self.model_dump_json(indent=2) + "\n")

    def note_error(self, text: str) -> None:
        """Adds a reason why the run cannot pass, unless it has that one."""
        if (line := one_line(text)) not in self.errors:
            self.errors.append(line)

    @property
    def outcome(self) -> str:
        """The verdict, unless the run did not reach its end."""
        if self.finished:
            return self.verdict
        return "ABORTED" if self.aborted else "UNFINISHED"

    @property
    def accepted(self) -> bool:
        """Whether it earns exit status 0: a PASS, or a log in which nothing went wrong."""
        return self.outcome in (Verdict.PASS, Verdict.INFO)

    @property
    def left_on(self) -> list[str]:
        """A line for each output that nobody has seen go off, unless the errors tell of it."""
        causes = {UNKNOWN: f"see {GUARDIAN_LOG}"}
        if self.outcome == "UNFINISHED":
            causes[IN_USE] = "nobody has confirmed it off"
        return [
            f"{what} {UNKNOWN}: {causes[state]}"
            for what, state in self.safe_state.items()
            if state in causes and not self._has_error_for(what)
        ]

    @property
    def off_since(self) -> list[str]:
        """A line for each output that the run left unsafe, and its guardian then switched off."""
        return [
            f"After the run, its guardian reached {what}: {state}"
            for what, state in self.safe_state.items()
            if state not in (UNKNOWN, IN_USE) and self._has_error_for(what)
        ]

    def _has_error_for(self, what: str) -> bool:
        return any(error.startswith(f"{what} {UNKNOWN}") for error in self.errors)

    @property
    def overdue(self) -> list[str]:
        """A line for each instrument whose calibration had run out."""
        return [
            f"{name}: calibration was due on {facts.get('calibration_due')}"
            for name, facts in self.instruments.items()
            if facts.get("calibration_overdue")
        ]


def advice_key(plan: str, name: str, conditions: str) -> str:
    """What a value goes by in `advice`."""
    return f"{plan}.{name} {conditions}".rstrip()


def replace_file(path: Path, text: str) -> None:
    """A reader, or a crash, finds the old file or the new one and never a part of either."""
    draft = path.with_name(f".{path.name}.new")
    with writing(path):
        try:
            with draft.open("w", encoding="utf-8", errors="replace", newline="") as file:
                file.write(text)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
