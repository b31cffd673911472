"""Plots the series that plans hand over: y against x, values in order, and timing diagrams."""

import math
from collections import Counter
from typing import NamedTuple

from drivers.units import PREFIXES, SI_UNITS, is_number, symbol
from reports.conditions import decode, labelled
from reports.csv_files import original, read_cells, read_header
from reports.errors import ReportError
from reports.pages import scales
from reports.pages.chart import DOT, GREY, INK, Chart, Plot, Stroke
from reports.pages.scales import Scale
from reports.pages.thinning import extremes
from reports.pages.timing_plot import Pulse, timing_diagram
from reports.run_record import Series
from reports.series import PULSE_COLUMNS, series_path
from reports.stored_run import StoredRun, number

MAX_MARKERS = 100
HISTOGRAM_WIDTH = 50
_UNITS = {prefix + unit for prefix in (*PREFIXES.values(), "u") for unit in (*SI_UNITS, "ohm")}
_UNITS |= {"degC", "°C", "deg", "pct", "%", "ppm", "dB", "dBm", "rpm", "Ah", "mAh", "Wh"}


class Column(NamedTuple):
    """If its cells are text, `words` has each once, and `values` are places among them."""

    name: str
    unit: str
    values: list[float]
    words: list[str]


def series_plots(run: StoredRun, series: Series) -> list[Plot]:
    """A plot for each column but the first, or for the only one. Raises ReportError."""
    path, simulated = series_path(run.folder, series.number), run.record.source == "simulated"
    units = run.record.condition_units.get(series.plan, {})
    title = labelled(series.name, decode(series.conditions), units)
    if set(header := read_header(path)) >= set(PULSE_COLUMNS):
        try:
            pulses = [
                Pulse(original(lane), number(start, math.nan), number(end, math.nan))
                for lane, start, end in read_cells(path, PULSE_COLUMNS)
            ]
        except ValueError as error:
            raise ReportError(f"{path} cannot be plotted ({error})") from error
        charts = [(timing_diagram(pulses), "")] if pulses else []
    else:
        cells = zip(*read_cells(path, header), strict=True)
        charts = _charts([_column(*each) for each in zip(header, cells, strict=False)])
    return [Plot(title, caption, [chart.uri(simulated=simulated)]) for chart, caption in charts]


def _column(heading: str, cells: tuple[str, ...]) -> Column:
    name, _, unit = original(heading).rpartition("_")
    name, unit = (name, symbol(unit)) if name and unit in _UNITS else (original(heading), "")
    try:
        return Column(name, unit, [float(number(cell, math.nan)) for cell in cells], [])
    except ValueError:
        places = {cell: float(place) for place, cell in enumerate(dict.fromkeys(cells))}
        return Column(name, unit, [places[cell] for cell in cells], list(map(original, places)))


def _charts(columns: list[Column]) -> list[tuple[Chart, str]]:
    drawable = [column for column in columns if any(map(is_number, column.values))]
    if len(drawable) == 1:
        return [_in_order(drawable[0])]
    return [_against(drawable[0], column) for column in drawable[1:]]


def _scale(column: Column, values: list[float]) -> Scale:
    if column.words:
        return scales.of_words(column.words, column.name)
    return scales.linear([min(values, default=0), max(values, default=0)], column.name, column.unit)


def _against(x: Column, y: Column) -> tuple[Chart, str]:
    pairs = [pair for pair in zip(x.values, y.values, strict=True) if all(map(is_number, pair))]
    xs, ys = [pair[0] for pair in pairs], [pair[1] for pair in pairs]
    is_log = not x.words and scales.is_geometric(xs)
    chart = Chart(
        scales.logarithmic(xs, x.name, x.unit) if is_log else _scale(x, xs), _scale(y, ys)
    )
    points = [pairs[place] for place in extremes(ys)]
    is_curve = not x.words and sorted(xs) in (xs, xs[::-1])
    if is_curve:
        chart.lines([points], INK)
    if not is_curve or len(points) <= MAX_MARKERS:
        chart.marks(points, DOT, INK, filled=True)
    return chart, f"{y.name} against {x.name}, {len(pairs):,} points."


def _in_order(column: Column) -> tuple[Chart, str]:
    numbered = [(n, value) for n, value in enumerate(column.values, start=1) if is_number(value)]
    values = [value for _, value in numbered]
    x = scales.linear([0, len(column.values)], "number", whole=True)
    chart = Chart(x, _scale(column, values), aside=HISTOGRAM_WIDTH)
    chart.marks([numbered[place] for place in extremes(values)], DOT, INK, filled=True)
    chart.strokes.append(_histogram(chart, values))
    return chart, f"{len(values):,} values in order, and their histogram."


def _histogram(chart: Chart, values: list[float]) -> Stroke:
    """Draws a histogram on its side, to the right of the axes."""
    bins = min(40, 8 + len(values) // 8)
    counts = Counter(int(chart.y.share(value) * bins) for value in values)
    height, per_value = (chart.bottom - chart.top) / bins, HISTOGRAM_WIDTH / max(counts.values())
    path = "".join(
        f"M{chart.right + 6} {chart.bottom - place * height:.1f}"
        f"h{max(n * per_value, 0.6):.1f}v{-height:.1f}H{chart.right + 6}z"
        for place, n in counts.items()
    )
    return Stroke(path, GREY, 0.2, fill=GREY)
