"""Times from one edge to another: how long pulses last, and how late a second channel follows."""

import numpy as np

from drivers.edges import Edges, Level, Ticks
from drivers.reading import Reading
from rig.signals.beat import bounces
from rig.signals.pulses import combined, timing_floor
from rig.signals.sampling import Floats, series_mean_uncertainty, unknown

_EARLY = 0.05
"""A follower may lead by this part of a period, so that a delay near 0 does not wrap round."""


def pulse_widths(edges: Edges, rises: Ticks) -> Floats:
    """The seconds from each rise to the end of the longest high that follows: past bounce."""
    highs = np.flatnonzero((edges.levels[:-1] == Level.HIGH) & (edges.levels[1:] == Level.LOW))
    highs = highs[edges.ticks[highs] >= rises[0]] if len(rises) else highs[:0]
    if not len(highs):
        return np.zeros(0)
    begins, ends = edges.ticks[highs], edges.ticks[highs + 1]
    if np.array_equal(begins, rises[: len(begins)]):  # nothing bounced
        return (ends - begins) * float(edges.tick)
    pulses = np.searchsorted(rises, begins, side="right") - 1
    firsts = np.flatnonzero(np.diff(pulses, prepend=-1))
    longest = np.repeat(
        np.maximum.reduceat(ends - begins, firsts), np.diff(firsts, append=len(ends))
    )
    falls = np.maximum.reduceat(np.where(ends - begins == longest, ends, edges.start), firsts)
    widths: Floats = (falls - rises[pulses[firsts]]) * float(edges.tick)
    return widths


def delays(leader: Edges, follower: Edges) -> Floats:
    """The seconds from each rise of one channel to the next of another in the same capture.

    A rise that the leader repeats before the follower has answered is left out.
    """
    leads, follows = (each.rising[~bounces(each, each.rising)] for each in (leader, follower))
    opens = leads - (_EARLY * np.diff(leads, prepend=leader.start)).astype(np.int64)
    answers = np.searchsorted(follows, opens)
    answered = np.diff(answers, append=len(follows)) > 0
    found: Floats = (follows[answers[answered]] - leads[answered]) * float(leader.tick)
    return found


def mean_time(seconds: Floats, edges: Edges) -> Reading:
    """The mean of widths or delays. Rounding that is the same each time does not average out."""
    if not len(seconds):
        return unknown("s")
    sampling = series_mean_uncertainty(seconds) if len(seconds) > 1 else 0.0
    return combined(float(seconds.mean()), sampling, timing_floor(edges), edges)
