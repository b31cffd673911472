"""What really moved between two runs."""

import math
from collections import defaultdict
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from statistics import NormalDist, fmean

from drivers.reading import COVERAGE_FACTOR
from drivers.units import engineering, factor, is_number, rescale, with_uncertainty
from reports.conditions import encode
from reports.digest import SOURCES
from reports.errors import ReportError
from reports.rows import Row
from reports.stored_run import StoredRun
from reports.terminal import aligned, counted, paragraphs
from reports.verdicts import Verdict

FALSE_ALARMS = 0.01
"""The chance that anything is said to have moved when nothing did, however many are compared."""

Key = tuple[str, str, str, str]


class Finding(StrEnum):
    """What became of a value, with the most telling first."""

    MOVED = "moved"
    MISSING = "missing"
    NEW = "new"
    UNKNOWN = "no uncertainty"
    CHANCE = "within chance"
    SAME = "same"


@dataclass(frozen=True)
class Side:
    """Repeats are averaged. Their uncertainty is not reduced, for they share the bench's errors."""

    value: float
    uncertainty: float | None
    verdict: Verdict
    text: str | None = None
    """What was recorded as text, or a whole number with more digits than a float holds."""

    def shown(self, unit: str) -> str:
        """The figure as the table shows it."""
        return self.text or with_uncertainty(self.value, self.uncertainty, unit)

    @property
    def has_spread(self) -> bool:
        """Whether its uncertainty is known and finite."""
        return self.uncertainty is not None and math.isfinite(self.uncertainty)


@dataclass(frozen=True)
class Change:
    """One quantity at one point, in both runs."""

    plan: str
    name: str
    conditions: str
    unit: str
    label: str
    before: Side | None
    after: Side | None
    finding: Finding

    def cells(self) -> list[str]:
        """Its line of the table."""
        sides = [self.before, self.after]
        shown = [s.shown(self.unit) if s else "-" for s in sides]
        return [self.finding, f"{self.plan}: {self.label}", *shown, self._difference()]

    def _difference(self) -> str:
        if not (self.before and self.after and is_number(self.after.value - self.before.value)):
            return ""
        if self.after.text:
            return ""
        step = self.after.value - self.before.value
        return f"{'+' if step > 0 else ''}{engineering(step, self.unit, digits=3)}"


@dataclass(frozen=True)
class Comparison:
    """All the changes between two runs."""

    compared: int
    threshold: float
    """How many standard uncertainties a difference must exceed."""
    changes: list[Change]
    notes: list[str]

    @property
    def differs(self) -> bool:
        """Whether any value moved, or is missing from the second run."""
        return any(change.finding in (Finding.MOVED, Finding.MISSING) for change in self.changes)

    def lines(self) -> list[str]:
        """A table of all that is not the same, and the totals."""
        told = [change for change in self.changes if change.finding is not Finding.SAME]
        told.sort(key=lambda change: list(Finding).index(change.finding))
        table = [["", "quantity", "before", "after", "change"], *(each.cells() for each in told)]
        moved, missing = (
            sum(change.finding is finding for change in told)
            for finding in (Finding.MOVED, Finding.MISSING)
        )
        total = (
            f"{moved} of {counted(self.compared, 'value')} moved by more than "
            f"{self.threshold:.1f} standard uncertainties"
        ) + (f"; {missing} missing from the second run" if missing else "")
        return paragraphs(aligned(table) if told else [], [total, *self.notes])


def compare_runs(first: Path, second: Path) -> Comparison:
    """Raises ReportError if the runs have no value in common."""
    runs = StoredRun(first), StoredRun(second)
    after = _by_characteristic(runs[1], {})
    before = _by_characteristic(runs[0], {key[:2]: key[3] for key in after})
    if not (shared := len(before.keys() & after.keys())):
        raise ReportError(f"{first} and {second} have no value in common; compare runs of one plan")
    threshold = NormalDist().inv_cdf(1 - FALSE_ALARMS / shared / 2)  # Bonferroni
    changes = [_change(key, before.get(key), after.get(key), threshold) for key in before | after]
    return Comparison(shared, threshold, changes, [note for run in runs for note in _notes(run)])


def _notes(run: StoredRun) -> list[str]:
    record = run.record
    asides = [SOURCES.get(record.source), None if record.finished else record.outcome]
    return [f"{record.run_id} is {aside}" for aside in asides if aside]


def _by_characteristic(run: StoredRun, units: dict[tuple[str, str], str]) -> dict[Key, list[Row]]:
    """A quantity is converted to the unit that `units` gives it, if it can be."""
    groups = defaultdict(list)
    for row in run.rows():
        unit = units.get((row.plan, row.name), row.unit)
        if (scale := factor(row.unit, unit)) is not None:
            row.value, row.unit = rescale(row.value, scale), unit
            row.uncertainty = row.uncertainty and rescale(row.uncertainty, scale)
        groups[row.plan, row.name, encode(row.conditions), row.unit].append(row)
    return dict(groups)


def _change(key: Key, old: list[Row] | None, new: list[Row] | None, threshold: float) -> Change:
    before, after = _side(old) if old else None, _side(new) if new else None
    if before and after:
        no_mask = any(row.waveform and not row.expected for row in [*(old or []), *(new or [])])
        finding = Finding.UNKNOWN if no_mask else _finding(before, after, threshold)
    else:
        finding = Finding.MISSING if before else Finding.NEW
    return Change(*key, (old or new or [])[0].label, before, after, finding)


def _side(rows: list[Row]) -> Side:
    spreads = [row.uncertainty for row in rows if row.uncertainty is not None]
    values = [row.value if is_number(row.value) else math.nan for row in rows]
    texts = [repr(row.text) for row in rows if row.text is not None]
    texts += [str(row.value) for row in rows if isinstance(row.value, int)]
    return Side(
        text=", ".join(dict.fromkeys(texts)) or None,
        value=fmean(values),
        uncertainty=fmean(spreads) if len(spreads) == len(rows) else None,
        verdict=Verdict.worst(row.verdict for row in rows),
    )


def _finding(before: Side, after: Side, threshold: float) -> Finding:
    if before.text or after.text:
        return Finding.SAME if before.text == after.text else Finding.MOVED
    if math.isnan(before.value) or math.isnan(after.value):
        return (
            Finding.SAME if math.isnan(before.value) == math.isnan(after.value) else Finding.MOVED
        )
    if math.isclose(before.value, after.value, rel_tol=1e-12):
        return Finding.SAME
    if not (before.has_spread and after.has_spread):
        crossed = {before.verdict, after.verdict} == {Verdict.PASS, Verdict.FAIL}
        return Finding.MOVED if crossed else Finding.UNKNOWN
    if before.uncertainty == after.uncertainty == 0:
        return _count_finding(before, after, threshold)
    u = math.hypot(before.uncertainty or 0, after.uncertainty or 0) / COVERAGE_FACTOR
    return Finding.MOVED if abs(after.value - before.value) > threshold * u else Finding.SAME


def _count_finding(before: Side, after: Side, threshold: float) -> Finding:
    """A count is exact, yet one that passed both times may differ by chance, as Poisson has it."""
    scatter = math.sqrt(abs(before.value) + abs(after.value))
    by_chance = abs(after.value - before.value) <= threshold * scatter
    passed = before.verdict is after.verdict is Verdict.PASS
    whole = before.value.is_integer() and after.value.is_integer()
    return Finding.CHANCE if by_chance and passed and whole else Finding.MOVED
