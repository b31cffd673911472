"""Turns voltages into edges, as a comparator with hysteresis would."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from drivers.edges import Edges, Level, Ticks, Traces
from drivers.errors import InputError
from drivers.recordings.comparator import HYSTERESIS, Crossings, compare
from drivers.recordings.levels import Levels, count_runts, find_levels, is_noise, lone_strays
from drivers.recordings.options import Options
from drivers.recordings.recording import Samples, Timeline, Volts
from drivers.units import engineering

_TTL_THRESHOLD = 1.4  # volts: settles whether a flat trace is high or low
_FINER = 1000  # ticks to a sample, for interpolated times


def digitise(
    channels: Mapping[str, Edges | Samples], timeline: Timeline, options: Options
) -> Traces:
    """Edges for all channels, in ticks fine enough to hold crossings between samples."""
    waves = {name: each for name, each in channels.items() if isinstance(each, Samples)}
    for name, wave in waves.items():
        if not len(wave.volts) or not np.isfinite(wave.volts).all():
            raise InputError(f"channel {name!r} has samples that are not numbers")
    if not waves:
        return {name: each for name, each in channels.items() if isinstance(each, Edges)}
    options.used.add("threshold")
    finer = _finer(timeline) if any(not wave.held for wave in waves.values()) else 1
    fine = replace(
        timeline,
        start=timeline.start * finer,
        stop=timeline.stop * finer,
        tick=timeline.tick / finer,
    )
    bounds = _pin_bounds(list(waves.values()), options) if options.three_level else None
    traces = {}
    for name, each in channels.items():
        if isinstance(each, Edges):
            ticks = each.ticks * finer if finer > 1 else each.ticks
            traces[name] = replace(
                each, ticks=ticks, start=fine.start, stop=fine.stop, tick=fine.tick
            )
        else:
            steps = _three(name, each, options, *bounds) if bounds else _two(name, each, options)
            traces[name] = fine.edges(_times(steps[0], each, timeline, finer), steps[1])
    return traces


def _finer(timeline: Timeline) -> int:
    fine_already = 2 * timeline.stamp_error / timeline.tick >= _FINER
    return 1 if fine_already or max(-timeline.start, timeline.stop) > 2**62 // _FINER else _FINER


def _times(places: NDArray[np.float64], wave: Samples, timeline: Timeline, finer: int) -> Ticks:
    if wave.ticks is None:
        return timeline.start * finer + np.rint(places * finer).astype(np.int64)
    before: Ticks = wave.ticks[places.astype(int)] * finer
    after: Ticks = wave.ticks[np.ceil(places).astype(int)] * finer
    between: Ticks = np.rint(places % 1 * (after - before)).astype(np.int64)
    return after if wave.held else before + between


def _two(
    name: str, wave: Samples, options: Options
) -> tuple[NDArray[np.float64], NDArray[np.int8]]:
    if options.threshold is None:
        crossings = _at_its_own_level(name, wave, options)
    else:
        crossings = _at_threshold(name, wave, options.threshold, options)
    return _steps([crossings], [Level.LOW, Level.HIGH])


def _at_threshold(name: str, wave: Samples, threshold: float, options: Options) -> Crossings:
    volts = wave.volts
    if not volts.min() < threshold < volts.max():
        volts = _overloads_apart(wave, 2 * abs(threshold - float(np.median(volts))))
    levels = find_levels(volts)
    if not levels.low < threshold < levels.high:
        levels = Levels(float(volts.min()), float(volts.max()))
    if levels.swing and not levels.low < threshold < levels.high:
        options.remark(
            f"{name} stays between {_shown(levels.low, wave)} and {_shown(levels.high, wave)}, "
            f"and never crosses the --threshold of {_shown(threshold, wave)}"
        )
    reach = max(0, min(threshold - levels.low, levels.high - threshold))
    return compare(volts, threshold, min(HYSTERESIS * levels.swing, reach / 2))


def _at_its_own_level(name: str, wave: Samples, options: Options) -> Crossings:
    volts = wave.volts
    clipped = None if wave.overloads is None else wave.overloads != 0
    if clipped is not None and clipped.sum() > 2 and is_noise(volts[~clipped]):
        # Only one of its levels is in range.
        volts = _overloads_apart(wave, max(_TTL_THRESHOLD, 10 * float(np.ptp(volts))))
    levels = find_levels(volts)
    volts, strays = _without_strays(name, wave, volts, levels, clipped)
    if is_noise(np.clip(volts, levels.low - levels.swing, levels.high + levels.swing)):
        if span := float(np.ptp(volts)):
            options.remark(
                f"{name} was taken for noise, of {_shown(span, wave, 2)} peak to peak, and "
                "has no edges; if it is a signal, give --threshold"
            )
        return Crossings(levels.middle > _TTL_THRESHOLD, np.zeros(0))
    if strays:
        options.remark(strays)
    if runts := count_runts(volts, levels):
        options.remark(
            f"{name} has {runts:,} pulse{'s' * (runts > 1)} too weak to switch halfway between "
            f"{_its(levels, wave)}, and so left out; to switch elsewhere, give --threshold"
        )
    return compare(volts, levels.middle, HYSTERESIS * levels.swing)


def _without_strays(
    name: str, wave: Samples, volts: Volts, levels: Levels, clipped: NDArray[np.bool_] | None = None
) -> tuple[Volts, str]:
    """The trace with each stray sample replaced by a neighbour, and a remark if there were any."""
    if not len(strays := lone_strays(volts, levels, clipped)):
        return volts, ""
    worst = float(max(volts[strays], key=lambda stray: abs(stray - levels.middle)))
    overload = clipped is not None and clipped[strays].any()
    volts, beside = volts.copy(), np.pad(volts, 1, "reflect")
    volts[strays] = np.median([beside[strays], volts[strays], beside[strays + 2]], axis=0)
    return volts, (
        f"{name} has {len(strays):,} stray sample{'s' * (len(strays) > 1)}, out to "
        f"{'an overload' if overload else _shown(worst, wave)}, set aside as far from "
        f"{_its(levels, wave)}; --threshold keeps every sample"
    )


def _its(levels: Levels, wave: Samples) -> str:
    return f"its levels of {_shown(levels.low, wave)} and {_shown(levels.high, wave)}"


def _overloads_apart(wave: Samples, by: float) -> Volts:
    """An overload stands at the highest or lowest value seen, but is further out."""
    return wave.volts if wave.overloads is None else wave.volts + by * wave.overloads


def _shown(value: float, wave: Samples, digits: int = 3) -> str:
    return engineering(value, wave.unit, digits)


def _three(
    name: str, pin: Samples, options: Options, rest: float, reach: float
) -> tuple[NDArray[np.float64], NDArray[np.int8]]:
    volts = pin.volts
    if options.threshold is None and not pin.held:
        volts, strays = _without_strays(name, pin, volts, Levels(rest - reach, rest + reach))
        if strays:
            options.remark(strays)
    both = [compare(volts, rest + side * reach / 2, HYSTERESIS * reach) for side in (-1, 1)]
    return _steps(both, [Level.LOW, Level.FLOATING, Level.HIGH])


def _pin_bounds(pins: list[Samples], options: Options) -> tuple[float, float]:
    """Where the pins float, which they mostly do, and how far from there they are driven.

    A loaded pin stops well short of the rails, so thirds of the supply would misread it.
    """
    rest = options.threshold
    if rest is None:
        rest = float(np.median([_usual_volts(pin) for pin in pins]))
    peak, top = max(((_peak(pin), pin.volts) for pin in pins), key=lambda each: each[0])
    driven = top[top >= min(peak, rest + (peak - rest) / 3)]
    return rest, max(float(np.median(driven)) - rest, abs(rest) / 3)


def _peak(pin: Samples) -> float:
    """The highest voltage but for a few strays."""
    spared = 0 if pin.held or len(pin.volts) < 100 else max(2, len(pin.volts) // 2000)
    return float(np.partition(pin.volts, -1 - spared)[-1 - spared])


def _usual_volts(pin: Samples) -> float:
    if not pin.held or pin.ticks is None or pin.ticks[0] == pin.ticks[-1]:
        return float(np.median(pin.volts))
    return float(
        np.quantile(pin.volts[:-1], 0.5, weights=np.diff(pin.ticks), method="inverted_cdf")
    )


def _steps(
    comparators: list[Crossings], levels: list[Level]
) -> tuple[NDArray[np.float64], NDArray[np.int8]]:
    """The level at the start and after each crossing, by how many comparators are high."""
    places = np.concatenate([[0.0], *(each.places for each in comparators)])
    moves = [1 - 2 * ((np.arange(len(each.places)) + each.starts_high) % 2) for each in comparators]
    start = sum(each.starts_high for each in comparators)
    order = np.argsort(places, kind="stable")
    return places[order], np.array(levels, np.int8)[
        np.concatenate([[start], *moves])[order].cumsum()
    ]
