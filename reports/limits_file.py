"""Reads one limits file, and names each mistake by file and key."""

import math
import re
import tomllib
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from drivers import units
from drivers.errors import RigError, suggest
from drivers.units import looks_numeric
from reports.conditions import comparable
from reports.errors import ReportError, read_typed_file
from reports.limits_numbers import Written, is_word, one_unit, quantity, seconds
from reports.measured import exact

VERSION = 1
FILE_KEYS = ("device", "optional", "scripts")
"""They speak of the whole file, unless they are tables, and so plans of those names."""
ENDS = ("low", "high")
TEXT_KEYS = ("text", "matches")
LIMIT_KEYS = (*ENDS, "equal", "acceptance", *TEXT_KEYS)
ACCEPTANCES = ("guarded", "simple")
NO_LIMIT = "none"
GIVEN_TWICE = "these conditions are given twice; keep one table"
MAX_MASK_POINTS = 1000
MAX_PLAIN_RATIO = 10
"""Beside a limit in per cent, a larger bare number was meant in per cent too."""
_PASTED = re.compile("[\u00a0\u202f\u2018\u2019\u201c\u201d\u201e\u2013\u2212]")
"""The spaces, quotes and dashes of a word processor or a data sheet, which look like TOML's."""
_SYNONYMS = {"min": "low", "minimum": "low", "max": "high", "maximum": "high", "regex": "matches"}

Plain = int | float | str
Where = tuple[tuple[str, float | str], ...]
"""The conditions that a rule asks for, sorted by name."""
Mask = tuple[tuple[float, float], ...]
"""A limit that changes with time: corners as (seconds, value), joined by straight lines."""


@dataclass(frozen=True)
class Parameter:
    """A sweep, if its value is a list, or else a setting."""

    value: Plain | list[Plain]
    unit: str | None
    origin: str
    misspelt: str = ""
    """Why no plan may be given this value, if its unit has lost a prefix."""
    quoted: str | list[Plain] | None = None
    """The value as written, if that was in quotes and with no unit, so that it may be text."""


@dataclass(frozen=True, eq=False)
class Rule:
    """One table of limits. Its terms have the file's keys, but `equal` sets both ends."""

    where: Where
    terms: dict[str, Any]
    unit: str | None
    origin: str
    misspelt: str = ""
    """Why it cannot judge a value in any other unit, if its own has lost a prefix."""
    stored: bool = False
    """Whether an earlier release ran with it, so that it must be taken as it was then."""

    @property
    def only_lifts(self) -> bool:
        """Whether it says no more than that there is no limit."""
        return all(isinstance(term, float) and math.isinf(term) for term in self.terms.values())


@dataclass
class PlanLimits:
    """One plan's sweeps and settings by name, and its rules by quantity and point."""

    parameters: dict[str, Parameter] = field(default_factory=dict)
    rules: dict[str, dict[Where, Rule]] = field(default_factory=dict)
    missed_points: dict[tuple[str, Where, str], str] = field(default_factory=dict)
    """A message for each quantity, point and key that is looser than a later file may mean."""


def read(path: Path) -> dict[str, PlanLimits]:
    """The limits of each plan in a file."""
    return parse(read_document(path), str(path))


def read_document(path: Path) -> dict[str, Any]:
    """A limits file's TOML, unchecked."""
    text = read_typed_file(path)
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        hint = 'units and conditions need quotes, as in high = "1.5 uA" and [plan.name."vcc=2"]'
        for line in re.findall(r"at line (\d+)", str(error)):
            if pasted := _PASTED.search(text.split("\n")[int(line) - 1]):
                hint = f"that line has a {unicodedata.name(pasted[0]).lower()}; type a plain one"
        raise ReportError(f"{path}: {error}; {hint}") from error


def parse(
    document: Mapping[str, Any], source: str, *, stored: bool = False
) -> dict[str, PlanLimits]:
    """Each plan's limits. `stored` ones are from an old run, and are never refused or rescaled."""
    tables = {k: v for k, v in document.items() if k not in FILE_KEYS or isinstance(v, dict)}
    if (version := tables.pop("version", None)) != VERSION:
        found = "is missing" if version is None else f"is {version!r}, which this rig cannot read"
        raise ReportError(f"{source}: version {found}; begin the file with `version = {VERSION}`")
    return {plan: _plan(table, f"{source}: {plan}", stored) for plan, table in tables.items()}


