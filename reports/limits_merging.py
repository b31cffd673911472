"""Lays one limits file over another, key by key, and refuses what does not fit."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import replace

from drivers.errors import suggest
from drivers.units import looks_numeric, misspelling, scale_for
from reports.conditions import comparable
from reports.errors import ReportError
from reports.limits_file import (
    ENDS,
    GIVEN_TWICE,
    TEXT_KEYS,
    Parameter,
    Plain,
    PlanLimits,
    Rule,
    Where,
    at,
    refuse_bare_per_cent,
    spell_where,
)
from reports.limits_matching import combine, named_conditions
from reports.limits_numbers import quantity, same_unit


def refuse_new_parameters(plan: PlanLimits, change: PlanLimits) -> None:
    """A sweep or a setting that the plan does not have is a typo."""
    for key, parameter in change.parameters.items():
        if key not in plan.parameters and key not in plan.rules:
            known = [*plan.parameters, *plan.rules]
            raise ReportError(f"{parameter.origin}: unknown key; {suggest(key, known)}")


def merge_parameter(plan: PlanLimits, key: str, new: Parameter) -> None:
    """Replaces a sweep or a setting by one of the same kind and unit."""
    if key in plan.rules:
        raise ReportError(f"{new.origin}: a limit is a table; write {key} = {{ high = ... }}")
    old = plan.parameters.get(key, new)
    if new.quoted and "word" in _kind(old.value):
        new = replace(new, value=new.quoted)
    elif old.quoted and new.quoted and "word" in _kind(new.value):
        old = replace(old, value=old.quoted)
    if _is_misspelt(old.unit) and new.unit is not None:
        old = replace(old, unit=None, misspelt="")
    if _kind(new.value) != _kind(old.value):
        raise ReportError(f"{new.origin}: expected {_kind(old.value)}, such as {old.value}")
    unit = _same_unit(old.unit, new)
    plan.parameters[key] = replace(new, unit=unit, misspelt=new.misspelt or old.misspelt)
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


def merge_rules(plan: PlanLimits, name: str, changes: Mapping[Where, Rule]) -> None:
    """Lays one quantity's tables over those that the plan has. They all share one unit."""
    changes = _on_the_sweeps(plan, changes.values())
    rules = plan.rules.setdefault(name, {})
    if _mends_the_unit(rules, changes):
        rules.clear()
    _note_missed_points(plan, name, changes)
    unit, misspelt = next(((rule.unit, rule.misspelt) for rule in rules.values()), (None, ""))
    for where, new in changes.items():
        if name in plan.parameters:
            raise ReportError(f"{new.origin}: this is a sweep or a setting, and takes no limits")
        unit, misspelt = _same_unit(unit, new), misspelt or new.misspelt
        rules[where] = replace(new, terms=rules.get(where, new).terms | new.terms)
        if (
            named_conditions(rules[where])
            and rules[where].terms["low"] != rules[where].terms["high"]
        ):
            raise ReportError(f"{new.origin}: this replaces an `equal`; give both low and high")
    for where, rule in rules.items():
        if unit == "" and not rule.stored and (new := changes.get(where, rule)).unit is None:
            with at(new.origin):
                refuse_bare_per_cent(new.terms.values())
        rules[where] = replace(rule, unit=unit, misspelt=misspelt)
    _refuse_contradictions(rules)


def _note_missed_points(plan: PlanLimits, name: str, changes: Mapping[Where, Rule]) -> None:
    """Notes what whoever overrides a limit may not know.

    A point's own limit outranks a general one, and a bare number has no prefix.
    """
    rules = plan.rules[name]
    for where, new in changes.items():
        for key in new.terms.keys() & {*ENDS, *TEXT_KEYS}:
            plan.missed_points.pop((name, where, key), None)
            if meant := _with_the_old_prefix(new, rules.get(where) or rules.get(()), key):
                plan.missed_points[name, where, key] = (
                    f"{new.origin}.{key} has no unit, and so no prefix; write one, as in '{meant}'"
                )
            if where in rules and not _may_be_tighter(new, rules[where], key):
                continue
            for point, old in rules.items():
                is_restated = point in changes and key in changes[point].terms
                is_kept = set(where) < set(point) and key in old.terms and not is_restated
                if is_kept and _may_be_tighter(new, old, key):
                    plan.missed_points[name, point, key] = (
                        f"{new.origin}.{key} does not hold at {spell_where(point)}, which has a "
                        f"{key} of its own; give that in the same file"
                    )


def _with_the_old_prefix(new: Rule, old: Rule | None, key: str) -> str:
    """What a bare end that loosens a limit more likely means: "3 mA" for `high = 3` over 4 mA."""
    if not (old and old.unit and new.unit is None):
        return ""
    mine, theirs = new.terms[key], old.terms.get(key)
    if not (isinstance(mine, int | float) and isinstance(theirs, int | float)):
        return ""
    if not (0 < mine * theirs < math.inf and _may_be_tighter(old, new, key)):
        return ""
    size, prefixed = scale_for(theirs, old.unit)
    is_nearer = abs(math.log(mine * size / theirs)) < abs(math.log(mine / theirs))
    return f"{mine:g} {prefixed}" if is_nearer else ""


def _may_be_tighter(new: Rule, old: Rule, key: str) -> bool:
    sign = -1 if key == "low" else 1
    mine, theirs = new.terms[key], old.terms.get(key, sign * math.inf)
    if isinstance(mine, int | float) and isinstance(theirs, int | float):
        return sign * mine < sign * theirs
    return mine not in (theirs, sign * math.inf)


def _refuse_contradictions(rules: Mapping[Where, Rule]) -> None:
    for where, rule in rules.items():
        general = (rules[()],) if where and () in rules else ()
        if mistake := combine((*general, rule))[0].mistake:
            raise ReportError(mistake)


def _on_the_sweeps(plan: PlanLimits, rules: Iterable[Rule]) -> dict[Where, Rule]:
    """The rules by their conditions, with the points of the plan's numeric sweeps as numbers."""
    placed: dict[Where, Rule] = {}
    for rule in rules:
        with at(rule.origin):
            where = tuple((key, _point(each, plan.parameters.get(key))) for key, each in rule.where)
            if where in placed:
                raise ReportError(GIVEN_TWICE)
        placed[where] = replace(rule, where=where)
    return placed


def _point(point: float | str, sweep: Parameter | None) -> float | str:
    if not (sweep and "number" in _kind(sweep.value) and looks_numeric(point)):
        return point
    value, unit, misspelt = quantity(point)
    if misspelt:
        raise ReportError(misspelt)
    if unit is not None and sweep.unit is not None and not same_unit(unit, sweep.unit):
        raise ReportError(f"the unit should be {sweep.unit or '%'}, not {unit or '%'}")
    return comparable(value)


def _mends_the_unit(old: Mapping[Where, Rule], new: Mapping[Where, Rule]) -> bool:
    """Whether every end that was given in a misspelt unit is given again, in another."""
    return all(
        _is_misspelt(rule.unit)
        and where in new
        and new[where].unit not in (None, rule.unit)
        and rule.terms.keys() <= new[where].terms.keys()
        for where, rule in old.items()
    )


def _is_misspelt(unit: str | None) -> bool:
    return bool(unit and misspelling(f"1 {unit}"))


def _same_unit(old: str | None, new: Rule | Parameter) -> str | None:
    if old is not None and new.unit is not None and not same_unit(old, new.unit):
        wrong = f"{new.origin}: the unit should be {old or '%'}, not {new.unit or '%'}"
        raise ReportError(new.misspelt or wrong)
    return new.unit if old is None else old
