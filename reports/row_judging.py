"""Holds a number, a text or a waveform to its limit, and gives the row that says how it did."""

import math
import re
from collections.abc import Mapping
from enum import Enum
from typing import TYPE_CHECKING, Any

from drivers.reading import UNNAMED
from drivers.units import OVERLOAD, RATIO, base_unit, rescale
from reports.conditions import Conditions
from reports.errors import ReportError
from reports.limits import Limits
from reports.limits_matching import Limit
from reports.measured import unpack
from reports.rows import Row, quoted
from reports.verdicts import Verdict

if TYPE_CHECKING:
    from reports.masks import MaskedTrace

MAX_TEXT = 10_000
"""Characters in one recorded text."""
MAX_SOURCES = 8
MAX_LIKELY_RATIO = 2
"""Above a limit of at most 100 %, a larger bare number may as well be in per cent."""


def judge_value(
    limits: Limits,
    plan: str,
    name: str,
    conditions: Conditions,
    value: Any,
    units: Mapping[str, str],
) -> tuple[Row, "MaskedTrace | None"]:
    """The value's row and, for a waveform, the trace to store. `units` are the conditions'."""
    if not (is_reading := hasattr(value, "uncertainty")):
        if isinstance(value, str | Enum) and not isinstance(value, int):
            return _text_row(limits, plan, name, conditions, _as_text(name, value), units), None
        if hasattr(value, "uncertainties"):
            return _waveform_row(limits, plan, name, conditions, value, units)
    number, uncertainty, unit, advice = unpack(name, value)
    limit = limits.find(plan, name, conditions, unit or (RATIO if is_reading else ""))
    plain, given_unit = number, unit
    if limit.scale is not None:
        number, uncertainty = rescale(number, limit.scale), rescale(uncertainty or 0, limit.scale)
    verdict = limit.judge(number, uncertainty)
    if limit.mistake:
        advice, unit = limit.mistake, unit or limit.unit or ""
    else:
        unit = limit.unit or unit
    # A reading of a broken board may truly be a ratio of over ten.
    if limit.max_plain < abs(plain) < OVERLOAD and not (is_reading and verdict is Verdict.FAIL):
        verdict = Verdict.ERROR
        advice = f"its limit is in per cent, so record {plain:g} % as {plain / 100:.12g}"
    if not limit.unit and verdict is Verdict.PASS and _is_in_another_scale(limit, number, unit):
        verdict = Verdict.ERROR
        advice = f"its limit has no unit, and looks as if it were not in {unit}; write its unit"
    low, high = limit.low, limit.high
    row = Row(plan, name, conditions, number, uncertainty, unit, low, high, verdict, advice, units)
    if verdict is Verdict.PASS and (number < 0 or not given_unit):
        row.doubt = _doubt(row, limit, given_unit, is_reading=is_reading)
    return row, None


def _doubt(row: Row, limit: Limit, given_unit: str, *, is_reading: bool) -> str:
    """The mistake that this PASS may rest on, if any."""
    if not is_reading and _may_be_in_per_cent(limit, row.value):
        return (
            f"{row.name} passes only as a ratio of over {100 * MAX_LIKELY_RATIO} %; "
            "record 5 % as 0.05, or give its limit a high end"
        )
    if is_reading and not given_unit and row.unit.startswith("dB"):
        return (
            f"{row.name} has no unit, and was not converted to {row.unit}; "
            f'record ratio.apply(lambda x: 20 * math.log10(x), "{row.unit}")'
        )
    if given_unit and _passes_for_its_sign(row):
        return (
            f"{row.name} passes only because it is negative, as with reversed leads; "
            "swap them, or give its limit a low end"
        )
    return ""


def _passes_for_its_sign(row: Row) -> bool:
    """Whether it is a current or a voltage whose size is surely too great: -20 mA to 5 mA."""
    is_open = row.low == -math.inf and 0 < row.high < -row.value - (row.uncertainty or 0)
    return is_open and base_unit(row.unit)[1] in ("A", "V")


def _may_be_in_per_cent(limit: Limit, number: float) -> bool:
    """Whether it would fail if so, and no high end shows what to expect: 5 to `low = "80 %"`."""
    is_open_ratio = limit.max_plain < math.inf == limit.high
    return is_open_ratio and number > MAX_LIKELY_RATIO and number / 100 < limit.low <= 1


def _is_in_another_scale(limit: Limit, number: float, unit: str) -> bool:
    """Whether the value fails without its prefix, and then lies nearer: 2500 mV to `low = 3`."""
    size = float(base_unit(unit)[0])
    if size == 1 or limit.low <= number * size <= limit.high:
        return False
    end = limit.low if number * size < limit.low else limit.high
    return number * end > 0 and abs(math.log(number * size / end)) < abs(math.log(number / end))


def budget_of(value: Any) -> dict[str, float] | None:
    """The largest sources of a reading's uncertainty and their shares, if any has a name."""
    budget = list(value.budget().items()) if callable(getattr(value, "budget", None)) else []
    if not budget or (len(budget) == 1 and budget[0][0].startswith(UNNAMED)):
        return None
    if len(budget) > MAX_SOURCES:
        budget[MAX_SOURCES - 1 :] = [("others", sum(s for _, s in budget[MAX_SOURCES - 1 :]))]
    return dict(budget)


def _as_text(name: str, value: str | Enum) -> str:
    if isinstance(value, Enum):
        value = value.value if isinstance(value.value, str) else value.name
    if len(text := str(value)) > MAX_TEXT:
        raise ReportError(
            f"cannot record {name}: it has {len(text):,} characters, and the limit is "
            f"{MAX_TEXT:,}; keep it as a file, with attach()"
        )
    return text


def _text_row(
    limits: Limits,
    plan: str,
    name: str,
    conditions: Conditions,
    text: str,
    units: Mapping[str, str],
) -> Row:
    limit = limits.find(plan, name, conditions, kind="text")
    checks = {}
    if limit.texts:
        checks[" or ".join(map(quoted, limit.texts))] = text in limit.texts
    if limit.pattern is not None:
        checks[f"a match of {limit.pattern}"] = bool(re.fullmatch(limit.pattern, text))
    verdicts = [Verdict.PASS if holds else Verdict.FAIL for holds in checks.values()]
    verdict = Verdict.ERROR if limit.mistake else Verdict.worst(verdicts)
    blank = (math.nan, None, "", -math.inf, math.inf)
    expected = ", and ".join(checks)
    return Row(plan, name, conditions, *blank, verdict, limit.mistake, units, text, expected)


def _waveform_row(
    limits: Limits,
    plan: str,
    name: str,
    conditions: Conditions,
    wave: Any,
    units: Mapping[str, str],
) -> tuple[Row, "MaskedTrace"]:
    from reports.masks import MaskedTrace  # loads NumPy

    limit = limits.find(plan, name, conditions, wave.unit or RATIO, "a waveform")
    trace = MaskedTrace.of(wave, limit)
    margin = trace.worst_margin(simple=limit.simple)
    verdict = Verdict.ERROR if limit.mistake else margin.verdict
    low = -math.inf if margin.verdict is Verdict.INFO else 0.0
    numbers = (margin.value, margin.uncertainty, trace.unit, low, math.inf)
    advice = limit.mistake or margin.advice
    return Row(plan, name, conditions, *numbers, verdict, advice, units, None, margin.where), trace