@contextmanager
def at(origin: str) -> Iterator[None]:
    """Puts the file and the key before the message of any error."""
    try:
        yield
    except RigError as error:
        raise ReportError(f"{origin}: {error}") from None


def _plan(table: object, origin: str, stored: bool) -> PlanLimits:
    if not isinstance(table, dict):
        raise ReportError(f"{origin}: this key belongs under a plan's heading, such as [my_plan]")
    plan = PlanLimits()
    for name, entry in table.items():
        if isinstance(entry, dict):
            plan.rules[name] = _rules(entry, f"{origin}.{name}", stored)
        else:
            plan.parameters[name] = _parameter(entry, f"{origin}.{name}", stored)
    return plan


def _parameter(entry: object, origin: str, stored: bool) -> Parameter:
    entries = entry if isinstance(entry, list) else [entry]
    with at(origin):
        if not entries:
            raise ReportError("a sweep needs at least one point")
        points = [_point(each, stored) for each in entries]
        unit = one_unit(point.unit for point in points)
        if unit is not None and not stored:
            for each in filter(looks_numeric, entries):
                quantity(each)  # "3V3" beside "5 V" is a slip, and not a word
    quoted = entry if unit is None and all(isinstance(each, str) for each in entries) else None
    values = [point.value for point in points]
    if quoted and any(isinstance(value, str) for value in values):
        values = entries  # "1.1" beside "1.10" is text too
    value = values if isinstance(entry, list) else values[0]
    return Parameter(value, unit, origin, _misspelt(points, origin), quoted)  # type: ignore[arg-type]


def _point(entry: object, stored: bool) -> Written:
    return Written(entry) if isinstance(entry, str) and is_word(entry) else quantity(entry, stored)


def _misspelt(numbers: list[Written], origin: str) -> str:
    return next((f"{origin}: {each.misspelt}" for each in numbers if each.misspelt), "")


def _rules(table: dict[str, Any], origin: str, stored: bool) -> dict[Where, Rule]:
    points = {key: entry for key, entry in table.items() if isinstance(entry, dict)}
    general = {key: entry for key, entry in table.items() if key not in points}
    rules: dict[Where, Rule] = {}
    if general or not points:
        rules[()] = _rule((), general, origin, stored)
    for key, entry in points.items():
        with at(point := f'{origin}."{key}"'):
            if (where := parse_where(key)) in rules:
                raise ReportError(GIVEN_TWICE)
        rules[where] = _rule(where, entry, point, stored)
    return rules


def parse_where(key: str) -> Where:
    """`face=5;vcc=3.3` as pairs. A point stays as written, unless it survives as a number."""
    pairs = [part.partition("=") for part in re.split(r";|,(?=\s*[^\W\d]\w*\s*=)", key)]
    if not all(name.strip() and value.strip() for name, _, value in pairs):
        raise ReportError('write conditions as "vcc=2.0" or "face=5;vcc=3.3"')
    for _, _, value in pairs:
        if looks_numeric(value) and "," in value:
            quantity(value.strip())
    where = {name.strip(): comparable(value.strip()) for name, _, value in pairs}
    if len(where) < len(pairs):
        raise ReportError("names one condition twice; give each point its own table")
    return tuple(sorted(where.items()))


def _rule(where: Where, table: dict[str, Any], origin: str, stored: bool) -> Rule:
    terms: dict[str, Any] = {}
    numbers: list[Written] = []
    for key, entry in table.items():
        with at(f"{origin}.{key}"):
            terms[key], found = _term(key, entry, stored)
        numbers += found
    with at(origin):
        unit = one_unit(number.unit for number in numbers)
        if unit == "" and not stored:
            refuse_bare_per_cent(number.value for number in numbers if number.unit is None)
        return Rule(where, _with_both_ends(terms), unit, origin, _misspelt(numbers, origin), stored)


def refuse_bare_per_cent(ends: Iterable[object]) -> None:
    """Raises if one of these bare ends, of a limit in per cent, lacks its % sign."""
    for end in ends:
        if isinstance(end, int | float) and MAX_PLAIN_RATIO < abs(end) < math.inf:
            raise ReportError(f"a bare {end:g} is {100 * end:g} %; did you mean '{end:g} %'?")


