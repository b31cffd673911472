"""How many units pass, and what the others fail on."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import accumulate

import pandas as pd

from reports.errors import ReportError
from reports.stored_run import StoredRun
from reports.terminal import counted
from reports.verdicts import Verdict

Causes = Mapping[int, set[str]]
"""For each run's place in the archive, what its unit failed on."""


@dataclass(frozen=True)
class Unit:
    serial: str
    attempts: int
    first: Verdict
    final: Verdict


@dataclass(frozen=True)
class Yield:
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


def causes_of(runs: Mapping[int, StoredRun], rows: pd.DataFrame, notes: list[str]) -> Causes:
    causes = defaultdict(set)
    bad = rows[rows["verdict"].isin([Verdict.FAIL, Verdict.INCONCLUSIVE])]
    for place, plan, name, verdict in bad[["run", "plan", "name", "verdict"]].to_numpy():
        causes[place].add(
            f"{plan}: {name}" + ("" if verdict == Verdict.FAIL else " (inconclusive)")
        )
    return {
        place: causes[place] | _failed_tests(run, notes)
        for place, run in runs.items()
        if run.record.verdict is not Verdict.PASS
    }


def _failed_tests(run: StoredRun, notes: list[str]) -> set[str]:
    try:
        tests = [test for test in run.tests() if test.failed_for_its_own_reason]
    except ReportError as error:
        notes.append(f"its tests are not in the Pareto: {error}")
        return set()
    return {f"{test.plan}: {test.test}" for test in tests if test.outcome != Verdict.ERROR}


def yield_of(runs: Mapping[int, StoredRun], causes: Causes) -> Yield:
    attempts: dict[str, list[Verdict]] = defaultdict(list)
    not_counted: dict[str, int] = defaultdict(int)
    for place, run in runs.items():
        if why := _why_not_counted(run, causes.get(place)):
            not_counted[why] += 1
        else:
            attempts[run.record.serial].append(run.record.verdict)
    units = [Unit(serial, len(each), each[0], each[-1]) for serial, each in attempts.items()]
    first, final = _share([unit.first for unit in units]), _share([unit.final for unit in units])
    return Yield(units, first, final, dict(not_counted))


def _why_not_counted(run: StoredRun, causes: set[str] | None) -> str:
    if not run.record.complete:
        return "incomplete"
    if not run.record.serial:
        return "without a serial"
    if run.record.verdict is not Verdict.PASS and not causes:
        return "with a bench or limits error"  # which says nothing of the unit
    return ""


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
