"""The figures of `rig timing` as tables for a terminal."""

import math
from collections.abc import Iterator, Sequence

from drivers.reading import Reading
from drivers.units import engineering
from reports.terminal import aligned, paragraphs
from rig.cli.timing_figures import Figures
from rig.signals.timing import Spread

_Row = Sequence[str]
# Each one's label, and its floor as a multiple of a period's.
_SPREADS = {
    "period_jitter": ("period", 1),
    "cycle_to_cycle_jitter": ("cycle to cycle", 2),
    "time_interval_error": ("time interval error", 1),
    "delay_jitter": ("delay", 1),
}


def channel_list(figures: Figures) -> list[str]:
    """The lines that list a recording's channels."""
    rows = [
        (
            each["channel"],
            f"{each['rising_edges']:,}",
            f"{each['falling_edges']:,}",
            _time(each["period_median"]),
        )
        for each in figures["channels"]
    ]
    heading = ("channel", "rising", "falling", "median period")
    return [
        *paragraphs(aligned([heading, *rows])),
        "",
        *_remarks(figures),
        "Choose one with --channel.",
    ]


def table(figures: Figures) -> list[str]:
    """The lines for one channel."""
    parts = [_capture(figures), _signal(figures), _spreads(figures), _split(figures)]
    return paragraphs(*(aligned(list(part)) for part in parts), _remarks(figures))


def _remarks(figures: Figures) -> list[str]:
    return [f"Note: {remark}." for remark in figures["remarks"]]


def _capture(figures: Figures) -> Iterator[_Row]:
    yield "channel", f"{figures['channel']}, for {_time(figures['seconds'])}"
    yield "edges", f"{figures['rising_edges']:,} rising, {figures['falling_edges']:,} falling"
    yield "timing floor", _time(figures["timing_floor"], 2)


def _signal(figures: Figures) -> Iterator[_Row]:
    if figures["periodic"]:
        yield "period", f"{figures['period']} ({engineering(1 / figures['period'].value, 'Hz')})"
        yield "jitter", f"{_bounded(figures['jitter_rms'])} RMS"
        yield "missed", f"{figures['missed']:,}"
        if figures["stalls"]:
            longest = f"the longest such period {_time(figures['longest_stall'])}"
            yield "stalls", f"{figures['stalls']:,}, {longest}: in the jitter, but not in its split"
        yield "extra", f"{figures['bounces']:,} from bounce, {figures['glitches']:,} glitches"
    elif figures["rising_edges"] > 1:
        mean, median, sd = (_time(figures[f"period_{each}"]) for each in ("mean", "median", "sd"))
        yield "rise to rise", f"mean {mean}, median {median}, standard deviation {sd}"
        yield "jitter", "not measured: too few pulses keep a steady beat"
    if math.isfinite(figures["width"].value):
        duty = f" (duty {100 * figures['duty'].value:.4g} %)" if figures["periodic"] else ""
        yield "width", f"{figures['width']}{duty}"
    if "delay" in figures:
        delay = f"{figures['delay']}" if figures["delay_pairs"] else "unknown"
        yield "delay", f"{delay} to {figures['delay_to']}, from {figures['delay_pairs']:,} pairs"
    if figures["unknown_spells"] and figures["falling_edges"]:
        yield "level unknown", f"{figures['unknown_spells']:,} times: edges may be lost"


def _spreads(figures: Figures) -> Iterator[_Row]:
    if known := [key for key in _SPREADS if key in figures and math.isfinite(figures[key].rms)]:
        yield "jitter of", "RMS", "peak to peak", "50 %", "95 %", "99 %"
    for key in known:
        yield _SPREADS[key][0], *_spread(figures[key], figures["timing_floor"] * _SPREADS[key][1])


def _spread(spread: Spread, floor: float) -> Iterator[str]:
    yield _above(spread.rms, floor)
    yield _above(spread.peak_to_peak, 2.5 * floor)  # extremes find the timestamps' worst case
    yield from (_above(each, floor) for each in (spread.p50, spread.p95, spread.p99))


def _above(seconds: float, floor: float) -> str:
    return _time(seconds, 3) if seconds > floor else f"≤ {_time(floor, 2)}"


def _allan(point: dict[str, float], timing_floor: float) -> str:
    floor = timing_floor / point["tau"]
    value = f"{point['value']:.2g}" if point["value"] > floor else f"≤ {floor:.2g}"
    return f"{value} at {_time(point['tau'], 3)}"


def _split(figures: Figures) -> Iterator[_Row]:
    if figures["periodic"] and math.isfinite(figures["random_jitter"].value):
        yield "alternation", _bounded(figures["alternation"])
        for tone in figures["tones"]:
            yield "tone", f"{tone.amplitude} at {tone.frequency}"
        yield "random", f"{_bounded(figures['random_jitter'])} RMS"
        yield "drift", _bounded(figures["drift"])
    if points := figures.get("allan_deviation"):
        ends = points[:1] + points[1:][-1:]
        yield "Allan deviation", ", ".join(_allan(each, figures["timing_floor"]) for each in ends)


def _bounded(reading: Reading) -> str:
    return (
        str(reading) if reading.value else f"≤ {engineering(reading.uncertainty, reading.unit, 2)}"
    )


def _time(seconds: float, digits: int = 4) -> str:
    return engineering(seconds, "s", digits) if math.isfinite(seconds) else "-"
