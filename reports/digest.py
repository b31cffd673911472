"""What a reader wants first from a run, gathered in one pass and in bounded memory."""

import math
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import islice

from drivers.units import engineering
from reports.blocks import Block, Stretch, read_blocks
from reports.conditions import decode, labelled
from reports.csv_files import original, text_in
from reports.rows import Row
from reports.stored_run import TESTS, Outcome, StoredRun, number
from reports.verdicts import NOT_PASSED, SEVERITY, Verdict

MAX_PER_QUANTITY = 5
MAX_SKIPPED_BY_NAME = 4
MAX_UNCHECKED_IN_CAVEAT = 3
SOURCES = {
    "simulated": "SIMULATED: no hardware was measured",
    "recorded": "RECORDED: from a recording, not from a live bench",
}


@dataclass
class Tally:
    """The rows of one quantity."""

    first: Row
    verdicts: Counter[Verdict] = field(default_factory=Counter)
    least: float = math.inf
    most: float = -math.inf
    spreads: dict[float, float] = field(default_factory=dict)
    """The uncertainties of the least and the most, by value."""
    same_limits: bool = True
    same_text: bool = True
    problems: list[Row] = field(default_factory=list)
    judged_without_uncertainty: bool = False

    def add(self, stretch: Stretch) -> None:
        """Counts the quantity's next rows."""
        cells, first = stretch.cells, self.first
        for text, count in Counter(cells["verdict"]).items():
            self.verdicts[stretch.verdicts[text]] += count
        self.same_limits &= {number(end, -math.inf) for end in set(cells["low"])} == {first.low}
        self.same_limits &= {number(end, math.inf) for end in set(cells["high"])} == {first.high}
        if any(cells["text"]):
            texts = [(t, e) for t, e in zip(cells["text"], cells["expected"], strict=True) if t]
            self.same_limits &= {original(expected) for _, expected in texts} == {first.expected}
            self.same_text &= {text_in(text) for text, _ in texts} == {first.text}
        if numbers := [stretch.values[at] for at in stretch.places_of_numbers]:
            self.least, self.most = min(self.least, *numbers), max(self.most, *numbers)
            self.spreads = {end: self._spread(end, stretch) for end in (self.least, self.most)}
        if not all(spreads := cells["uncertainty"]):
            judged = stretch.places_of((Verdict.PASS, Verdict.FAIL))
            bare = (not spreads[at] and not cells["text"][at] for at in judged)
            self.judged_without_uncertainty |= any(bare)
        for verdict in NOT_PASSED:
            self.problems += map(
                stretch.row, islice(stretch.places_of([verdict]), MAX_PER_QUANTITY)
            )
        self.problems.sort(key=lambda row: -SEVERITY[row.verdict])
        del self.problems[MAX_PER_QUANTITY:]

    def _spread(self, end: float, stretch: Stretch) -> float:
        if end in self.spreads:
            return self.spreads[end]
        return number(stretch.cells["uncertainty"][stretch.values.index(end)], 0.0)

    @property
    def verdict(self) -> Verdict:
        """The worst of its rows."""
        return Verdict.worst(self.verdicts)

    @property
    def values(self) -> str:
        """The one value, or the least to the most, in words."""
        if self.verdicts.total() == 1 or self.least > self.most:
            return self.first.shown + ("" if self.same_text else " and others")
        ends = sorted(_to_second_digit(end, spread) for end, spread in self.spreads.items())
        return " to ".join(dict.fromkeys(engineering(end, self.first.unit) for end in ends))

    @property
    def limits(self) -> str:
        """The limits in words, if all its rows have the same."""
        return self.first.limits if self.same_limits else "vary"

    @property
    def findings(self) -> list[tuple[str, str]]:
        """Its worst rows as a verdict and a line each, and a count of the others."""
        lines = [(str(row.verdict), f"{row.plan}: {row.message}") for row in self.problems]
        if more := sum(self.verdicts[verdict] for verdict in NOT_PASSED) - len(self.problems):
            lines.append(("", f"{self.first.plan}: and {more} more of {self.first.name}"))
        return lines


def _to_second_digit(value: float, uncertainty: float) -> float:
    """No finer than the uncertainty's second digit, as a single value is shown."""
    if not 0 < uncertainty < math.inf:
        return value
    return round(value, 1 - math.floor(math.log10(uncertainty))) + 0.0


def _as_tables(roles: list[str]) -> str:
    """The roles as the bench file spells them. Each may be followed by why it cannot be had."""
    return " ".join("[{}]{}{}".format(*role.partition(" ")) for role in roles)


