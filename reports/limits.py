"""The limits, sweeps and settings of every plan, merged from their files."""

from collections.abc import Iterable, Mapping
from enum import Enum
from pathlib import Path
from typing import Any, Self

from drivers.errors import RigError, suggest
from reports import limits_file
from reports.conditions import Conditions, encode, is_at, numeric, plain
from reports.errors import ReportError
from reports.limits_file import Parameter, Plain, PlanLimits, Rule
from reports.limits_matching import (
    UNLIMITED,
    Kind,
    Limit,
    combine,
    fill_in,
    is_held_to,
    matches,
    named_conditions,
)
from reports.limits_merging import merge_parameter, merge_rules, refuse_new_parameters
from reports.limits_numbers import is_word, quantity


class Limits:
    def __init__(self) -> None:
        self._plans: dict[str, PlanLimits] = {}

    @classmethod
    def load(cls, *files: Path, plans: Iterable[str] = (), override: Path | None = None) -> Self:
        """The default files merged, then the override, which may also name any of `plans`."""
        limits = cls()
        for file in files:
            limits.merge(limits_file.read(Path(file)))
        if override is not None:
            limits.override(Path(override), plans)
        return limits

    @classmethod
    def restore(cls, document: Mapping[str, Any], source: str, run_version: int = 1) -> Self:
        """The reverse of `describe`. A run of version 1 keeps its limits as they were read then."""
        limits = cls()
        limits.merge(limits_file.parse(document, source, stored=run_version == 1))
        return limits

    def describe(self) -> dict[str, Any]:
        """The limits as used, in the layout of a limits file."""
        plans = {name: limits_file.spell(plan) for name, plan in self._plans.items()}
        return {"version": limits_file.VERSION} | plans

    def override(self, file: Path, plans: Iterable[str] = ()) -> None:
        """Lays a file over these limits. It may name a plan that has some, or any of `plans`."""
        changes = limits_file.read(file)
        known = {*self._plans, *plans}
        for name in changes:
            if name not in known:
                raise ReportError(f"{file}: {name}: no such plan; {suggest(name, known)}")
        self.overlay(changes)

    def overlay(self, changes: Mapping[str, PlanLimits]) -> None:
        """`merge`, but a plan that has limits gets no new sweep or setting."""
        for name in changes.keys() & self._plans.keys():
            refuse_new_parameters(self._plans[name], changes[name])
        self.merge(changes)

    def merge(self, changes: Mapping[str, PlanLimits]) -> None:
        """Lays these plans' limits over the present ones, key by key."""
        for name, change in changes.items():
            plan = self._plans.setdefault(name, PlanLimits())
            for key, parameter in change.parameters.items():
                merge_parameter(plan, key, parameter)
            for key, rules in change.rules.items():
                merge_rules(plan, key, rules)

    def plans(self) -> set[str]:
        """The names of the plans that have a table."""
        return set(self._plans)

    def has_limits(self, plan: str) -> bool:
        """Whether any of the plan's quantities has a table, if only to say that it has no limit."""
        return any(self._plans.get(plan, PlanLimits()).rules.values())

    def overridden_in_part(self, plan: str) -> list[str]:
        """A message for each limit that is looser than a later file may have meant."""
        limits = self._plans.get(plan, PlanLimits())
        missed = sorted(limits.missed_points.items(), key=lambda item: item[1])
        return [text for (name, point, _), text in missed if point in limits.rules[name]]

    def sweep(self, plan: str, name: str) -> list[Plain]:
        """A sweep's points, in SI units. Raises ReportError if the plan has no such list."""
        parameter = self._parameter(plan, name, "[1, 2, 3]")
        if not isinstance(parameter.value, list):
            raise ReportError(f"{parameter.origin}: a sweep is a list; put its points in [ ]")
        return list(parameter.value)

    def sweeps(self, plan: str) -> dict[str, list[Plain]]:
        """The points of each of the plan's sweeps."""
        parameters = self._plans.get(plan, PlanLimits()).parameters
        return {key: p.value for key, p in parameters.items() if isinstance(p.value, list)}

    def setting(self, plan: str, name: str) -> Plain:
        """A setting, in SI units. Raises ReportError if the plan has no such value."""
        parameter = self._parameter(plan, name, "1")
        if isinstance(parameter.value, list):
            raise ReportError(f"{parameter.origin}: give one value, not a list")
        return parameter.value

    def _parameter(self, plan: str, name: str, example: str) -> Parameter:
        parameters = self._plans.get(plan, PlanLimits()).parameters
        if name not in parameters:
            raise ReportError(
                f"the limits give no {plan}.{name} ({suggest(name, parameters)}); "
                f"add a line such as `{name} = {example}` under [{plan}]"
            )
        if parameters[name].misspelt:
            raise ReportError(parameters[name].misspelt)
        return parameters[name]

    def condition_units(self) -> dict[str, dict[str, str]]:
        """For each plan, the units of its sweeps and settings."""
        return {
            name: {key: each.unit for key, each in plan.parameters.items() if each.unit}
            for name, plan in self._plans.items()
        }

    def condition_names(self) -> set[str]:
        """The names of all sweeps and settings, and of the conditions at which a limit is set."""
        plans = self._plans.values()
        wheres = (where for plan in plans for rules in plan.rules.values() for where in rules)
        return {key for where in wheres for key, _ in where}.union(*(p.parameters for p in plans))

    def plain_conditions(self, plan: str, given: Conditions) -> dict[str, object]:
        """The conditions that a plan gives, of whatever types, as numbers and text."""
        return {
            key: value if type(value) in (float, int) else self._plain(plan, key, value)
            for key, value in given.items()
        }

    def _plain(self, plan: str, key: str, value: object) -> object:
        limits = self._plans.get(plan) or PlanLimits()
        if isinstance(value, Enum):
            rules = (where for tables in limits.rules.values() for where in tables)
            return _as_named(value, [at for where in rules for name, at in where if name == key])
        sweep = limits.parameters.get(key)
        return numeric(value) if sweep and sweep.unit and isinstance(value, str) else plain(value)

    def find(
        self, plan: str, name: str, conditions: Conditions, unit: str = "", kind: Kind = "a number"
    ) -> Limit:
        """The limit for one value. Each end comes from the most specific table that sets it.

        `unit` is the value's: "" for a bare number, and RATIO for a reading that has none.
        """
        if plan not in self._plans or not (rules := self._plans[plan].rules.get(name)):
            return UNLIMITED
        matching = tuple([r for r in rules.values() if not r.where or matches(r.where, conditions)])
        limit, names = combine(matching, unit, kind)
        return fill_in(limit, names, conditions) if names else limit

    def unmeasured(
        self, plan: str, recorded: Iterable[tuple[str, Conditions]], *, names_only: bool = False
    ) -> list[str]:
        """The messages of `unapplied`."""
        return [message for _, message in self.unapplied(plan, recorded, names_only=names_only)]

    def unapplied(
        self, plan: str, recorded: Iterable[tuple[str, Conditions]], *, names_only: bool = False
    ) -> list[tuple[str, str]]:
        """The quantity, and a message, for each limit of the plan that no value was held to.

        `names_only` is for recordings, which have no commanded conditions.
        """
        waiting = {
            name: [rule for rule in rules.values() if not rule.only_lifts]
            for name, rules in self._plans.get(plan, PlanLimits()).rules.items()
        }
        seen: dict[str, set[str]] = {}
        for name, conditions in recorded:
            if len(points := seen.setdefault(name, set())) < 100:
                points.add(encode(conditions))
            if rules := waiting.get(name):
                waiting[name] = (
                    [] if names_only else [r for r in rules if not is_held_to(r, conditions)]
                )
            if not any(waiting.values()):  # the rest of a long run can change nothing
                break
        return [(name, _never_met(r, name, seen)) for name, rules in waiting.items() for r in rules]


def _as_named(member: Enum, points: list[float | str]) -> object:
    """A member by its name or its value: as the limits have it, or else its fellows."""
    for named in (member, *type(member)):
        for way, spelling in enumerate(_spellings(named)):
            if any(is_at(spelling, point) for point in points):
                return _spellings(member)[way]
    return plain(member)


def _spellings(member: Enum) -> tuple[object, ...]:
    return plain(member), plain(member.name), plain(member.value)


def _never_met(rule: Rule, name: str, seen: Mapping[str, set[str]]) -> str:
    if name not in seen:
        return f"{rule.origin}: the plan never measured this; {suggest(name, seen)}"
    wanted = ";".join(filter(None, [limits_file.spell_where(rule.where), *named_conditions(rule)]))
    slips = (
        quantity(at).misspelt for _, at in rule.where if isinstance(at, str) and not is_word(at)
    )
    try:
        hint = next(filter(None, slips), "")
    except RigError as error:
        hint = str(error)
    hint = hint or suggest(wanted, seen[name] - {""})
    return f"{rule.origin}: never measured with {wanted}; {hint}"
