"""The verdicts of a run's tests. Of a test that is tried again, only the last try counts."""

from dataclasses import dataclass, field
from typing import Literal

from reports.verdicts import NOT_PASSED, Verdict

RECORDED_NOTHING = "the test recorded nothing"

Ending = Verdict | Literal["SKIPPED"]


@dataclass
class Try:
    """One go at one test. A script is the first try of test 0."""

    plan: str
    test_number: int = 0
    number: int = 1
    rows: set[Verdict] = field(default_factory=set)
    codes: list[str] = field(default_factory=list)
    outcome: Ending | None = None
    gaps: dict[str, None] = field(default_factory=dict)
    """What it left unchecked. That is not told of a test that did not pass."""

    def end(self, outcome: Ending, reason: str, *, must_record: bool) -> tuple[Ending, str]:
        """The outcome and its reason, made worse if the rows are worse or there are none."""
        of_rows = Verdict.worst(self.rows)
        if outcome == "SKIPPED":
            ending = (of_rows, "") if of_rows in NOT_PASSED else (outcome, reason)
        elif outcome in NOT_PASSED:
            unexplained = "" if outcome in self.rows else "no reason was given"
            ending = Verdict.worst([Verdict(outcome), of_rows]), reason or unexplained
        elif must_record and not self.rows:
            ending = Verdict.ERROR, RECORDED_NOTHING
        else:
            ending = Verdict.worst([Verdict.PASS, of_rows]), ""
        self.outcome = ending[0]
        return ending


class Tries:
    """It keeps kinds of verdict and not tests, so it does not grow with the run."""

    def __init__(self, plan: str) -> None:
        self.present = Try(plan)
        self.rows: set[Verdict] = set()
        self.tests: set[Verdict] = set()
        self.superseded: set[Verdict] = set()
        """How the first tries ended, of the tests that were tried again."""
        self.cut_short: set[str] = set()
        """Plans with a test that may have stopped before it recorded all its values."""
        self.gaps: dict[str, None] = {}

    def begin(self, plan: str, *, again: bool) -> Try:
        """Starts the next test's first try or, `again`, the present test's next."""
        last = self.present
        if not again:
            self.settle()
        elif last.number == 1 and isinstance(last.outcome, Verdict):
            self.superseded.add(last.outcome)
        self.present = Try(plan, last.test_number + (not again), last.number + 1 if again else 1)
        return self.present

    def settle(self) -> None:
        """Counts the present try as its test's last."""
        last = self.present
        self.rows |= last.rows
        if last.outcome not in NOT_PASSED:
            self.gaps |= dict.fromkeys(f"{last.plan}: {gap}" for gap in last.gaps)
        if isinstance(last.outcome, Verdict):
            self.tests.add(last.outcome)
        if last.outcome in ("SKIPPED", Verdict.FAIL, Verdict.ERROR):
            self.cut_short.add(last.plan)
