"""Names the likely fault of a run that failed, from its folder alone."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property
from pathlib import Path
from pkgutil import resolve_name
from typing import Literal, NamedTuple

from reports.rows import Row
from reports.stored_run import Outcome, StoredRun
from reports.verdicts import Verdict
from rig.bench.device import devices

MAX_ROWS = 100  # of each quantity and verdict, so that memory does not grow with the run

Side = Literal["low", "high", "either"]


class Suspect(NamedTuple):
    text: str
    candidates: tuple[str, ...]
    """The faults that would look like this, by the names that `--fault` takes."""


class Sign(NamedTuple):
    """A quantity that fails on one side, and what that points to."""

    name: str
    side: Side
    text: str
    candidates: str


class Evidence:
    """What a run says of one device's plans, in the terms that a diagnosis asks in."""

    def __init__(self, run: StoredRun, plans: Collection[str]) -> None:
        self.failed_tests = [
            t for t in run.tests() if t.plan in plans and t.outcome == Verdict.FAIL
        ]
        self._rows: defaultdict[str, list[Row]] = defaultdict(list)
        counts: Counter[tuple[str, Verdict]] = Counter()
        for row in run.rows() if self.failed_tests else ():
            if row.plan in plans and counts[row.name, row.verdict] < MAX_ROWS:
                counts[row.name, row.verdict] += 1
                self._rows[row.name].append(row)

    def rows(self, name: str) -> list[Row]:
        """The first values of this quantity."""
        return self._rows.get(name, [])

    def failed(self, name: str, side: Side = "either") -> list[Row]:
        """Those of them that failed on this side of their limits."""
        rows = [row for row in self.rows(name) if row.verdict is Verdict.FAIL]
        return [row for row in rows if side in ("either", "low" if row.value < row.low else "high")]

    def value(self, name: str) -> float:
        """The first value of this quantity, with no prefix. NaN if there is none."""
        return next((row.base_value for row in self.rows(name)), math.nan)

    @cached_property
    def symptoms(self) -> set[str]:
        """All that failed: each quantity as `name:low` or `name:high`, and each fault's code.

        A test that failed for a reason with no code adds `other`.
        """
        sides: tuple[Side, ...] = ("low", "high")
        found = {f"{n}:{side}" for n in self._rows for side in sides if self.failed(n, side)}
        for test in self.failed_tests:
            found.update(test.codes.split() or ["other"] * test.failed_for_its_own_reason)
        return found

    def tests_with(self, code: str) -> list[Outcome]:
        """The failed tests that met a fault with this code."""
        return [test for test in self.failed_tests if code in test.codes.split()]

    def showing(self, signs: Iterable[Sign]) -> Iterator[Suspect]:
        """A suspect for each sign that the run shows."""
        for sign in signs:
            if self.failed(sign.name, sign.side):
                yield Suspect(sign.text, tuple(sign.candidates.split()))


def diagnose(folder: Path) -> dict[str, Suspect]:
    """At most one suspect for each device, on the view that only one thing is wrong with it.

    A diagnosis that breaks raises nothing: it gives its reason, and no candidate.
    """
    run = StoredRun(folder)
    found: dict[str, Suspect | None] = {}
    for name, device in devices().items():
        try:
            units = [name, *device.also_named]
            plans = {plan for unit in units for plan in run.record.devices.get(unit, [])}
            if device.diagnosis and plans and (seen := Evidence(run, plans)).failed_tests:
                found[name] = next(iter(resolve_name(device.diagnosis)(seen)), None)
        except Exception as error:  # the run's record matters more than any guess about it
            found[name] = Suspect(f"not known, for the diagnosis failed ({error!r})", ())
    return {name: suspect for name, suspect in found.items() if suspect}
