"""Proposes a limits file from the runs of known-good boards."""

import math
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from decimal import ROUND_CEILING, ROUND_FLOOR, Decimal
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtri

from drivers import units
from drivers.units import is_number
from reports import limits_file
from reports.analysis.proposal import Learned, Proposal, where_of
from reports.analysis.yields import units_of
from reports.conditions import Conditions
from reports.errors import ReportError
from reports.limits_file import PlanLimits, Rule, Where
from reports.limits_matching import UNLIMITED, Kind, Limit, matches
from reports.loading import CHARACTERISTIC, Archive, read_archive
from reports.statistics.tolerance import Values, bounds, tolerance_factor
from reports.stored_run import StoredRun
from reports.terminal import counted
from reports.verdicts import Verdict

CONFIDENCE = 0.95
MIN_BOARDS = 3
MAX_BOARDS = 10_000
MAX_INFLATION = 3
"""A limit is of no use if the smallness of the sample alone puts it this many times further out."""
_ASK = "give --include-failed if those boards are good, and their limits were wrong"


def learn_limits(
    folders: Iterable[Path], coverage: float, *, include_failed: bool = False
) -> Proposal:
    """Limits inside which `coverage` of boards like these lie. Raises ReportError."""
    if not 0.5 <= coverage < 1:
        raise ReportError(f"a coverage of {coverage:g} cannot be had; give a share such as 0.999")
    archive = read_archive(folders)
    source = archive.require_one_source()
    rows = _one_run_a_board(archive, include_failed)
    samples = list(_samples(rows, archive))
    if not samples:
        failed = not include_failed and any(r.record.outcome == Verdict.FAIL for r in archive.runs)
        raise ReportError(
            f"nothing was measured on {MIN_BOARDS} or more boards in finished runs; "
            "measure more known-good boards, each with its own --serial"
            + (f". Runs that failed were left out: {_ASK}" if failed else "")
        )
    last = _last_runs(archive, rows)
    limits = {plan: run.limits() for plan, run in last.items()}
    kept = {plan: _rules(run, plan) for plan, run in last.items()}
    each = 1 - (1 - coverage) / len(samples)  # Bonferroni: a board must pass every one
    learned, loosened = [], []
    for key, sample in samples:
        plan, name, conditions, unit = key
        kind: Kind = "text" if sample["text"].notna().all() else "a number"
        point = last[plan].conditions(plan, conditions)
        old = limits[plan].find(plan, name, point, unit, kind)
        label = f"{plan}: {archive.label(plan, name, conditions)}"
        new = _learn_text(key, sample, old) if kind == "text" else _learn(key, sample, each, old)
        if new and new.boards_needed:
            so = "it has no limit" if old == UNLIMITED else "the old limit is kept"
            archive.notes.append(f"{label}: it takes {_boards_needed(new)} to learn, so {so}.")
        if new and not (new.boards_needed and old == UNLIMITED):
            learned.append(new)
            _drop_table_at(point, kept[plan].rules.get(name, {}))
            loosened += [f"{label}: {change}" for change in _loosened(old, new)]
    parameters = {plan: _parameters(run.record.limits.get(plan, {})) for plan, run in last.items()}
    boards = rows["board"].nunique()
    return Proposal(
        boards, coverage, CONFIDENCE, source, parameters, learned, archive.notes, loosened, kept
    )


def _last_runs(archive: Archive, rows: pd.DataFrame) -> dict[Any, StoredRun]:
    """Whose limits are each plan's old ones: the last run that it teaches by, or else has it."""
    last = {plan: run for run in archive.runs for plan in run.record.limits if plan != "version"}
    taught = rows.groupby("plan")["run"].max()
    return last | {plan: archive.runs[place] for plan, place in taught.items()}


def _rules(run: StoredRun, plan: str) -> PlanLimits:
    record = run.record
    plans = limits_file.parse(record.limits, record.run_id, stored=record.version == 1)
    return PlanLimits(rules=plans.get(plan, PlanLimits()).rules)


def _drop_table_at(point: Conditions, rules: dict[Where, Rule]) -> None:
    """A table that names fewer conditions stays, for the points that were not learned."""
    for where in [each for each in rules if len(each) == len(point) and matches(each, point)]:
        del rules[where]


def _parameters(table: dict[str, Any]) -> dict[str, Any]:
    return {key: entry for key, entry in table.items() if not isinstance(entry, dict)}


def _one_run_a_board(archive: Archive, include_failed: bool) -> pd.DataFrame:
    """Each board's latest values: measuring one board again tells nothing of other boards."""
    serials, failed = {}, []
    for place, record in enumerate(run.record for run in archive.runs):
        if record.outcome == Verdict.FAIL and not include_failed:
            failed.append(record.serial or record.run_id)
        elif record.finished and record.verdict is not Verdict.ERROR:
            serials[place] = record.serial
        else:
            archive.notes.append(f"left out: {record.run_id} is {record.outcome}")
    if failed:
        runs = counted(len(failed), "run")
        archive.notes.append(f"left out {runs} that failed ({', '.join(failed)}); {_ASK}")
    named = zip(serials, units_of(list(serials.values()), archive.notes), strict=True)
    boards = {place: unit for place, unit in named if unit}
    rows = archive.frame.assign(board=archive.frame["run"].map(boards)).dropna(subset="board")
    return rows[rows["run"] == rows.groupby([*CHARACTERISTIC, "board"])["run"].transform("max")]


