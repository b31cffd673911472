"""The timing of the die's scan loop and the face that it shows, from a capture of one face."""

import math
from dataclasses import dataclass

import numpy as np

from drivers.edges import Edges, Level, Ticks, Traces
from drivers.reading import Reading, rectangular
from rig.devices.led_die.faces import CHANNELS, face_of
from rig.devices.led_die.probe import lit_channels, side_by_side, with_history
from rig.devices.led_die.pulses import Pulses, frame_starts
from rig.signals import mean_of
from rig.signals.sampling import STAMPS, TIMEBASE

_FINER_STAMPS = "capture with finer time stamps, as from a logic analyser"
_NOT_SEEN = Reading(math.nan, math.nan, "s")


@dataclass(frozen=True, kw_only=True)
class Scan:
    """A time that the capture does not show, as when the die is dark, is NaN."""

    slot_width: Reading
    """The mean of the lit slots."""
    shortest_slot: Reading
    longest_slot: Reading
    frame_period: Reading
    longest_frame: Reading
    """The longest that a lit channel waited for its turn. One dropped slot doubles it."""
    duty: Reading
    """The fraction of the time for which a lit channel is on."""
    slot_overlap: Reading
    """The longest that two channels were on together."""
    stray_pulses: int
    """Pulses on a channel that should be dark, and glitches on one that is lit."""
    slots_out_of_order: int
    """Lit slots that are not as far from the one before as their places in the scan say."""
    pattern: str
    face: int
    """0 if the pattern is no face."""
    turned: bool


def analyse_scan(traces: Traces) -> Scan:
    """Takes any capture that `lit_channels` does."""
    channels = list(lit_channels(traces).values())
    capture, pulses = channels[0], [Pulses.of(edges) for edges in channels]
    pattern = _pattern(pulses, capture.stop - capture.start)
    slots = [p.without_glitches() for p, bit in zip(pulses, pattern, strict=True) if bit == "1"]
    widths = _joined([p.widths[p.rose & p.fell] for p in slots])
    # Every channel sees the same frames, so pooling them would count each several times.
    periods = max((np.diff(p.starts[p.rose]) for p in slots), key=len, default=_joined([]))
    slot, frame = _mean(widths, capture), _mean(periods, capture, end_to_end=True)
    face, turned = face_of(pattern)
    return Scan(
        slot_width=_on_timebase(slot, capture),
        shortest_slot=_single(widths.min(), capture) if len(widths) else _NOT_SEEN,
        longest_slot=_longest([p.widths for p in slots], capture),
        frame_period=_on_timebase(frame, capture),
        longest_frame=_longest([p.waits(capture) for p in slots], capture),
        duty=slot / frame,
        slot_overlap=_overlap(channels),
        stray_pulses=sum(len(p.starts) for p in pulses) - sum(len(p.starts) for p in slots),
        slots_out_of_order=_out_of_order(pulses, pattern, frame.value / float(capture.tick)),
        pattern=pattern,
        face=face,
        turned=turned,
    )


def timing_diagram(traces: Traces, seconds: float = 0.012) -> dict[str, list[float | str]]:
    """The first pulses of each channel, as columns for the page. A dark one gets a row of NaN."""
    rows: list[tuple[str, float, float]] = []
    for name, edges in lit_channels(traces).items():
        pulses, tick = Pulses.of(edges), float(edges.tick)
        starts = (pulses.starts - edges.start) * tick
        spans = np.column_stack([starts, starts + pulses.widths * tick])[starts < seconds]
        rows += [(name, start, end) for start, end in spans.tolist() or [(math.nan, math.nan)]]
    return {key: [row[n] for row in rows] for n, key in enumerate(("lane", "start", "end"))}


def _pattern(pulses: list[Pulses], watched: int) -> str:
    """A channel is lit if it is on for half of its fair share, whatever the die's clock."""
    on = [int(p.widths.sum()) for p in pulses]
    share = min(max(on), watched / len(CHANNELS))
    return "".join("01"[ticks > max(share / 2, watched / 100)] for ticks in on)


def _out_of_order(pulses: list[Pulses], pattern: str, frame: float) -> int:
    if math.isnan(frame):
        return 0
    starts, channels = frame_starts(pulses, frame / len(CHANNELS))
    frames = np.diff(starts[np.array(list(pattern))[channels] == "1"]) / frame
    return int(np.sum(abs(frames - np.rint(frames)) > 0.5 / len(CHANNELS)))


def _overlap(channels: list[Edges]) -> Reading:
    ticks, levels = side_by_side(channels)
    several = np.sum([level == Level.HIGH for level in levels], axis=0) > 1
    together = Pulses.of(with_history(channels[0], ticks, several))
    return _single(together.widths.max(initial=0), channels[0]).floored()


def _joined(durations: list[Ticks]) -> Ticks:
    return np.concatenate([np.empty(0, np.int64), *durations])


def _mean(durations: Ticks, capture: Edges, end_to_end: bool = False) -> Reading:
    """Stamps may err alike in every slot, so their error shrinks only where the times abut."""
    if len(durations) < 2:
        return _NOT_SEEN
    mean = mean_of(durations * float(capture.tick), "s")
    stamp = capture.stamp_error / (len(durations) if end_to_end else 1)
    stamps = rectangular(stamp, stamp)
    advice = _FINER_STAMPS if stamps > mean.uncertainty else "capture more frames"
    return mean.widened(STAMPS, stamps).with_advice(advice)


def _longest(durations: list[Ticks], capture: Edges) -> Reading:
    return _single(_joined(durations).max(), capture) if durations else _NOT_SEEN


def _single(ticks: np.int64, capture: Edges) -> Reading:
    """The extreme of many durations picks out the worst stamps, so it carries their full bound."""
    seconds = float(int(ticks) * capture.tick)
    return _on_timebase(
        Reading(seconds, 2 * capture.stamp_error, "s", _FINER_STAMPS).named(STAMPS), capture
    )


def _on_timebase(time: Reading, capture: Edges) -> Reading:
    return time.widened(TIMEBASE, rectangular(time.value * capture.timebase_error))
