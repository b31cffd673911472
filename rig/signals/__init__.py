"""Timing analysis: pure functions of edges and arrays."""

from rig.signals.pulses import PulseTrain, analyse_pulses
from rig.signals.sampling import mean_of, student_t

__all__ = ["PulseTrain", "analyse_pulses", "mean_of", "student_t"]
