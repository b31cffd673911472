"""How many units pass, and what the others fail on."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import accumulate, chain

from reports.errors import ReportError
from reports.loading import is_replay
from reports.stored_run import StoredRun
from reports.terminal import counted
from reports.verdicts import Verdict

Judged = Iterable[tuple[str, str, str]]
"""The plan, the name and the verdict of some values."""
OF_THE_UNIT = (Verdict.FAIL, Verdict.INCONCLUSIVE)
REPLAYED = "replayed"
_INCONCLUSIVE = " (inconclusive)"


@dataclass(frozen=True, slots=True)
class Attempt:
    """One run of one unit."""

    folder: str
    """The run's folder, relative to the folder of runs."""
    serial: str
    operator: str
    started: datetime
    source: str
    """The run's own, or REPLAYED: so a replay is never among a bench's attempts."""
    outcome: str
    complete: bool
    causes: tuple[str, ...]
    """What the unit failed on, in any try."""
    counted: tuple[Verdict, ...]
    """What it adds to the yield: nothing for a bench's error, and two verdicts after a retry."""


@dataclass(frozen=True, slots=True)
class Unit:
    serial: str
    attempts: int
    first: Verdict
    final: Verdict


@dataclass(frozen=True)
class Yield:
    """The shares of units that passed at once, and in the end. None without any unit."""

    units: list[Unit]
    first_pass: float | None
    final: float | None
    not_counted: dict[str, int]

    def lines(self) -> list[str]:
        shares = {"First-pass": self.first_pass, "Final": self.final}
        total, units = len(self.units), counted(len(self.units), "unit")
        lines = [
            f"{name} yield: {100 * share:.1f} % ({round(share * total)} of {units})"
            for name, share in shares.items()
            if share is not None
        ]
        others = ", ".join(f"{count} {why}" for why, count in self.not_counted.items())
        return lines + ([f"Runs not counted in the yield: {others}"] if others else [])


@dataclass(frozen=True)
class Cause:
    """One bar of the Pareto chart."""

    cause: str
    units: int
    cumulative: float


def attempt_of(
    run: StoredRun, folder: str, notes: list[str], values: Judged | None = None
) -> Attempt:
    """A failure counts however its run ended. Only a complete PASS counts as a pass."""
    record = run.record
    last = set() if record.verdict is Verdict.PASS else causes_in(run, notes, values)
    any_try = causes_in(run, notes, every_try=True) if record.retried else last
    tries = (any_try, last) if record.retried else (last,)
    verdicts = [_failure(causes) for causes in tries if causes]
    if record.complete and record.outcome == Verdict.PASS:
        verdicts.append(Verdict.PASS)
    source, verdicts = (REPLAYED, []) if is_replay(record) else (record.source, verdicts)
    facts = record.serial, record.operator, record.started, source, str(record.outcome)
    return Attempt(folder, *facts, record.complete, tuple(sorted(any_try)), tuple(verdicts))


def causes_in(
    run: StoredRun, notes: list[str], values: Judged | None = None, *, every_try: bool = False
) -> set[str]:
    """What one run's unit failed on. Its values are read from its folder, unless they are given."""
    if values is None:
        values = ((row.plan, row.name, row.verdict) for row in run.rows(every_try=every_try))
    own = []
    try:
        tests = run.tests(every_try=every_try)
        own = [(t.plan, t.test, t.outcome) for t in tests if t.failed_for_its_own_reason]
    except ReportError as error:
        notes.append(f"its tests are not in the Pareto: {error}")
    return {_cause(*each) for each in chain(values, own) if each[2] in OF_THE_UNIT}


def _cause(plan: str, name: str, verdict: str) -> str:
    return f"{plan}: {name}" + ("" if verdict == Verdict.FAIL else _INCONCLUSIVE)


def _failure(causes: set[str]) -> Verdict:
    doubtful = all(cause.endswith(_INCONCLUSIVE) for cause in causes)
    return Verdict.INCONCLUSIVE if doubtful else Verdict.FAIL


def folded(serial: str) -> str:
    """A serial without its case and its spaces."""
    return "".join(serial.split()).casefold()


def units_of(serials: Sequence[str], notes: list[str]) -> list[str]:
    """Each run's unit: its serial as it was first spelt, or "" if it counts as none.

    Beside runs that have a serial, one without is most likely a trial of one of their boards.
    """
    first: dict[str, str] = {}
    units = [first.setdefault(key, each) if (key := folded(each)) else "" for each in serials]
    notes += [
        f"The serials {unit!r} and {serial!r} differ only in case or spaces, and count as one unit."
        for unit, serial in dict.fromkeys(
            pair for pair in zip(units, serials, strict=True) if pair[0] not in ("", pair[1])
        )
    ]
    if unnamed := units.count(""):
        so = "none counts as a unit" if first else "each is taken to be of another unit"
        notes.append(f"{counted(unnamed, 'run')} had no serial: {so}.")
    return units if first else [f"run {place}" for place in range(len(units))]


def yield_of(attempts: Sequence[Attempt], units: Sequence[str]) -> Yield:
    """The yield of these attempts, oldest first, and why some of them do not count."""
    verdicts: dict[str, tuple[Verdict, ...]] = defaultdict(tuple)
    not_counted: Counter[str] = Counter()
    for attempt, unit in zip(attempts, units, strict=True):
        if attempt.counted and attempt.serial.strip():
            verdicts[unit] += attempt.counted
        else:
            not_counted[_why_not_counted(attempt)] += 1
    found = [Unit(serial, len(each), each[0], each[-1]) for serial, each in verdicts.items()]
    first, final = _share([each.first for each in found]), _share([each.final for each in found])
    return Yield(found, first, final, dict(not_counted))


def _why_not_counted(attempt: Attempt) -> str:
    if attempt.counted:
        return "without a serial" + ("" if attempt.counted == (Verdict.PASS,) else " that failed")
    if attempt.source == REPLAYED:
        return REPLAYED
    # An error of the bench or the limits says nothing of the unit.
    return "with a bench or limits error" if attempt.complete else "incomplete"


def _share(verdicts: list[Verdict]) -> float | None:
    return verdicts.count(Verdict.PASS) / len(verdicts) if verdicts else None


def pareto(attempts: Sequence[Attempt], units: Sequence[str]) -> list[Cause]:
    """A unit counts once for a cause, however often it was tested."""
    pairs = (pair for pair in zip(attempts, units, strict=True) if pair[0].counted and pair[1])
    failed = {(cause, unit) for attempt, unit in pairs for cause in attempt.causes}
    counts = Counter(sorted(cause for cause, _ in failed)).most_common()
    running = accumulate(count for _, count in counts)
    return [
        Cause(*each, so_far / len(failed)) for each, so_far in zip(counts, running, strict=True)
    ]
