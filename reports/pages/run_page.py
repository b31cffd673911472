"""report.html: the verdict, what failed, each plan's plots and values, and what they rest on."""

import math
import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

from drivers.reading import COVERAGE_FACTOR
from reports.blocks import Block, Stretch
from reports.csv_files import visible
from reports.digest import SOURCES, Digest, Tally
from reports.errors import ReportError
from reports.pages import evidence
from reports.pages.attached import Attached, attached_files
from reports.pages.bench_time import bench_time
from reports.pages.chart import Plot
from reports.pages.filling import fill
from reports.pages.series_plot import series_plots
from reports.pages.thinning import Thinned
from reports.pages.value_plot import value_plot
from reports.panel import Panel
from reports.rows import Row
from reports.run_record import replace_file
from reports.stored_run import StoredRun
from reports.verdicts import NOT_PASSED, Verdict

PAGE = "report.html"
MAX_LISTED = 300
MAX_VALUE_PLOTS = 6
MAX_SERIES = 12
MAX_WAVEFORMS = 6


@dataclass
class Section:
    """One plan. A long run shows a sample of its rows, so that the page stays small."""

    tallies: dict[str, Tally] = field(default_factory=dict)
    firsts: dict[str, list[Row]] = field(default_factory=lambda: defaultdict(list))
    plotted: dict[str, Thinned] = field(default_factory=dict)
    plots: list[Plot] = field(default_factory=list)
    attached: list[Attached] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    verdict: Verdict = Verdict.INFO

    def add(self, name: str, stretch: Stretch) -> None:
        """Keeps what will be listed or drawn of a quantity's next rows."""
        self.plotted.setdefault(name, Thinned(stretch.run)).add(stretch)
        room = MAX_LISTED - len(self.firsts[name])
        self.firsts[name] += map(stretch.row, range(min(room, len(stretch))))

    @property
    def listed(self) -> list[Row]:
        """The first rows of each repeated quantity, and its worst, in shares of MAX_LISTED."""
        names = [name for name, rows in self.firsts.items() if len(rows) > 1]
        share = MAX_LISTED if self.repeated <= MAX_LISTED else max(1, MAX_LISTED // len(names))
        return [row for name in names for row in self._first_and_worst(name, share)]

    @property
    def repeated(self) -> int:
        """How many rows belong to quantities that have more than one."""
        return sum(n for tally in self.tallies.values() if (n := tally.verdicts.total()) > 1)

    def _first_and_worst(self, name: str, count: int) -> list[Row]:
        rows, tally = self.firsts[name][:count], self.tallies[name]
        if len(rows) == tally.verdicts.total():
            return rows
        told = {row.message for row in rows if row.verdict in NOT_PASSED}
        return rows + [row for row in tally.problems if row.message not in told]


def write_page(run: StoredRun, *readers: Callable[[Block], object]) -> None:
    """Writes report.html. `readers` are given each block too, which spares them a reading."""
    sections: dict[str, Section] = defaultdict(Section)
    digest = Digest(run, partial(_gather, sections), *readers)
    for (plan, name), tally in digest.tallies.items():
        sections[plan].tallies[name] = tally
    for series in run.record.series:
        sections.setdefault(series.plan, Section())
    for attached in attached_files(run):
        sections[attached.attachment.plan].attached.append(attached)
    for plan, section in sections.items():
        section.verdict = digest.verdict_of(plan)
        _add_plots(run, plan, section)
    page = fill(
        "run.html",
        record=run.record,
        bench=run.record.model_extra or {},
        digest=digest,
        panel=Panel.read(run.folder),
        sections=dict(sorted(sections.items(), key=lambda item: item[1].verdict not in NOT_PASSED)),
        warning=SOURCES.get(run.record.source),
        footer=re.sub(r"[^A-Za-z0-9-]", " ", run.record.run_id),  # it goes into the style sheet
        aside=_aside,
        as_typed=_as_typed,
        time=bench_time(run),
        budgets=list(evidence.budgets(digest)),
        without_guard_band=evidence.without_guard_band(digest),
        unconfirmed=evidence.unconfirmed_accuracy(digest),
    )
    replace_file(run.folder / PAGE, page)


def _gather(sections: dict[str, Section], block: Block) -> None:
    for (plan, name), stretch in block.items():
        sections[plan].add(name, stretch)


def _add_plots(run: StoredRun, plan: str, section: Section) -> None:
    series = [each for each in run.record.series if each.plan == plan]
    waveforms = _waveforms(section)
    for draw in (
        *(partial(series_plots, run, each) for each in series[:MAX_SERIES]),
        *(partial(_waveform_plots, run, row) for row in waveforms[:MAX_WAVEFORMS]),
    ):
        try:
            section.plots += draw()
        except ReportError as error:
            section.notes.append(f"A plot is missing: {error}")
    if len(series) > MAX_SERIES:
        section.notes.append(f"{len(series) - MAX_SERIES} more series are in the folder series/.")
    if len(waveforms) > MAX_WAVEFORMS:
        section.notes.append("More waveforms are in the folder waveforms/.")
    simulated = run.record.source == "simulated"
    for name in _worth_a_plot(section)[:MAX_VALUE_PLOTS]:
        samples, total = section.plotted[name].samples(), section.tallies[name].verdicts.total()
        section.plots.append(value_plot(samples, total, simulated=simulated))


def _waveforms(section: Section) -> list[Row]:
    """Their rows, with what did not pass first."""
    problems = [row for tally in section.tallies.values() for row in tally.problems]
    rows = [*problems, *(row for rows in section.firsts.values() for row in rows)]
    return list({row.waveform: row for row in rows if row.waveform}.values())


def _waveform_plots(run: StoredRun, row: Row) -> list[Plot]:
    from reports.pages.waveform_plot import waveform_plot  # loads NumPy

    return [waveform_plot(run, row)]


def _worth_a_plot(section: Section) -> list[str]:
    """What did not pass, then what passed and varies, then what is only logged and varies."""
    drawable = {n: t for n, t in section.tallies.items() if section.plotted[n].drawable > 1}
    problems = [name for name, tally in drawable.items() if tally.verdict in NOT_PASSED]
    varied = {name: tally for name, tally in drawable.items() if tally.least < tally.most}
    judged = problems + [name for name, tally in varied.items() if tally.verdict is Verdict.PASS]
    return judged + [name for name in varied if name not in judged]


def _as_typed(text: str) -> str:
    """The text with its line breaks, and a picture such as ␍ for each other control character."""
    return "\n".join(map(visible, text.split("\n")))


def _aside(row: Row) -> str:
    """By how much a value failed, or how likely a doubtful one is to be good."""
    is_doubtful = row.verdict is Verdict.INCONCLUSIVE and not row.waveform
    if not is_doubtful or not 0 < (row.uncertainty or 0) < math.inf:
        return row.miss
    from reports.statistics.risk import conformance_probability  # loads NumPy

    u = (row.uncertainty or 0) / COVERAGE_FACTOR
    chance = conformance_probability(row.value, u, row.low, row.high)
    return f"{100 * chance:.0f} % likely within limits"
