"""How many units pass, and what the others fail on."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import accumulate
from typing import TYPE_CHECKING

from reports.errors import ReportError
from reports.run_record import RunRecord
from reports.stored_run import StoredRun
from reports.terminal import counted
from reports.verdicts import Verdict

if TYPE_CHECKING:
    import pandas as pd

Causes = Mapping[int, set[str]]
"""For each run's place in the archive, what its unit failed on."""
_OF_THE_UNIT = (Verdict.FAIL, Verdict.INCONCLUSIVE)
_INCONCLUSIVE = " (inconclusive)"


@dataclass(frozen=True)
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


def causes_of(runs: Mapping[int, StoredRun], rows: "pd.DataFrame", notes: list[str]) -> Causes:
    """What each run's unit failed on in its tests' last tries, however the run ended."""
    causes = defaultdict(set)
    bad = rows[rows["verdict"].isin(_OF_THE_UNIT)]
    for place, plan, name, verdict in bad[["run", "plan", "name", "verdict"]].to_numpy():
        causes[place].add(_cause(plan, name, verdict))
    return {
        place: causes[place] | _failed_tests(run, notes)
        for place, run in runs.items()
        if run.record.verdict is not Verdict.PASS
    }


def causes_in_any_try(runs: Mapping[int, StoredRun], last: Causes, notes: list[str]) -> Causes:
    """The same, with what the unit failed on before a test was tried again."""
    causes = dict(last)
    for place, run in runs.items():
        if run.record.retried:
            causes[place] = causes_in(run, notes, every_try=True)
    return causes


def causes_in(run: StoredRun, notes: list[str], *, every_try: bool = False) -> set[str]:
    """What one run's unit failed on, read from its folder."""
    rows = (row for row in run.rows(every_try=every_try) if row.verdict in _OF_THE_UNIT)
    causes = {_cause(row.plan, row.name, row.verdict) for row in rows}
    return causes | _failed_tests(run, notes, every_try=every_try)


def _cause(plan: str, name: str, verdict: str) -> str:
    return f"{plan}: {name}" + ("" if verdict == Verdict.FAIL else _INCONCLUSIVE)


def _failed_tests(run: StoredRun, notes: list[str], *, every_try: bool = False) -> set[str]:
    try:
        tests = [test for test in run.tests(every_try=every_try) if test.failed_for_its_own_reason]
    except ReportError as error:
        notes.append(f"its tests are not in the Pareto: {error}")
        return set()
    return {_cause(t.plan, t.test, t.outcome) for t in tests if t.outcome in _OF_THE_UNIT}


def yield_of(runs: Mapping[int, StoredRun], last: Causes, any_try: Causes) -> Yield:
    """The yield of the runs that have a serial, and why the others do not count."""
    attempts: dict[str, list[Verdict]] = defaultdict(list)
    not_counted: Counter[str] = Counter()
    for place, run in runs.items():
        record = run.record
        verdicts = counted_verdicts(record, last.get(place, set()), any_try.get(place, set()))
        if verdicts and record.serial:
            attempts[record.serial] += verdicts
        else:
            not_counted[_why_not_counted(run, verdicts)] += 1
    return yield_from(attempts, not_counted)


def counted_verdicts(record: RunRecord, last: set[str], any_try: set[str]) -> list[Verdict]:
    """A failure counts however its run ended. Only a complete PASS counts as a pass."""
    verdicts = [_failure(last)] if last else []
    if record.retried and any_try:
        verdicts.insert(0, _failure(any_try))
    if record.complete and record.outcome == Verdict.PASS:
        verdicts.append(Verdict.PASS)
    return verdicts


def yield_from(attempts: Mapping[str, list[Verdict]], not_counted: Mapping[str, int]) -> Yield:
    """The yield, from each serial's counted verdicts, oldest first."""
    units = [Unit(serial, len(each), each[0], each[-1]) for serial, each in attempts.items()]
    first, final = _share([unit.first for unit in units]), _share([unit.final for unit in units])
    return Yield(units, first, final, dict(not_counted))


def _failure(causes: set[str]) -> Verdict:
    doubtful = all(cause.endswith(_INCONCLUSIVE) for cause in causes)
    return Verdict.INCONCLUSIVE if doubtful else Verdict.FAIL


def _why_not_counted(run: StoredRun, verdicts: list[Verdict]) -> str:
    if verdicts:
        return "without a serial" + ("" if verdicts == [Verdict.PASS] else " that failed")
    # An error of the bench or the limits says nothing of the unit.
    return "with a bench or limits error" if run.record.complete else "incomplete"


def folded(serial: str) -> str:
    """A serial without its case and its spaces."""
    return "".join(serial.split()).casefold()


def lookalike_serials(runs: Iterable[StoredRun]) -> list[str]:
    """A note for each set of serials that differ only in case or spaces."""
    spellings = defaultdict(set)
    for serial in (run.record.serial for run in runs):
        spellings[folded(serial)].add(serial)
    return [
        f"The serials {' and '.join(map(repr, sorted(alike)))} differ only in case or spaces, "
        "and are counted as different units."
        for alike in spellings.values()
        if len(alike) > 1
    ]


def _share(verdicts: list[Verdict]) -> float | None:
    return verdicts.count(Verdict.PASS) / len(verdicts) if verdicts else None


def pareto(runs: Mapping[int, StoredRun], causes: Causes) -> list[Cause]:
    """A unit counts once for a cause, however often it was tested."""
    units = defaultdict(set)
    for place, found in causes.items():
        for cause in found:
            units[cause].add(runs[place].record.serial or place)
    counts = sorted(((len(units[cause]), cause) for cause in units), key=lambda c: (-c[0], c[1]))
    running = list(accumulate(count for count, _ in counts))
    return [
        Cause(cause, count, so_far / running[-1])
        for (count, cause), so_far in zip(counts, running, strict=True)
    ]