class Digest:
    """A run's tallies, findings and notices.

    `readers` are given each block of rows too, which spares them a reading of their own.
    """

    def __init__(self, run: StoredRun, *readers: Callable[[Block], object]) -> None:
        self.run, self.record = run, run.record
        self.tests = run.tests()
        self.tallies: dict[tuple[str, str], Tally] = {}
        read_blocks(run, self._add, *readers)

    def _add(self, block: Block) -> None:
        for key, stretch in block.items():
            self.tallies.setdefault(key, Tally(stretch.first)).add(stretch)

    @property
    def findings(self) -> list[tuple[str, str]]:
        """Everything that did not pass, as a verdict and one line."""
        of_run = [("ERROR", text) for text in self.record.left_on + self.record.errors]
        of_run += [(str(self.record.verdict), text) for text in self.record.limit_errors]
        of_rows = [line for tally in self.tallies.values() for line in tally.findings]
        return of_run + self._test_findings() + of_rows

    def _test_findings(self) -> list[tuple[str, str]]:
        """One reason is told once, however many tests ended for it."""
        alike: dict[tuple[str, str, str], list[Outcome]] = {}
        for test in self.own_failures:
            alike.setdefault((test.plan, test.outcome, test.reason), []).append(test)
        return [(tests[0].outcome, self._test_line(tests)) for tests in alike.values()]

    @property
    def own_failures(self) -> list[Outcome]:
        """The tests that did not pass for a reason that their values do not give."""
        return [test for test in self.tests if test.failed_for_its_own_reason]

    def verdict_of(self, plan: str) -> Verdict:
        """The worst of a plan's values and tests."""
        tests = (Verdict(test.outcome) for test in self.own_failures if test.plan == plan)
        return Verdict.worst(
            [*tests, *(t.verdict for key, t in self.tallies.items() if key[0] == plan)]
        )

    def _test_line(self, tests: list[Outcome]) -> str:
        test = tests[0]
        label = self.label(test.plan, test.test, test.conditions)
        more = f" and {len(tests) - 1} more" if len(tests) > 1 else ""
        return f"{test.plan}: {label}{more}: {test.reason}"

    def label(self, plan: str, test: str, conditions: str) -> str:
        """A test's name with its conditions, such as `test_dark at vcc=2 V`."""
        return labelled(test, decode(conditions), self.record.condition_units.get(plan, {}))

    @property
    def notices(self) -> list[str]:
        """What qualifies the verdict without changing it."""
        # A diagnosis is wanted before an aside from a plan that passed.
        urgent = sorted(self.record.remarks, key=lambda r: self.verdict_of(r.plan) is Verdict.PASS)
        remarks = [f"{remark.plan}: {remark.text}" for remark in urgent]
        skips = self._missing_roles() + ([] if self.record.unchecked else self._other_skips())
        of_bench = self.record.overdue + self.record.off_since
        return remarks + self._earlier_tries() + skips + of_bench

    def _earlier_tries(self) -> list[str]:
        if not self.record.retried:
            return []
        columns = ("test_number", "plan", "test", "conditions", "outcome")
        outcomes: dict[tuple[str, ...], list[str]] = {}
        for *test, outcome in self.run.cells(TESTS, columns, every_try=True):
            outcomes.setdefault(tuple(map(original, test)), []).append(outcome)
        return [
            f"{plan}: {self.label(plan, test, where)} took {len(ends)} tries: {', '.join(ends)}"
            for (_, plan, test, where), ends in outcomes.items()
            if len(ends) > 1
        ]

    def _missing_roles(self) -> list[str]:
        skipped = self.record.skipped
        if len(skipped) > MAX_SKIPPED_BY_NAME:
            roles = _as_tables(sorted(set().union(*skipped.values())))
            return [f"Skipped {len(skipped)} plans (see run.json), for want of {roles}"]
        wants = ", ".join(f"{plan} needs {_as_tables(roles)}" for plan, roles in skipped.items())
        return [f"Skipped: {wants}"] if wants else []

    def _other_skips(self) -> list[str]:
        skips = Counter(
            (test.plan, test.reason)
            for test in self.tests
            if test.outcome == "SKIPPED" and test.plan not in self.record.skipped
        )
        return [f"{plan}: {count} skipped: {reason}" for (plan, reason), count in skips.items()]

    @property
    def caveat(self) -> str:
        """Why the verdict is not that of the whole unit, or nothing."""
        if self.record.aborted:
            return "the run was stopped before its end"
        if not self.record.finished:
            return "the run was killed, or is still going"
        if self.record.log_only:
            return "a log only, and no pass of the unit"
        if self.record.complete:
            return ""
        if not (unchecked := self.record.unchecked):  # version 1 kept no list
            return "only some tests were selected"
        subjects = list(dict.fromkeys(text.partition(": ")[0] for text in unchecked))
        named = ", ".join(subjects[:MAX_UNCHECKED_IN_CAVEAT])
        if (more := len(subjects) - MAX_UNCHECKED_IN_CAVEAT) > 0:
            named += f" and {more} more"
        warning = ", so no pass of the unit" if self.record.verdict is Verdict.PASS else ""
        return f"NOT COMPLETE{warning}; unchecked: {named}"

    @property
    def retries(self) -> str:
        """The retries in words, such as `after 2 retries`, or nothing."""
        count = sum(tries - 1 for tries in self.record.retried.values())
        return f"after {count} {'retry' if count == 1 else 'retries'}" if count else ""
