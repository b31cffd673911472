"""Timing analysis: pure functions of edges and arrays."""

from rig.signals.allan import allan_deviation
from rig.signals.pulses import PulseTrain, analyse_pulses
from rig.signals.sampling import deviation_of, mean_of
from rig.signals.split import JitterSplit, Tone, split_jitter

__all__ = [
    "JitterSplit",
    "PulseTrain",
    "Tone",
    "allan_deviation",
    "analyse_pulses",
    "deviation_of",
    "mean_of",
    "split_jitter",
]
