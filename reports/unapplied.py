"""Limits that no value was held to, and the typo or rename that may lie behind them."""

import re
from collections.abc import Iterable, Iterator, Mapping
from difflib import SequenceMatcher
from itertools import product, takewhile
from pathlib import Path
from typing import NamedTuple

from reports.conditions import decode, is_at, numeric
from reports.limits import Limits
from reports.limits_file import PlanLimits
from reports.stored_run import StoredRun

MIN_LIKENESS = 0.85
"""A letter dropped from a name of four gives 0.86; `idle_current` and `lit_current` give 0.78."""
MAX_TEXTS = 1000
_HAS_A_WORD = re.compile(r"[^-+.\de]")


class Unapplied(NamedTuple):
    name: str
    message: str
    is_typo: bool


def unapplied_limits(run: StoredRun, limits: Limits, plan: str) -> Iterator[Unapplied]:
    """For a plan that ran in part, where an unused limit need not be a mistake."""
    names_only, points = run.record.source == "recorded", run.points(plan, limits)
    if not (unapplied := limits.unapplied(plan, points, names_only=names_only)):
        return
    recorded = {name for name, _ in run.points(plan, limits)}
    table = run.record.limits.get(plan, {})
    unlimited = sorted(name for name in recorded if not isinstance(table.get(name), dict))
    for name, messages in _by_name(unapplied).items():
        near = [other for other in unlimited if name not in recorded and _is_typo(other, name)]
        if near:
            message = f"{plan} recorded {near[0]}, which has no limit, and never {name}, which has"
            yield Unapplied(name, f"{message}; spell them alike", True)
        elif name in recorded:
            yield Unapplied(name, f"{len(messages)} of the limits of {name} never applied", False)
        else:
            yield Unapplied(name, f"the limit of {name} was never applied", False)


def _by_name(unapplied: Iterable[tuple[str, str]]) -> dict[str, list[str]]:
    messages: dict[str, list[str]] = {}
    for name, message in unapplied:
        messages.setdefault(name, []).append(message)
    return messages


def _is_typo(one: str, other: str) -> bool:
    """Names that differ in a number or a lone letter, as two channels do, are meant to differ."""
    if _indices(one) != _indices(other):
        return False
    one, other = _letters(one), _letters(other)
    return sorted(one) == sorted(other) or SequenceMatcher(None, one, other).ratio() >= MIN_LIKENESS


def _indices(name: str) -> list[str]:
    return re.findall(r"\d+|(?<=_)[a-z](?![a-z])", name.casefold())


def _letters(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())


def misspelt_names(run: StoredRun) -> Iterator[tuple[str, str]]:
    """A plan and a message for each name that escapes a limit which other values were held to.

    Such a name may be meant, so the slip must be plain: `curent`, and never `iout` beside `vout`.
    """
    recorded: dict[tuple[str, str], set[frozenset[str]]] = {}
    texts: dict[tuple[str, str], set[tuple[str, str]]] = {}
    for plan, name, where in run.distinct_points():
        quantity, at = (plan, name), decode(where)
        recorded.setdefault(quantity, set()).add(frozenset(at))
        if len(seen := texts.setdefault(quantity, set())) < MAX_TEXTS:
            seen.update(pair for pair in at.items() if _HAS_A_WORD.search(pair[1]))
    for (plan, name), given in recorded.items():
        table = run.record.limits.get(plan)
        entries = table.items() if isinstance(table, dict) else ()
        limited = {key: entry for key, entry in entries if isinstance(entry, dict)}
        if name in limited:
            for slip, meant in _misnamed_conditions(given, _conditions_named(limited[name])):
                yield plan, f"{name} was recorded at {slip}, and its limits say {meant}"
            points = [decode(point) for point in limited[name] if "=" in point]
            for key, text in sorted(texts[plan, name]):
                if near := _missed_point(text, [at[key] for at in points if key in at]):
                    slip = f"{name} was recorded at {key}={text!r}"
                    yield plan, f"{slip}, which misses its limit at {key}={near}; give it so"
            continue
        for _, meant in _slips([name], [key for key in limited if (plan, key) in recorded]):
            cure = f'spell them alike, or write {name}.high = "none"'
            yield plan, f"{name} has no limit, and may be a typo for {meant}; {cure}"


def _conditions_named(limit: Mapping[str, object]) -> set[str]:
    """Those that a quantity's limits are set at, or must equal."""
    tables = [limit, *(table for table in limit.values() if isinstance(table, dict))]
    equalled = {name for table in tables if isinstance(name := table.get("equal"), str)}
    return equalled | {key for point in limit if "=" in point for key in decode(point)}


def _misnamed_conditions(given: set[frozenset[str]], named: set[str]) -> list[tuple[str, str]]:
    """Slips, and a longer or shorter name in place of the limits' own, as `chan` for `ch`."""
    slips = set(_slips(set().union(*given) - named, named))
    for keys in given:
        for pair in product(keys - named, named - keys):
            short, long = sorted(map(str.casefold, pair), key=len)
            if len(short) > 1 and long.startswith(short) and long[len(short) :].isalpha():
                slips.add(pair)
    return sorted(slips)


def _missed_point(text: str, points: list[str]) -> str | None:
    """The point that a condition is, but for its case, its spaces, a unit or an uncertainty."""
    if any(text == point or is_at(text, point) for point in points):
        return None
    value, _, spread = (numeric(part.strip()) for part in text.partition("±"))
    for point in points:
        if isinstance(wanted := numeric(point), str) or isinstance(value, str):
            if text.strip().casefold() == point.casefold():
                return point
        elif abs(value - wanted) <= (0 if isinstance(spread, str) else spread):
            return point
    return None


def _slips(names: Iterable[str], known: Iterable[str]) -> list[tuple[str, str]]:
    pairs = product(sorted(names), sorted(known))
    return [pair for pair in pairs if _is_typo(*pair) and _is_one_slip(*map(_letters, pair))]


def _is_one_slip(one: str, other: str) -> bool:
    """Whether they differ at most by one inner letter, or by two neighbours that are swapped."""
    start = _shared(one, other)
    end = _shared(one[start:][::-1], other[start:][::-1])
    rest, others = one[start : len(one) - end], other[start : len(other) - end]
    if len(rest) == 2:
        return rest == others[::-1]
    return one == other or (start > 0 and end > 0 and max(len(rest), len(others)) == 1)


def _shared(one: str, other: str) -> int:
    """How many letters both begin with."""
    return sum(takewhile(bool, map(str.__eq__, one, other)))


def renamed_plans(run: StoredRun, orphans: list[tuple[Path, str, PlanLimits]]) -> list[str]:
    """A message for each table with no plan, one of whose quantities a plan with no table gave."""
    rows = run.rows() if orphans else ()
    unlimited = {(row.plan, row.name) for row in rows if not run.record.limits.get(row.plan)}
    messages: dict[tuple[Path, str, str], str] = {}
    for file, heading, table in orphans:
        for plan, name in sorted(unlimited):
            if name in table.rules:
                messages[file, heading, plan] = (
                    f"{file}: [{heading}] has no plan, and {plan}, which has no limits, recorded "
                    f"its {name}; give the table and the plan's file one name, in one folder"
                )
    return list(messages.values())