def _term(key: str, entry: object, stored: bool) -> tuple[object, list[Written]]:
    """What a key says, and the numbers that it was written with."""
    if key not in LIMIT_KEYS:
        raise ReportError(f"unknown key; {suggest(_SYNONYMS.get(key.lower(), key), LIMIT_KEYS)}")
    if key == "acceptance":
        if entry not in ACCEPTANCES:
            raise ReportError(f"unknown rule {entry!r}; {suggest(str(entry), ACCEPTANCES)}")
        return entry, []
    if key in TEXT_KEYS:
        return _texts(entry) if key == "text" else _pattern(entry), []
    if key != "equal" and isinstance(entry, list):
        return _mask(entry, stored)
    if key != "equal" and entry == NO_LIMIT:
        return (math.inf if key == "high" else -math.inf), []
    if key == "equal" and isinstance(entry, str) and entry.isidentifier():
        return entry, []
    if key == "equal" and isinstance(entry, str) and re.search(r"^[^-+−.\d]|\..*\.", entry.strip()):
        raise ReportError(f"cannot read {entry!r}; for text, write text = {entry!r}")
    number = quantity(entry, stored)
    return exact(number.value), [number]


def _texts(entry: object) -> tuple[str, ...]:
    texts = entry if isinstance(entry, list) else [entry]
    if not texts or not all(isinstance(text, str) for text in texts):
        raise ReportError('give text in quotes, such as "1.10", or a list of such texts')
    return tuple(map(str, texts))


def _pattern(entry: object) -> str:
    if not isinstance(entry, str):
        raise ReportError("give one regular expression in single quotes, such as '1\\.\\d+'")
    try:
        return re.compile(entry).pattern
    except (re.error, OverflowError) as error:
        raise ReportError(f"{entry!r} is no regular expression: {error}") from None


def _mask(corners: list[object], stored: bool) -> tuple[Mask, list[Written]]:
    pairs = [corner for corner in corners if isinstance(corner, list) and len(corner) == 2]
    if not 2 <= len(pairs) == len(corners) <= MAX_MASK_POINTS:
        example = '[["0 s", "3.4 V"], ["5 ms", "3.4 V"]]'
        raise ReportError(f"a mask is 2 to {MAX_MASK_POINTS} pairs, such as {example}")
    times = [seconds(time) for time, _ in pairs]
    if times != sorted(times) or times[0] == times[-1]:
        raise ReportError("a mask's times must rise; give each pair as [time, value], in order")
    numbers = [quantity(value, stored) for _, value in pairs]
    return tuple(zip(times, (float(number.value) for number in numbers), strict=True)), numbers


def _with_both_ends(terms: dict[str, Any]) -> dict[str, Any]:
    if not terms:
        raise ReportError("sets no limit; give low, high, equal, text or matches")
    if terms.keys() & TEXT_KEYS and terms.keys() - TEXT_KEYS:
        raise ReportError("mixes limits for text and for numbers; keep one kind")
    if "equal" not in terms:
        return terms
    if "low" in terms or "high" in terms:
        raise ReportError("give either equal, or low and high")
    target = terms.pop("equal")
    return terms | {"low": target, "high": target}


def spell(plan: PlanLimits) -> dict[str, Any]:
    """The table that `parse` would read as this plan."""
    table = {name: _written(each.value, each.unit) for name, each in plan.parameters.items()}
    for name, rules in plan.rules.items():
        points = {spell_where(where): _spell_rule(rules[where]) for where in rules if where}
        table[name] = (_spell_rule(rules[()]) if () in rules else {}) | points
    return {name: entry for name, entry in table.items() if entry != {}}


def spell_where(where: Where) -> str:
    """The reverse of `parse_where`."""
    return ";".join(f"{key}={f'{v:.12g}' if isinstance(v, float) else v}" for key, v in where)


def _spell_rule(rule: Rule) -> dict[str, Any]:
    table = {key: _written(term, rule.unit) for key, term in rule.terms.items()}
    low = rule.terms.get("low")
    if low is not None and low == rule.terms.get("high") and not isinstance(low, tuple):
        table["equal"] = table.pop("low")
        del table["high"]
    return table


def _written(value: Any, unit: str | None) -> Any:
    if isinstance(value, tuple) and isinstance(value[0], tuple):
        return [[_written(time, "s"), _written(end, unit)] for time, end in value]
    if isinstance(value, list | tuple):
        return [_written(point, unit) for point in value]
    if isinstance(value, str):
        return value
    if math.isinf(value):
        return NO_LIMIT
    return value if unit is None else units.spell(value, unit)
