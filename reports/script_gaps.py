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
    sweeps = limits.sweeps(plan)
    unmet: dict[str, list[Plain]] = {}  # a sweep that the script never names is not its own
    for _, at in run.points(plan, limits):
        for name in sweeps.keys() & at.keys():
            left = unmet.get(name, sweeps[name])
            unmet[name] = [p for p in left if not (at[name] == p or is_at(at[name], p))]
    for name in sweeps:
        for point in unmet.get(name, ()):
            where = phrase({name: point}, run.record.condition_units.get(plan, {}))
            yield f"{plan}: nothing was recorded at {where}"
    yield from (f"{plan}: {message}" for plan, message in misspelt_names(run))
