"""Timing analysis: pure functions of edges and arrays."""

from rig.signals.allan import allan_deviation
from rig.signals.pulses import PulseTrain, analyse_pulses
from rig.signals.sampling import deviation_of, mean_of, student_t
from rig.signals.split import JitterSplit, Tone, split_jitter
from rig.signals.timing import Rhythm, Spread, Timing, spread_of
from rig.signals.widths import delays, mean_time

__all__ = [
    "JitterSplit",
    "PulseTrain",
    "Rhythm",
    "Spread",
    "Timing",
    "Tone",
    "allan_deviation",
    "analyse_pulses",
    "delays",
    "deviation_of",
    "mean_of",
    "mean_time",
    "split_jitter",
    "spread_of",
    "student_t",
]
