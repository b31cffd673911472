"""The picture that `rig timing --plot` draws."""

from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, MaxNLocator, NullFormatter

from drivers.errors import InputError
from drivers.units import engineering
from rig.signals.sampling import Floats
from rig.signals.timing import Rhythm, Timing

_KINDS = (".png", ".svg", ".pdf")
_MAX_POINTS = 4000
_MARK = "tab:red"


def draw(timing: Timing, title: str, path: Path) -> None:
    """Writes the periods, their histogram and spectrum, and the Allan deviation."""
    if path.suffix.lower() not in _KINDS:
        raise InputError(f"{path}: a plot's name must end in one of {', '.join(_KINDS)}")
    if not len(timing.intervals):
        raise InputError("there is nothing to plot: the channel rises fewer than two times")
    figure = Figure(figsize=(11, 7), layout="constrained")
    figure.suptitle(title, parse_math=False)
    over_time, histogram, spectrum, allan = figure.subplots(2, 2).flat
    _periods(over_time, histogram, timing)
    _spectrum(spectrum, timing.rhythm)
    _allan(allan, timing.rhythm, timing.floor)
    try:
        figure.savefig(path, dpi=110)
    except OSError as error:
        raise InputError(f"{path}: cannot write it: {error.strerror}") from error


def _periods(over_time: Axes, histogram: Axes, timing: Timing) -> None:
    """Plots the periods, less their mean if there is a beat, or the axis would be all digits."""
    starts, periods, label = timing.rising[:-1], timing.intervals, "rise to rise"
    if rhythm := timing.rhythm:
        mean = rhythm.train.period.value
        starts = rhythm.beat.ticks[:-1][np.diff(rhythm.beat.numbers) == 1]
        periods, label = rhythm.beat.periods - mean, f"period − {engineering(mean, 's', 7)}"
    seconds = (starts - timing.edges.start) * float(timing.edges.tick)
    shown = _extremes(periods)
    over_time.plot(seconds[shown], periods[shown], ".", markersize=3)
    _label(over_time, "Periods", ("time", "s"), (label, "s"))
    histogram.hist(periods, _bins(periods, 2 * timing.edges.stamp_error), rwidth=0.9)
    _label(histogram, "Histogram", (label, "s"), ("periods", ""))


def _extremes(values: Floats) -> list[int]:
    """The lowest and highest of each stretch, so that thinning a long series hides no outlier."""
    stretches = np.array_split(np.arange(len(values)), min(len(values), _MAX_POINTS))
    picks = (np.argmin, np.argmax)
    return sorted({int(each[pick(values[each])]) for each in stretches for pick in picks})


def _bins(periods: Floats, sample: float) -> list[float]:
    """A whole number of samples wide, or rounding would show as a comb."""
    span = float(np.ptp(periods))
    width = sample * max(1, np.ceil(span / 50 / sample)) if sample else span / 50 or 1e-9
    first = float(periods.min()) - (sample or width) / 2
    return [first + width * each for each in range(int((periods.max() - first) / width) + 2)]


def _spectrum(axes: Axes, rhythm: Rhythm | None) -> None:
    if not rhythm or not rhythm.split.amplitudes.any():
        return _absent(axes, "Spectrum", "needs 16 periods in step, with some jitter")
    split = rhythm.split
    shown = _extremes(split.amplitudes)
    axes.plot(split.frequencies[shown], split.amplitudes[shown], linewidth=0.8)
    tones = np.array([(each.frequency.value, each.amplitude.value) for each in split.tones])
    if len(tones):
        axes.plot(*tones.T, "o", color=_MARK, fillstyle="none", label="tone")
    if size := split.alternation.value:
        axes.plot(
            0.5 / rhythm.train.period.value,
            size,
            "s",
            color=_MARK,
            fillstyle="none",
            label="alternation",
        )
    if len(tones) or size:
        axes.legend()
    return _label(axes, "Spectrum of the periods", ("frequency", "Hz"), ("amplitude", "s"))


def _allan(axes: Axes, rhythm: Rhythm | None, floor: float) -> None:
    if not rhythm or not any(rhythm.allan.values()):
        return _absent(axes, "Allan deviation", "needs a steady beat, with some jitter")
    spans = np.array(list(rhythm.allan))
    axes.loglog(spans, list(rhythm.allan.values()), "o-")
    axes.set_ylim(min(filter(None, rhythm.allan.values())) / 3, max(rhythm.allan.values()) * 3)
    if floor / spans[0] > axes.get_ylim()[0]:
        axes.loglog(spans, floor / spans, "--", color="grey", label="the capture's floor")
        axes.legend()
    axes.xaxis.set_minor_formatter(NullFormatter())
    return _label(axes, "Allan deviation", ("averaging time", "s"), ("fraction of the rate", ""))


def _label(axes: Axes, title: str, *labels: tuple[str, str]) -> None:
    axes.set_title(title, loc="left")
    axes.grid(alpha=0.3)
    if axes.get_xscale() == "linear":
        axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5]))
    for axis, (text, unit) in zip((axes.xaxis, axes.yaxis), labels, strict=True):
        axis.set_label_text(text)
        if unit:
            axis.set_major_formatter(EngFormatter(unit))


def _absent(axes: Axes, title: str, reason: str) -> None:
    axes.set_title(title, loc="left")
    axes.set(xticks=[], yticks=[])
    axes.text(0.5, 0.5, reason, ha="center", color="grey")
