"""What a script's run leaves unchecked of the unit that its limits describe."""

from collections.abc import Iterator
from pathlib import Path

from reports.conditions import is_at, phrase
from reports.limits import Limits
from reports.limits_file import Plain
from reports.project import plans_below
from reports.stored_run import StoredRun
from reports.unapplied import misspelt_names


def script_gaps(run: StoredRun, limits: Limits, plan: str, file: Path | None) -> Iterator[str]:
    """`plan` is the script's table, and `file` the one that its limits were read from."""
    others = limits.plans() - {plan}
    for other in sorted(others & plans_below(file.parent) if file and others else ()):
        yield f"{other}: a script does not run this plan"
    for name, points in limits.sweeps(plan).items():
        values = (at[name] for _, at in run.points(plan, limits) if name in at)
        for point in _not_met(points, values):
            where = phrase({name: point}, run.record.condition_units.get(plan, {}))
            yield f"{plan}: nothing was recorded at {where}"
    yield from (f"{plan}: {message}" for plan, message in misspelt_names(run))


def _not_met(points: list[Plain], values: Iterator[object]) -> list[Plain]:
    """The points that no value is at. There are none if the script never names this sweep."""
    left = None
    for value in values:
        left = [point for point in left or points if not (value == point or is_at(value, point))]
        if not left:  # the rest of a long run can change nothing
            break
    return left or []
