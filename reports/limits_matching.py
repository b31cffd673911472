"""Which tables of a limits file apply to a value, and the one limit that they make together."""

import math
from collections.abc import Mapping
from fractions import Fraction
from functools import lru_cache
from typing import Any, Literal, NamedTuple

from drivers.unit_algebra import conversion
from drivers.units import RATIO, engineering, factor, rescale
from reports.conditions import Conditions, comparable, is_at, numeric
from reports.limits_file import ENDS, MAX_PLAIN_RATIO, TEXT_KEYS, Mask, Rule, Where
from reports.verdicts import Verdict, decide

Kind = Literal["a number", "text", "a waveform"]


class Limit(NamedTuple):
    """What applies to one value, in `unit`. An absent end is infinite."""

    low: float = -math.inf
    high: float = math.inf
    simple: bool = False
    unit: str | None = None
    mistake: str = ""
    """Why the limits cannot judge this value, if so."""
    scale: Fraction | None = None
    """What turns the value into `unit`, if it was given in another."""
    max_plain: float = math.inf
    """A value past this was meant in per cent, though it was given with no unit."""
    texts: tuple[str, ...] = ()
    pattern: str | None = None
    low_mask: Mask = ()
    high_mask: Mask = ()

    def judge(self, value: float, uncertainty: float | None) -> Verdict:
        """The verdict on a number that is in the limit's unit."""
        if self.mistake:
            return Verdict.ERROR
        return decide(value, uncertainty or 0, self.low, self.high, simple=self.simple)


UNLIMITED = Limit()


def matches(where: Where, conditions: Conditions) -> bool:
    """Whether these conditions are at every point that a table names."""
    for key, wanted in where:
        value = conditions.get(key)
        if value != wanted and (value is None or not is_at(value, wanted)):
            return False
    return True


@lru_cache(maxsize=1024)
def combine(
    rules: tuple[Rule, ...], unit: str = "", kind: Kind | None = None
) -> tuple[Limit, dict[str, str]]:
    """One limit from the matching rules, and the ends that are names of conditions.

    `unit` is the value's: "" for a bare number, and RATIO for a reading that has none.
    """
    if not rules:
        return UNLIMITED, {}
    ranked = sorted(rules, key=lambda rule: len(rule.where))
    terms = {key: term for rule in ranked for key, term in rule.terms.items()}
    ends = {end: terms[end] for end in ENDS if end in terms}
    limit = Limit(
        simple=terms.get("acceptance") == "simple",
        unit=ranked[-1].unit,
        texts=terms.get("text", ()),
        pattern=terms.get("matches"),
        **{end: term for end, term in ends.items() if isinstance(term, int | float)},  # type: ignore[arg-type]
    )._replace(**{f"{end}_mask": term for end, term in ends.items() if isinstance(term, tuple)})  # type: ignore[arg-type]
    names = {end: term for end, term in ends.items() if isinstance(term, str)}
    mistake = _tie(ranked) or _crossed(limit, ranked) or _wrong_kind(limit, names, kind, ranked[-1])
    if mistake or kind is None:
        return limit._replace(mistake=mistake), {} if mistake else names
    return _for_unit(limit, unit, ranked[-1]), names


def _tie(ranked: list[Rule]) -> str:
    for key in (*ENDS, *TEXT_KEYS, "acceptance"):
        setters = [rule for rule in ranked if key in rule.terms]
        if len(setters) > 1 and _rivals(*setters[-2:]):
            tied = f"{setters[-2].origin} and {setters[-1].origin}"
            return f"{tied} both set {key}; add a table that names the conditions of both"
    return ""


def _rivals(first: Rule, second: Rule) -> bool:
    """`vcc=3.30` in a later file overrides `vcc=3.3`, once the plan's number has matched both."""
    points = [[(key, numeric(point)) for key, point in rule.where] for rule in (first, second)]
    one_file = first.origin.partition(": ")[0] == second.origin.partition(": ")[0]
    overrides = points[0] == points[1] and (first.stored or not one_file)
    return len(first.where) == len(second.where) and not overrides


