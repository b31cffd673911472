"""What the screen says when a run has ended. The run's folder has the last word."""

import re
from dataclasses import dataclass
from pathlib import Path

from reports.errors import ReportError
from reports.run_record import RunRecord
from reports.safe_state import IN_USE, UNKNOWN
from reports.verdicts import Verdict
from rig.bench.safety import State
from rig.station.pipe import Message
from rig.station.progress import Progress

STOPPED = "STOPPED"
MEANINGS = {
    "PASS": "Every test passed.",
    "FAIL": "This board is faulty. Set it aside.",
    "INCONCLUSIVE": "A value is too close to its limit to tell. Reseat the board, and retest. "
    "If it comes again, set the board aside for an engineer.",
    "ERROR": "The bench or its set-up is at fault, and not the board. Check what follows, and "
    "retest. If it comes again, call an engineer.",
    STOPPED: "The test did not finish, so this board has not passed.",
}
ERROR_AND_FAIL = (
    "The bench reported a fault, and the board failed a check: either may be the cause. Retest. "
    "If it comes again, set the board aside for an engineer."
)
MAX_REASONS = 6


@dataclass
class Ending:
    """One run's verdict, in an operator's words."""

    serial: str
    word: str
    reasons: list[Message]
    """Each has its `text`, and the purpose of its `step`, if it had one."""
    more: int = 0
    diagnosis: str = ""
    folder: Path | None = None

    @property
    def meaning(self) -> str:
        """What the operator is to make of it."""
        failed = any(each.get("verdict") == Verdict.FAIL for each in self.reasons)
        return ERROR_AND_FAIL if self.word == Verdict.ERROR and failed else MEANINGS[self.word]


@dataclass(frozen=True)
class Power:
    """What is known of the outputs after a run."""

    maybe_on: list[str]
    unconfirmed: list[str]
    """Instruments that were told to switch off, and cannot say that they have."""


def ending_of(progress: Progress, status: int, output: str) -> Ending:
    """How a run ended. PASS needs a stored, complete PASS and a clean exit."""
    try:
        record = RunRecord.read(progress.folder) if progress.folder else None
    except ReportError as error:
        record, output = None, f"ERROR: {error}"
    word = _word(record, status, progress.stopping)
    reasons = [each for each in progress.failures if word in (each["verdict"], STOPPED)]
    if word == Verdict.ERROR:
        stored = [*record.errors, *record.limit_errors] if record else []
        texts = progress.troubles or stored or ([] if reasons else [cause_in(output, status)])
        reasons = [{"step": "", "text": text} for text in texts] + reasons
        reasons += [each for each in progress.failures if each["verdict"] == Verdict.FAIL]
    reasons = list({each["text"]: each for each in reasons}.values())
    diagnosis = _diagnosis(record) if record and word == Verdict.FAIL else ""
    more = max(0, len(reasons) - MAX_REASONS)
    return Ending(progress.serial, word, reasons[:MAX_REASONS], more, diagnosis, progress.folder)


def _diagnosis(record: RunRecord) -> str:
    if not (found := (record.model_extra or {}).get("diagnosis")):
        return ""
    return f"{'Likely fault' if found['candidates'] else 'Diagnosis'}: {found['text']}."


def _word(record: RunRecord | None, status: int, stopped: bool) -> str:
    if not (record and record.finished):
        return STOPPED if stopped else Verdict.ERROR
    passed = record.verdict is Verdict.PASS and record.complete and not status
    told = (Verdict.FAIL, Verdict.INCONCLUSIVE)
    return record.verdict if passed or record.verdict in told else Verdict.ERROR


def cause_in(output: str, status: int) -> str:
    """The reason that a worker printed for not running, or for not storing its run."""
    if status < 0:
        return "The test program was killed before its end."
    if refusals := re.findall(r"^ERROR:? (.+)", output, re.MULTILINE):
        return str(refusals[0])
    errors = re.findall(r"^E? *(\w*(?:Error|Exception)\b.*)", output, re.MULTILINE)
    return " ".join(errors[:1] + errors[1:][-1:] or output.strip().splitlines()[-1:]) or (
        f"The test program ended with the status {status}, and gave no reason."
    )


def power_after(folder: Path, tables: list[str]) -> Power:
    """What may be on, from run.json and from what the run's guardian has seen since."""
    try:
        states = RunRecord.read(folder).safe_state
    except ReportError:
        return Power(["the bench"], [])
    maybe_on = [what for what, state in states.items() if state in (UNKNOWN, IN_USE)]
    # A relay or a board's pin has no readback, and is not what powers the board.
    told = [what for what, state in states.items() if state == State.COMMANDED and what in tables]
    return Power(maybe_on, told)
