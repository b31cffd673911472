"""Points of a sweep at which nothing was recorded, or less than at its other points."""

from collections import defaultdict
from collections.abc import Collection, Iterator

from reports.conditions import is_at, phrase
from reports.csv_files import original
from reports.limits import Limits
from reports.limits_file import Plain
from reports.limits_matching import UNLIMITED
from reports.stored_run import MEASUREMENTS, TESTS, StoredRun, verdict_of
from reports.verdicts import Verdict

Test = tuple[str, str]
"""A plan, and a test's name without its parameters."""


def unmet_points(run: StoredRun, limits: Limits, plan: str) -> dict[str, list[Plain]]:
    """For each sweep that any of the plan's values names, the points at which none was recorded."""
    sweeps = limits.sweeps(plan)
    unmet: dict[str, list[Plain]] = {}
    for _, at in run.points(plan, limits):
        for name in sweeps.keys() & at.keys():
            left = unmet.get(name, sweeps[name])
            unmet[name] = [p for p in left if not (at[name] == p or is_at(at[name], p))]
    return {name: unmet[name] for name in sweeps if name in unmet}


def missed_points(run: StoredRun, limits: Limits, may_quit: Collection[Test]) -> Iterator[str]:
    """A message for each such value whose limit holds at that point too.

    A test may mean to record a value at some points only. So the gap counts if nothing at all was
    judged there, or if the test is one of `may_quit`, which have a way to end early.
    """
    judged: dict[str, set[str]] = defaultdict(set)
    examples: dict[Test, dict[str, str]] = defaultdict(dict)
    columns = ("test_number", "plan", "test", "name", "conditions", "verdict")
    for number, plan, test, name, where, verdict in run.cells(MEASUREMENTS, columns):
        if name not in judged[number] and verdict_of(verdict) is not Verdict.INFO:
            judged[number].add(name)
            examples[_test(plan, test)].setdefault(name, original(where))
    endings = run.cells(TESTS, ("test_number", "plan", "test", "conditions", "outcome"))
    for number, plan, test, where, outcome in endings:
        plan, function = key = _test(plan, test)
        if outcome != Verdict.PASS or (judged[number] and key not in may_quit):
            continue
        point = run.conditions(plan, original(where))
        for name in sorted(examples[key].keys() - judged[number]):
            at = {**run.conditions(plan, examples[key][name]), **point}
            limit = limits.find(plan, original(name), at)
            if limit._replace(unit=None, simple=False, max_plain=UNLIMITED.max_plain) != UNLIMITED:
                shown = phrase(point, run.record.condition_units.get(plan, {})) or original(test)
                yield (
                    f"{plan}: {function} did not record {original(name)} at {shown}; "
                    "record it there, or give its limit only at the points where it holds"
                )


def _test(plan: str, test: str) -> Test:
    return original(plan), original(test).partition("[")[0]