def _crossed(limit: Limit, ranked: list[Rule]) -> str:
    if limit.low <= limit.high:
        return ""
    setters = {end: rule.origin for rule in ranked for end in rule.terms}
    origin = " and ".join(dict.fromkeys([setters["low"], setters["high"]]))
    low, high = (engineering(end, limit.unit or "", 15) for end in (limit.low, limit.high))
    return f"{origin}: low ({low}) is above high ({high}); change one of them"


def _wrong_kind(limit: Limit, names: Mapping[str, str], kind: Kind | None, rule: Rule) -> str:
    if kind is None:
        return ""
    if kind != "text" and (limit.texts or limit.pattern is not None):
        return f"{rule.origin}: this limit is for text, and the plan recorded {kind}"
    if kind != "a waveform" and (limit.low_mask or limit.high_mask):
        return f"{rule.origin}: a mask is for a waveform, and the plan recorded {kind}"
    if kind == "text" and (names or limit[:2] != UNLIMITED[:2]):
        cure = 'record float(…) of it, or give the limit as text = "…"'
        return f"{rule.origin}: this limit is for a number, and the plan recorded text; {cure}"
    return ""


def _for_unit(limit: Limit, unit: str, rule: Rule) -> Limit:
    """A reading is converted to the limit's unit. A bare number is taken to be in it."""
    if limit.unit is None:
        return limit
    if limit.unit == "" and unit in ("", RATIO) and not rule.stored:
        large = any(MAX_PLAIN_RATIO < abs(end) < math.inf for end in limit[:2])
        limit = limit._replace(max_plain=math.inf if large else MAX_PLAIN_RATIO)
    scale = _scale(unit, limit.unit or "%") if unit else None
    if rule.misspelt and (scale is None or unit != limit.unit):
        return limit._replace(mistake=rule.misspelt)
    if scale is not None:
        limit = limit if limit.unit else _in_per_cent(limit)
        return limit._replace(scale=None if scale == 1 else scale)
    if unit in ("", RATIO):
        return limit
    mistake = f"{rule.origin}: the unit should be {unit}, not {limit.unit or '%'}"
    # Its ends are left out, since the row would show them in the value's unit.
    return Limit(mistake=f"{mistake}, unless the plan recorded the wrong value")


def _scale(unit: str, to: str) -> Fraction | None:
    """Exact between prefixes; and to 15 digits between such units as A·s and mAh."""
    if (exact := factor(unit, to)) is not None:
        return exact
    return None if (size := conversion(unit, to)) is None else Fraction(f"{size:.15g}")


def _in_per_cent(limit: Limit) -> Limit:
    def times_100(end: float) -> float:
        return rescale(end, Fraction(100))

    return limit._replace(
        unit="%",
        low=times_100(limit.low),
        high=times_100(limit.high),
        low_mask=tuple((time, times_100(end)) for time, end in limit.low_mask),
        high_mask=tuple((time, times_100(end)) for time, end in limit.high_mask),
    )


def fill_in(limit: Limit, names: Mapping[str, str], conditions: Conditions) -> Limit:
    """The limit with each end that names a condition set to that condition's value."""
    ends: dict[str, Any] = {}
    for end, name in names.items():
        if name not in conditions:
            return UNLIMITED
        ends[end] = numeric(comparable(conditions[name]))
        if isinstance(ends[end], str):
            return limit._replace(mistake=f"equal = {name!r} needs a number, not {ends[end]!r}")
        if limit.unit == "%":
            ends[end] = rescale(ends[end], Fraction(100))
    return limit._replace(**ends)


def is_held_to(rule: Rule, conditions: Conditions) -> bool:
    """Whether this table judges a value with these conditions."""
    return matches(rule.where, conditions) and all(
        name in conditions for name in named_conditions(rule)
    )


def named_conditions(rule: Rule) -> set[str]:
    """The conditions that a table's `equal` refers to."""
    return {term for end in ENDS if isinstance(term := rule.terms.get(end), str)}
