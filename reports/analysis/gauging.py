"""Whether the bench can tell one unit from another: a gauge study from runs, or from a table."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from drivers.units import engineering, is_number, parse
from reports.analysis.gauge_table import read_gauge_table
from reports.analysis.yields import units_of
from reports.digest import SOURCES
from reports.errors import ReportError
from reports.loading import CHARACTERISTIC, read_archive
from reports.statistics.gauge_rr import Study, Variation, anova, average_and_range
from reports.terminal import aligned, counted, paragraphs

LEGEND = [
    "EV repeatability, AV reproducibility, GRR both, PV part variation: standard deviations.",
    "Under 10 % is good, and over 30 % is poor; ndc, the classes told apart, should be 5 or more.",
]
_TEXT = "a text has no variation to divide"
_SAME = "every value is the same, so there is no variation to divide"


@dataclass(frozen=True)
class Gauged:
    """One quantity's variation, by both methods."""

    quantity: str
    unit: str
    parts: int
    operators: int
    trials: int
    tolerance: float
    anova: Variation
    average_and_range: Variation

    def rows(self) -> list[list[str]]:
        """A line of the table for each method."""
        return [
            [self.quantity, "ANOVA", *self._cells(self.anova)],
            ["", "range", *self._cells(self.average_and_range)],
        ]

    def _cells(self, found: Variation) -> list[str]:
        spreads = (found.repeatability, found.reproducibility, found.gauge, found.parts)
        shares = (found.percent_gauge, 100 * 6 * found.gauge / self.tolerance)
        return [
            *(engineering(each, self.unit, 4) if is_number(each) else "-" for each in spreads),
            *(f"{share:.2f} %" if share > 0 else "-" for share in shares),
            str(found.distinct_categories or "-"),
        ]


@dataclass(frozen=True)
class GaugeStudy:
    results: list[Gauged]
    notes: list[str]

    def lines(self) -> list[str]:
        """The table, its legend, and what was left out."""
        head = ["quantity", "method", "EV", "AV", "GRR", "PV", "of total", "of tolerance", "ndc"]
        table = aligned([head, *(row for result in self.results for row in result.rows())])
        designs = dict.fromkeys(
            f"{counted(r.parts, 'part')}, {counted(r.operators, 'operator')}, {r.trials} trials"
            for r in self.results
        )
        return paragraphs(table, [*designs, *LEGEND], self.notes)


def gauge_table(file: Path, tolerance: str | None) -> GaugeStudy:
    """The study in a spreadsheet. `tolerance` is the width between its limits, with a unit."""
    rows, unit = read_gauge_table(file)
    width, its_unit = (math.inf, unit) if tolerance is None else parse(tolerance)
    if width <= 0 or (its_unit or "") != unit:
        like = f"with a unit, as {file}'s values have: '2 {unit}'" if unit else "with no unit"
        raise ReportError(f"give --tolerance as a positive number {like}")
    try:
        return GaugeStudy([_gauged(file.stem, unit, _study(rows), width)], [])
    except ReportError as error:
        raise ReportError(f"{file}: {error}") from None


def gauge_runs(folders: Iterable[Path]) -> GaugeStudy:
    """A part is a serial number, and each finished run is a trial."""
    archive = read_archive(folders)
    notes = [*filter(None, [SOURCES.get(archive.require_one_source())]), *archive.notes]
    records = [run.record for run in archive.runs]
    notes += [f"left out: {each.run_id} is {each.outcome}" for each in records if not each.finished]
    finished = {place: each for place, each in enumerate(records) if each.finished}
    serials = [each.serial for each in finished.values()]
    parts = units_of(serials, notes) if any(serials) else ["(no serial)"] * len(serials)
    runs = pd.DataFrame(
        [(part, r.operator, r.run_id) for part, r in zip(parts, finished.values(), strict=True)],
        index=list(finished),
        columns=["part", "operator", "run_id"],
    )
    rows = archive.frame.join(runs[runs["part"] != ""], on="run", how="inner")
    results = []
    obstacles: dict[str, list[str]] = {}
    key: Any
    for key, group in rows.groupby(CHARACTERISTIC, sort=False):
        label = f"{key[0]}: {archive.label(*key[:3])}"
        try:
            results.append(_gauged(label, key[3], _study(_trials(group)), _tolerance(group)))
        except ReportError as error:
            obstacles.setdefault(str(error), []).append(label)
    if not results:
        for why in sorted(obstacles, key=lambda why: why in (_TEXT, _SAME)):  # the mendable first
            raise ReportError(f"{_some(obstacles[why])}: {why}")
        raise ReportError("no finished run has a value; repeat the runs")
    notes += [f"left out {_some(labels)}: {why}" for why, labels in obstacles.items()]
    return GaugeStudy(results, notes)


def _some(labels: list[str]) -> str:
    return labels[0] + (f" and {len(labels) - 1} more" if len(labels) > 1 else "")


def _trials(group: pd.DataFrame) -> pd.DataFrame:
    if lacking := list(dict.fromkeys(group["run_id"][~group["value"].map(is_number)])):
        if group["text"].notna().all():
            raise ReportError(_TEXT)
        raise ReportError(
            f"no number in run {_some(lacking)}; move such runs out of the study, and repeat them"
        )
    return group.groupby(["part", "operator", "run"], as_index=False)[["value"]].mean()


def _tolerance(group: pd.DataFrame) -> float:
    return float(group["high"].iloc[-1] - group["low"].iloc[-1]) or math.inf


def _study(rows: pd.DataFrame) -> Study:
    _check_balance(rows)
    shape = rows["part"].nunique(), rows["operator"].nunique(), -1
    study = rows.sort_values(["part", "operator"])["value"].to_numpy(float).reshape(shape)
    if not np.ptp(study):
        raise ReportError(_SAME)
    return study


def _check_balance(rows: pd.DataFrame) -> None:
    counts = rows.groupby(["part", "operator"]).size()
    usual = max(2, int(counts.mode().max()))
    for part in rows["part"].unique():
        for operator in rows["operator"].unique():
            if (found := counts.get((part, operator), 0)) != usual:
                raise ReportError(
                    f"part {part!r} has {counted(found, 'trial')} by operator {operator!r}, not "
                    f"{usual}; each operator must measure each part equally often, at least twice, "
                    "so add trials or take some out"
                )


def _gauged(quantity: str, unit: str, study: Study, tolerance: float) -> Gauged:
    parts, operators, trials = study.shape
    methods = anova(study), average_and_range(study)
    return Gauged(quantity, unit, parts, operators, trials, tolerance, *methods)
