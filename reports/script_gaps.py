"""What a script's run leaves unchecked of the unit that its limits describe."""

from collections.abc import Iterator
from pathlib import Path

from reports.conditions import phrase
from reports.limits import Limits
from reports.missed_points import unmet_points
from reports.project import plans_below
from reports.stored_run import StoredRun
from reports.unapplied import misspelt_names


def script_gaps(run: StoredRun, limits: Limits, plan: str, file: Path | None) -> Iterator[str]:
    """`plan` is the script's table, and `file` the one that its limits were read from."""
    others = limits.plans() - {plan}
    for other in sorted(others & plans_below(file.parent) if file and others else ()):
        yield f"{other}: a script does not run this plan"
    # A sweep that the script never names is not its own.
    for name, points in unmet_points(run, limits, plan).items():
        for point in points:
            where = phrase({name: point}, run.record.condition_units.get(plan, {}))
            yield f"{plan}: nothing was recorded at {where}"
    yield from (f"{plan}: {message}" for plan, message in misspelt_names(run))
