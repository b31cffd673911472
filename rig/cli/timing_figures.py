"""The figures that `rig timing` prints, under the names that they have in its JSON."""

import math
from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np

from drivers.edges import Edges, Traces
from drivers.reading import Reading
from rig.signals.timing import Rhythm, Timing, spread_of
from rig.signals.widths import delays, mean_time

Figures = dict[str, Any]

_VERSION = 1


def of_channels(traces: Traces) -> Figures:
    """The counts and periods of each channel, for choosing one."""
    channels = [_as_captured(name, Timing(edges)) for name, edges in traces.items()]
    return {"version": _VERSION, "channels": channels}


def of_channel(name: str, timing: Timing) -> Figures:
    """All that is measured of one channel. Jitter needs a steady beat."""
    return {
        "version": _VERSION,
        **_as_captured(name, timing),
        "width": timing.width,
        "periodic": timing.rhythm is not None,
        **({"duty": timing.duty, **_of_rhythm(timing.rhythm)} if timing.rhythm else {}),
    }


def of_delay(leader: Edges, name: str, follower: Edges) -> Figures:
    """The delay from one channel to another, which is called `name`."""
    seconds = delays(leader, follower)
    return {
        "delay_to": name,
        "delay_pairs": len(seconds),
        "delay": mean_time(seconds, leader),
        "delay_jitter": spread_of(seconds),
    }


def plain(figure: Any) -> Any:
    """The figure as strict JSON holds it, with null for what could not be measured."""
    if isinstance(figure, Reading):
        known = math.isfinite(figure.value)
        return {"value": figure.value, "uncertainty": figure.uncertainty} if known else None
    if is_dataclass(figure):
        return {field.name: plain(getattr(figure, field.name)) for field in fields(figure)}
    if isinstance(figure, dict):
        return {name: plain(each) for name, each in figure.items()}
    if isinstance(figure, list | tuple):
        return [plain(each) for each in figure]
    return None if isinstance(figure, float) and not math.isfinite(figure) else figure


def _as_captured(name: str, timing: Timing) -> Figures:
    intervals = timing.intervals
    return {
        "channel": name,
        "seconds": timing.edges.seconds,
        "timing_floor": timing.floor,
        "rising_edges": len(timing.rising),
        "falling_edges": len(timing.falling),
        "unknown_spells": timing.unknown_spells,
        "period_mean": float(intervals.mean()) if len(intervals) else math.nan,
        "period_median": float(np.median(intervals)) if len(intervals) else math.nan,
        "period_sd": float(intervals.std(ddof=1)) if len(intervals) > 1 else math.nan,
    }


def _of_rhythm(rhythm: Rhythm) -> Figures:
    train, split = rhythm.train, rhythm.split
    return {
        "period": train.period,
        "jitter_rms": train.jitter_rms,
        "jitter_pp": train.jitter_pp,
        "missed": train.missed,
        "stalls": train.stalls,
        "longest_stall": float(rhythm.beat.periods[rhythm.beat.stalled].max(initial=0)) or math.nan,
        "extra": train.extra,
        "bounces": rhythm.beat.bounces,
        "glitches": train.extra - rhythm.beat.bounces,
        "period_jitter": rhythm.period_jitter,
        "cycle_to_cycle_jitter": rhythm.cycle_to_cycle,
        "time_interval_error": rhythm.time_interval_error,
        "drift": split.drift,
        "alternation": split.alternation,
        "tones": split.tones,
        "random_jitter": split.random,
        "allan_deviation": [{"tau": tau, "value": each} for tau, each in rhythm.allan.items()],
    }
