"""The limits, sweeps and settings of every plan, merged from their files."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple, Self

from reports import limits_file
from reports.conditions import Conditions, comparable, encode
from reports.errors import ReportError, nearest
from reports.limits_file import Parameter, Plain, PlanLimits, Rule, Where
from reports.units import engineering
from reports.verdicts import Verdict, decide


class Limit(NamedTuple):
    """What applies to one value. An absent end is infinite."""

    low: float = -math.inf
    high: float = math.inf
    simple: bool = False
    unit: str | None = None
    mistake: str = ""
    """Why the limits cannot judge this value, if so."""

    def judge(self, value: float, uncertainty: float | None) -> Verdict:
        if self.mistake:
            return Verdict.ERROR
        return decide(value, uncertainty or 0, self.low, self.high, simple=self.simple)


UNLIMITED = Limit()


class Limits:
    def __init__(self) -> None:
        self._plans: dict[str, PlanLimits] = {}

    @classmethod
    def load(cls, *files: Path, plans: Iterable[str] = (), override: Path | None = None) -> Self:
        """The default files merged, then the override, which may also name any of `plans`."""
        limits = cls()
        for file in files:
            limits._merge(limits_file.read(Path(file)))
        if override is not None:
            limits.override(Path(override), plans)
        return limits

    @classmethod
    def restore(cls, document: Mapping[str, Any], source: str) -> Self:
        """The reverse of `describe`."""
        limits = cls()
        limits._merge(limits_file.parse(document, source))
        return limits

    def describe(self) -> dict[str, Any]:
        """The limits as used, in the layout of a limits file."""
        plans = {name: limits_file.spell(plan) for name, plan in self._plans.items()}
        return {"version": limits_file.VERSION} | plans

    def override(self, file: Path, plans: Iterable[str] = ()) -> None:
        changes = limits_file.read(file)
        known = {*self._plans, *plans}
        for name, change in changes.items():
            if name not in known:
                raise ReportError(f"{file}: {name}: no such plan; {nearest(name, known)}")
            if name in self._plans:
                _refuse_new_parameters(self._plans[name], change)
        self._merge(changes)

    def _merge(self, changes: Mapping[str, PlanLimits]) -> None:
        for name, change in changes.items():
            plan = self._plans.setdefault(name, PlanLimits())
            for key, parameter in change.parameters.items():
                _merge_parameter(plan, key, parameter)
            for key, rules in change.rules.items():
                _merge_rules(plan, key, rules)

    def sweep(self, plan: str, name: str) -> list[Plain]:
        parameter = self._parameter(plan, name, "[1, 2, 3]")
        if not isinstance(parameter.value, list):
            raise ReportError(f"{parameter.origin}: a sweep is a list; put its points in [ ]")
        return list(parameter.value)

    def setting(self, plan: str, name: str) -> Plain:
        parameter = self._parameter(plan, name, "1")
        if isinstance(parameter.value, list):
            raise ReportError(f"{parameter.origin}: give one value, not a list")
        return parameter.value

    def _parameter(self, plan: str, name: str, example: str) -> Parameter:
        parameters = self._plans.get(plan, PlanLimits()).parameters
        if name not in parameters:
            raise ReportError(
                f"the limits give no {plan}.{name} ({nearest(name, parameters)}); "
                f"add a line such as `{name} = {example}` under [{plan}]"
            )
        return parameters[name]

    def condition_units(self) -> dict[str, dict[str, str]]:
        """For each plan, the units of its sweeps and settings."""
        return {
            name: {key: each.unit for key, each in plan.parameters.items() if each.unit}
            for name, plan in self._plans.items()
        }

    def find(self, plan: str, name: str, conditions: Conditions, unit: str = "") -> Limit:
        """The limit for one value. Each end comes from the most specific table that sets it."""
        if plan not in self._plans or not (rules := self._plans[plan].rules.get(name)):
            return UNLIMITED
        matching = tuple([rule for rule in rules.values() if _matches(rule.where, conditions)])
        limit, names = _combine(matching, unit)
        return _fill_in(limit, names, conditions) if names else limit

    def unmeasured(
        self, plan: str, recorded: Iterable[tuple[str, Conditions]], *, names_only: bool = False
    ) -> list[str]:
        """A message for each limit of the plan that none of these values was held to.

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
                waiting[name] = [] if names_only else [r for r in rules if not _held(r, conditions)]
        return [_never_met(rule, name, seen) for name, rules in waiting.items() for rule in rules]


def _refuse_new_parameters(plan: PlanLimits, change: PlanLimits) -> None:
    for key, parameter in change.parameters.items():
        if key not in plan.parameters and key not in plan.rules:
            known = [*plan.parameters, *plan.rules]
            raise ReportError(f"{parameter.origin}: unknown key; {nearest(key, known)}")


def _merge_parameter(plan: PlanLimits, key: str, new: Parameter) -> None:
    if key in plan.rules:
        raise ReportError(f"{new.origin}: a limit is a table; write {key} = {{ high = ... }}")
    old = plan.parameters.get(key, new)
    if _kind(new.value) != _kind(old.value):
        raise ReportError(f"{new.origin}: expected {_kind(old.value)}, such as {old.value}")
    plan.parameters[key] = replace(new, unit=_same_unit(old.unit, new.unit, new.origin))
    if isinstance(old.value, list) and isinstance(new.value, list):
        removed = set(map(comparable, old.value)) - set(map(comparable, new.value))
        _drop_rules_at(plan, {(key, point) for point in removed})


