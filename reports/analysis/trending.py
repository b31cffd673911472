"""Yield, capability and drift over many runs. Each source is a population of its own."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
from scipy.special import ndtr

from drivers.reading import COVERAGE_FACTOR
from drivers.units import OVERLOAD, engineering
from reports.analysis.yields import (
    OF_THE_UNIT,
    Cause,
    Yield,
    attempt_of,
    pareto,
    units_of,
    yield_of,
)
from reports.digest import SOURCES
from reports.loading import Archive, read_archive
from reports.statistics import capability
from reports.statistics.capability import ControlChart, Index, Values
from reports.statistics.risk import Risks, global_risks
from reports.terminal import aligned, counted, paragraphs

FALSE_DRIFT = 0.01
"""The chance that any of a steady process's quantities is said to drift."""
HEADINGS = ["quantity", "n", "mean", "σ", "Cp", "Cpk", "Pp", "Ppk", "signs"]
ONE_UNIT = "Every run of one unit: this shows the bench over time, not the process."
EACH_UNIT = "Each unit's first value, against the latest limits; 95 % intervals in brackets."


@dataclass(frozen=True)
class Characteristic:
    """One quantity under one set of conditions, held to the limits of the latest run."""

    plan: str
    name: str
    conditions: str
    unit: str
    label: str
    n: int
    low: float
    high: float
    mean: float
    sigma_within: float
    sigma_overall: float
    cp: Index | None
    cpk: Index | None
    pp: Index | None
    ppk: Index | None
    control_low: float
    control_high: float
    out_of_control: int
    drift: float
    drift_p: float
    drifting: bool
    skewed: bool
    false_accept: float | None
    false_reject: float | None
    chart: ControlChart
    units_out_of_control: list[str]
    """The serial of each such point, or the first and last of its subgroup."""

    @property
    def signs(self) -> str:
        """Its drift, its points out of control and its skew, in words."""
        signs = {
            f"drifts by {engineering(self.drift, self.unit, 2)}": self.drifting,
            f"{self.out_of_control} out of control": self.out_of_control,
            "skewed": self.skewed,
        }
        return ", ".join(sign for sign, shown in signs.items() if shown)

    def cells(self) -> list[str]:
        """Its line of the table, under HEADINGS."""
        return [
            f"{self.plan}: {self.label}",
            str(self.n),
            engineering(self.mean, self.unit, 5),
            engineering(self.sigma_overall, self.unit, 2),
            *map(_index, (self.cp, self.cpk, self.pp, self.ppk)),
            self.signs,
        ]


def _index(index: Index | None) -> str:
    if index is None:
        return "-"
    if index.low > 100:
        return "> 100"
    places = 2 if abs(index.value) < 10 else 0
    return f"{index.value:.{places}f} ({index.low:.{places}f}–{index.high:.{places}f})"


@dataclass(frozen=True)
class Population:
    """The runs of one source."""

    source: str
    runs: int
    basis: str
    yields: Yield
    pareto: list[Cause]
    characteristics: list[Characteristic]

    @property
    def title(self) -> str:
        return f"{counted(self.runs, 'run')}, {SOURCES.get(self.source, self.source)}"

    def lines(self) -> list[str]:
        """Its yield, its Pareto and its capabilities, for the terminal."""
        causes = [[c.cause, str(c.units), f"{100 * c.cumulative:.0f} %"] for c in self.pareto]
        table = [each.cells() for each in self.characteristics]
        return paragraphs(
            [self.title, *self.yields.lines()],
            aligned([["failure", "units", "cumulative"], *causes]) if causes else [],
            [*aligned([HEADINGS, *table]), self.basis] if table else [],
        )


@dataclass(frozen=True)
class Trend:
    populations: list[Population]
    subgroup: int
    notes: list[str]

    def lines(self) -> list[str]:
        return paragraphs(*(population.lines() for population in self.populations), self.notes)


def trend_of(folders: Iterable[Path], subgroup: int = 1) -> Trend:
    """The trend of all runs below these folders. `subgroup` units make a chart's point."""
    archive = read_archive(folders)
    records = [run.record for run in archive.runs]
    archive.notes += [f"{record.run_id}: {line}" for record in records for line in record.left_on]
    sources = sorted({record.source for record in records})
    return Trend([_population(archive, s, subgroup) for s in sources], subgroup, archive.notes)