def _samples(rows: pd.DataFrame, archive: Archive) -> Iterator[tuple[Any, pd.DataFrame]]:
    """For each quantity and conditions, the ends of each board's uncertainty interval."""
    spread = rows["uncertainty"].fillna(0)
    rows = rows.assign(bottom=rows["value"] - spread, top=rows["value"] + spread)
    boards_of = rows.groupby("plan")["board"].nunique().to_dict()
    skipped: dict[str, Counter[str]] = defaultdict(Counter)
    key: Any
    for key, group in rows.groupby(CHARACTERISTIC, sort=False):
        if obstacle := _obstacle(group, boards_of[key[0]], key[2]):
            skipped[obstacle][f"{key[0]}.{key[1]}"] += 1
        else:
            ways = {"value": "mean", "bottom": "min", "top": "max", "text": "first"}
            yield key, group.groupby("board").agg(ways)
    archive.notes += [f"Not learned, {why}: {', '.join(names)}." for why, names in skipped.items()]


def _obstacle(group: pd.DataFrame, boards: int, conditions: str) -> str:
    if group["board"].nunique() < max(boards, MIN_BOARDS):
        return "as some boards lack the point"
    if group["waveform"].any():
        return "as a waveform needs a mask"
    if group["text"].notna().any():
        if group["value"].notna().any():
            return "as it has more digits than a float holds"
        if group["text"].nunique(dropna=False) > 1:
            return "as the text differs between boards"
    elif not all(map(is_number, [*group["bottom"], *group["top"]])):
        return "as a value or its uncertainty is unknown"
    return "" if _can_be_a_key(conditions) else "as a limits file cannot name the conditions"


def _can_be_a_key(conditions: str) -> bool:
    where = where_of(conditions)
    try:
        return not where or limits_file.parse_where(limits_file.spell_where(where)) == where
    except ReportError:
        return False


def _learn_text(key: Any, sample: pd.DataFrame, old: Limit) -> Learned | None:
    """A limit that a person wrote for text is left as it is."""
    plan, name, conditions, unit = key
    learned = Learned(plan, name, conditions, unit, len(sample), text=sample["text"].iloc[0])
    return learned if old == UNLIMITED else None


def _learn(key: Any, sample: pd.DataFrame, coverage: float, old: Limit) -> Learned:
    plan, name, conditions, unit = key
    bottoms, tops = sample["bottom"].to_numpy(float), sample["top"].to_numpy(float)
    bottom, top = float(bottoms.min()), float(tops.max())
    least, most = float(sample["value"].min()), float(sample["value"].max())
    learned = Learned(plan, name, conditions, unit, len(sample), least, most, simple=old.simple)
    learned = replace(learned, in_per_cent=old.unit in ("", "%"))
    if bottom < top:
        if (needed := _sample_size(bottoms, tops, coverage)) > len(sample):
            kept = replace(learned, low=old.low, high=old.high, boards_needed=needed)
            remark = f"Kept from the old limits, as it takes {_boards_needed(kept)}."
            return replace(kept, remarks=[remark])
        k = tolerance_factor(len(sample), coverage, CONFIDENCE)
        low, high = _rounded_outward(*bounds(bottoms, tops, k))
        if bottom >= 0 and not (bottoms % 1).any() and not (tops % 1).any():  # a count
            low, high = float(np.floor(max(low, 0))), float(np.ceil(high))
    elif old != UNLIMITED and old.judge(top, 0) is Verdict.PASS:
        low, high = -math.inf, math.inf  # no spread to learn from, so the old limits stay
    else:
        low, high = bottom, top
    learned = replace(learned, low=low, high=high)
    return _within(old, learned, *((least, most) if old.simple else (bottom, top)))


def _sample_size(bottoms: Values, tops: Values, coverage: float) -> int:
    """The fewest boards of this spread that give a useful limit."""
    endless = bounds(bottoms, tops, float(ndtri((1 + coverage) / 2)))
    reach = MAX_INFLATION * max(abs(end) for end in endless if end > -math.inf)

    def is_enough(boards: int) -> bool:
        ends = bounds(bottoms, tops, tolerance_factor(boards, coverage, CONFIDENCE))
        return all(abs(end) <= reach for end in ends if end > -math.inf)

    return bisect_left(range(MAX_BOARDS), True, lo=MIN_BOARDS, key=is_enough)


def _boards_needed(learned: Learned) -> str:
    return f"about {counted(learned.boards_needed or 0, 'board')}"


def _loosened(old: Limit, new: Learned) -> Iterator[str]:
    def shown(end: float) -> str:
        return "none" if math.isinf(end) else units.engineering(end, new.unit, digits=6)

    if new.low < old.low:
        yield f"low was {shown(old.low)}, and is now {shown(new.low)}"
    if new.high > old.high:
        yield f"high was {shown(old.high)}, and is now {shown(new.high)}"


def _within(old: Limit, learned: Learned, bottom: float, top: float) -> Learned:
    """A limit that every board met is never loosened. One that a board missed gets a remark."""
    ends: dict[str, Any] = {}
    remarks = []
    for end, was, met, tighter in (
        ("low", old.low, old.low <= bottom, old.low > learned.low),
        ("high", old.high, top <= old.high, old.high < learned.high),
    ):
        if not met:
            shown = units.engineering(was, learned.unit, digits=6)
            remarks.append(f"CHECK: {end} was {shown}, which not all of these boards met.")
        elif tighter:
            ends[end] = was
    if ends:
        remarks.append(f"Kept from the old limits: {' and '.join(ends)}.")
    return replace(learned, **ends, remarks=remarks)


def _rounded_outward(low: float, high: float) -> tuple[float, float]:
    width = high - low
    return _rounded(low, width, ROUND_FLOOR), _rounded(high, width, ROUND_CEILING)


def _rounded(end: float, width: float, direction: str) -> float:
    if not is_number(end):
        return math.copysign(math.inf, end)
    if not (size := min(abs(end), width)):
        return end
    step = Decimal(10) ** (math.floor(math.log10(size)) - 2)
    return float((Decimal(end) / step).to_integral_value(direction) * step)