def _kind(value: Plain | list[Plain]) -> str:
    if isinstance(value, list):
        return "a list of " + ("words" if any(isinstance(v, str) for v in value) else "numbers")
    return "a word" if isinstance(value, str) else "one number"


def _drop_rules_at(plan: PlanLimits, points: set[tuple[str, float | str]]) -> None:
    """A point that leaves the sweep takes its limits with it."""
    for name, rules in plan.rules.items():
        plan.rules[name] = {where: rules[where] for where in rules if points.isdisjoint(where)}


def _merge_rules(plan: PlanLimits, name: str, changes: Mapping[Where, Rule]) -> None:
    rules = plan.rules.setdefault(name, {})
    unit = next((rule.unit for rule in rules.values()), None)
    for where, new in changes.items():
        if name in plan.parameters:
            raise ReportError(f"{new.origin}: this is a sweep or a setting, and takes no limits")
        unit = _same_unit(unit, new.unit, new.origin)
        rules[where] = replace(new, terms=rules.get(where, new).terms | new.terms)
        if _named(rules[where]) and rules[where].terms["low"] != rules[where].terms["high"]:
            raise ReportError(f"{new.origin}: this replaces an `equal`; give both low and high")
    rules.update({where: replace(rule, unit=unit) for where, rule in rules.items()})
    for where, rule in rules.items():
        general = (rules[()],) if where and () in rules else ()
        if mistake := _combine((*general, rule), "")[0].mistake:
            raise ReportError(mistake)


def _same_unit(old: str | None, new: str | None, origin: str) -> str | None:
    if old is not None and new is not None and old != new:
        raise ReportError(f"{origin}: the unit should be {old or '%'}, not {new or '%'}")
    return new if old is None else old


def _matches(where: Where, conditions: Conditions) -> bool:
    for key, wanted in where:
        value = conditions.get(key)
        if value != wanted and (value is None or comparable(value) != wanted):
            return False
    return True


@lru_cache(maxsize=1024)
def _combine(rules: tuple[Rule, ...], unit: str) -> tuple[Limit, dict[str, str]]:
    """One limit from the matching rules, and the ends that are names of conditions."""
    if not rules:
        return UNLIMITED, {}
    ranked = sorted(rules, key=lambda rule: len(rule.where))
    terms = {key: term for rule in ranked for key, term in rule.terms.items()}
    ends = {key: term for key, term in terms.items() if key != "acceptance"}
    numbers = {end: term for end, term in ends.items() if not isinstance(term, str)}
    low, high = numbers.get("low", -math.inf), numbers.get("high", math.inf)
    limit = Limit(low, high, terms.get("acceptance") == "simple", ranked[-1].unit)
    mistake = _tie(ranked) or _misfit(limit, unit, ranked[-1].origin)
    names = {end: term for end, term in ends.items() if isinstance(term, str)}
    return limit._replace(mistake=mistake), names


def _tie(ranked: list[Rule]) -> str:
    for key in ("low", "high", "acceptance"):
        setters = [rule for rule in ranked if key in rule.terms]
        if len(setters) > 1 and len(setters[-1].where) == len(setters[-2].where):
            tied = f"{setters[-2].origin} and {setters[-1].origin}"
            return f"{tied} both set {key}; add a table that names the conditions of both"
    return ""


def _misfit(limit: Limit, unit: str, origin: str) -> str:
    if limit.low > limit.high:
        low, high = (engineering(end, limit.unit or "") for end in (limit.low, limit.high))
        return f"{origin}: low ({low}) is above high ({high}); change one of them"
    if unit and limit.unit is not None and limit.unit != unit:
        return f"{origin}: the unit should be {unit}, not {limit.unit or '%'}"
    return ""


def _fill_in(limit: Limit, names: Mapping[str, str], conditions: Conditions) -> Limit:
    ends: dict[str, Any] = {}
    for end, name in names.items():
        if name not in conditions:
            return UNLIMITED
        ends[end] = comparable(conditions[name])
        if isinstance(ends[end], str):
            return limit._replace(mistake=f"equal = {name!r} needs a number, not {ends[end]!r}")
    return limit._replace(**ends)


def _held(rule: Rule, conditions: Conditions) -> bool:
    return _matches(rule.where, conditions) and all(name in conditions for name in _named(rule))


def _named(rule: Rule) -> set[str]:
    return {term for end in ("low", "high") if isinstance(term := rule.terms.get(end), str)}


def _never_met(rule: Rule, name: str, seen: Mapping[str, set[str]]) -> str:
    if name not in seen:
        return f"{rule.origin}: the plan never measured this; {nearest(name, seen)}"
    wanted = ";".join(filter(None, [limits_file.spell_where(rule.where), *_named(rule)]))
    return f"{rule.origin}: never measured with {wanted}; {nearest(wanted, seen[name] - {''})}"