def _population(archive: Archive, source: str, subgroup: int) -> Population:
    places = [place for place, run in enumerate(archive.runs) if run.record.source == source]
    units = units_of([archive.runs[place].record.serial for place in places], archive.notes)
    boards, basis = _samples(archive, zip(places, units, strict=True))
    found = list(_characteristics(archive, boards, basis, subgroup))
    found.sort(key=lambda each: each.ppk.value if each.ppk else math.inf)
    return Population(source, len(places), basis, *_counted(archive, places, units), found)


def _counted(archive: Archive, places: list[int], units: list[str]) -> tuple[Yield, list[Cause]]:
    """No file of values is read again, unless a test was retried."""
    bad, rows = defaultdict(set), archive.frame[archive.frame["verdict"].isin(OF_THE_UNIT)]
    for place, plan, name, verdict in rows[["run", "plan", "name", "verdict"]].to_numpy():
        bad[place].add((plan, name, verdict))
    attempts = [attempt_of(archive.runs[at], "", archive.notes, bad.get(at, ())) for at in places]
    return yield_of(attempts, units), pareto(attempts, units)


def _samples(archive: Archive, units: Iterable[tuple[int, str]]) -> "tuple[pd.Series[Any], str]":
    """Which runs count as one sample. A retest is no new sample of the process."""
    boards = {at: unit for at, unit in units if unit and archive.runs[at].record.finished}
    if len(set(boards.values())) == 1 and archive.runs[min(boards)].record.serial:
        return pd.Series(list(boards), index=list(boards)), ONE_UNIT
    return pd.Series(boards, dtype=object), EACH_UNIT


def _characteristics(
    archive: Archive, boards: "pd.Series[Any]", basis: str, subgroup: int
) -> Iterator[Characteristic]:
    """`boards` is the unit of each run that counts. No copy is made of all rows at once."""
    frame = archive.frame
    counts = (frame["run"].isin(boards.index) & (frame["value"].abs() < OVERLOAD)).to_numpy()
    groups = {key: at[counts[at]] for key, at in archive.places.items() if counts[at].any()}
    records = (run.record for run in archive.runs)
    serials = pd.Series(
        [r.serial if r.serial and basis == EACH_UNIT else r.run_id for r in records]
    )
    for (plan, name, conditions, unit), places in groups.items():
        rows = frame.iloc[places]
        per_run = rows.groupby("run")[["value", "uncertainty"]].mean()
        firsts = per_run[~boards[per_run.index].duplicated()].assign(serial=serials)
        if len(firsts) >= 2 * subgroup and firsts["value"].nunique() > 1:
            limits = float(rows["low"].iloc[-1]), float(rows["high"].iloc[-1])
            names = plan, name, conditions, unit, archive.label(plan, name, conditions)
            yield _describe(names, firsts, limits, subgroup, FALSE_DRIFT / len(groups))


def _describe(
    names: tuple[str, str, str, str, str],
    units: pd.DataFrame,
    limits: tuple[float, float],
    subgroup: int,
    significance: float,
) -> Characteristic:
    values = units["value"].to_numpy(float)
    n, mean, overall = len(values), float(values.mean()), float(values.std(ddof=1))
    chart = capability.control_chart(values, subgroup)
    serials = units["serial"].to_numpy()
    drift, p = capability.drift(values)
    risks = _risks(mean, overall, float(units["uncertainty"].median()), *limits)
    return Characteristic(
        *names,
        n=n,
        low=limits[0],
        high=limits[1],
        mean=mean,
        sigma_within=chart.sigma,
        sigma_overall=overall,
        cp=capability.potential(chart.sigma, n, *limits),
        cpk=capability.achieved(mean, chart.sigma, n, *limits),
        pp=capability.potential(overall, n, *limits),
        ppk=capability.achieved(mean, overall, n, *limits),
        control_low=chart.low,
        control_high=chart.high,
        out_of_control=int(chart.outside.sum()),
        drift=drift,
        drift_p=p,
        drifting=p < significance,
        skewed=capability.is_skewed(values),
        false_accept=risks.false_accept if risks else None,
        false_reject=risks.false_reject if risks else None,
        chart=chart,
        units_out_of_control=[
            " to ".join(dict.fromkeys(serials[[at * subgroup, (at + 1) * subgroup - 1]]))
            for at in chart.outside.nonzero()[0]
        ],
    )


def _risks(mean: float, sigma: float, expanded: float, low: float, high: float) -> Risks | None:
    if not 0 < expanded < math.inf or (math.isinf(low) and math.isinf(high)):
        return None

    def process(values: Values) -> Values:
        return ndtr((values - mean) / sigma)

    return global_risks(process, expanded / COVERAGE_FACTOR, low, high, guard=expanded)
