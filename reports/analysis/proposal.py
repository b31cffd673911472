"""Limits that were learned from boards, and the limits file that states them."""

import math
import textwrap
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import tomli_w

from drivers import units
from reports import limits_file
from reports.conditions import comparable, decode
from reports.csv_files import one_line
from reports.digest import SOURCES
from reports.terminal import counted

_FILE_KEYS = "If this replaces a file that has `device`, `optional` or `scripts`, copy those lines."


@dataclass(frozen=True)
class Learned:
    """The limit for one quantity at one point. `least` and `most` are the boards' extremes."""

    plan: str
    name: str
    conditions: str
    unit: str
    boards: int
    least: float = math.nan
    most: float = math.nan
    low: float = -math.inf
    high: float = math.inf
    simple: bool = False
    remarks: list[str] = field(default_factory=list)
    text: str | None = None
    boards_needed: int | None = None
    """How many boards it takes, if there were too few and the old limit was kept."""
    in_per_cent: bool = False
    """Whether its ends are to be written with a % sign, as the old ones were."""


@dataclass(frozen=True)
class Proposal:
    """All that was learned, and what a person should know before using it."""

    boards: int
    coverage: float
    confidence: float
    source: str
    parameters: dict[str, dict[str, Any]]
    """The sweeps and settings with which the boards were measured."""
    limits: list[Learned]
    notes: list[str]
    loosened: list[str]
    """A line for each end that lets through what the old limits did not."""
    kept: dict[str, limits_file.PlanLimits]
    """Each plan's old tables, less those that a learned one replaces."""

    def toml(self) -> str:
        """A limits file, with the reason for each limit in a comment."""
        claim = (
            f"Learned from {counted(self.boards, 'board')}. With {self.confidence * 100:g} % "
            f"confidence, {self.coverage * 100:g} % of boards like them lie inside all the learned "
            "limits at once, if their spread is normal (log-normal for positive quantities)."
        )
        head = [claim, *filter(None, [SOURCES.get(self.source)]), *self.notes, _FILE_KEYS]
        parts = [_comment(head) + f"version = {limits_file.VERSION}\n"]
        taught = (limit.plan for limit in self.limits)
        for plan in dict.fromkeys([*taught, *self.kept]):
            parts += [tomli_w.dumps({plan: self.parameters[plan]})] if self.parameters[plan] else []
            kept = self.kept[plan]
            if tables := limits_file.spell(kept):
                parts.append(
                    _comment(["Kept from the old limits."]) + tomli_w.dumps({plan: tables})
                )
            parts += [_table(limit, kept) for limit in self.limits if limit.plan == plan]
        return "\n".join(parts)


def where_of(conditions: str) -> limits_file.Where:
    """A cell of the column `conditions`, as a limits file's table names it."""
    return tuple(sorted((key, comparable(value)) for key, value in decode(conditions).items()))


def _table(limit: Learned, kept: limits_file.PlanLimits) -> str:
    table: dict[str, Any]
    if limit.text is not None:
        table, seen = {"text": limit.text}, "the same"
    else:
        ends = {"low": limit.low, "high": limit.high}
        ends = {"equal": limit.low} if limit.low == limit.high else ends
        table = {key: _written(end, limit) for key, end in ends.items()}
        others = kept.rules.get(limit.name, {}).values()
        if limit.simple or any("acceptance" in rule.terms for rule in others):
            table["acceptance"] = "simple" if limit.simple else "guarded"
        extremes = (units.engineering(end, limit.unit, 5) for end in (limit.least, limit.most))
        seen = " to ".join(dict.fromkeys(extremes))
    if limit.conditions:
        table = {limits_file.spell_where(where_of(limit.conditions)): table}
    reason = " ".join([f"{limit.boards} boards read {seen}.", *limit.remarks])
    return _comment([reason]) + tomli_w.dumps({limit.plan: {limit.name: table}})


def _written(end: float, limit: Learned) -> str | float:
    if math.isinf(end):
        return limits_file.NO_LIMIT
    if limit.in_per_cent:
        return f"{end if limit.unit else 100 * end:.15g} %"
    return units.spell(end, limit.unit) if limit.unit else int(end) if end % 1 == 0 else end


def _comment(texts: Iterable[str]) -> str:
    return "".join(f"# {line}\n" for text in texts for line in textwrap.wrap(one_line(text), 98))
