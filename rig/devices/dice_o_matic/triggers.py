"""What the timing of the triggers says about the machine."""

import math
from collections.abc import Collection, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from drivers.reading import Reading
from drivers.units import engineering
from rig.signals import PulseTrain
from rig.signals.timing import Rhythm

BUCKET_PITCH = 0.09525  # metres: ten links of ANSI 35 chain
PITCH = Reading(BUCKET_PITCH, 0.0, "m")
_JITTERS = {"trigger_jitter_rms", "trigger_jitter_pp", "trigger_slot_offset"}
_MAX_SPEED = 1.0  # metres a second
_SNAG = 9  # median deviations, or six standard ones


class Cause(NamedTuple):
    code: str
    """What the diagnosis goes by."""
    text: str


def slot_travel(train: PulseTrain) -> Reading:
    """How far the bucket stands from its place in every second picture.

    The disc turns with the chain, so a change of speed moves no picture, and only this does.
    """
    return train.slot_offset / train.period * PITCH


def likely_causes(triggers: Rhythm, failed: Collection[str]) -> Iterator[Cause]:
    """Where to look, given the names of the measurements that failed."""
    if "triggers_missed" in failed:
        yield Cause(
            "missed_pulses",
            "The gate misses pulses: look for a dirty slot, a weak emitter or a loose wire.",
        )
    if "triggers_extra" in failed and triggers.beat.bounces:
        yield Cause(
            "chatter",
            "The gate chatters at a slot's edge: deburr the disc, or add a Schmitt trigger.",
        )
    if "triggers_extra" in failed and triggers.beat.extra > triggers.beat.bounces:
        yield Cause(
            "stray_pulses",
            "Stray pulses come between the slots: shade the gate, and shield its wire.",
        )
    if "trigger_period" in failed:
        yield _wrong_speed(BUCKET_PITCH / triggers.train.period.value)
    if "trigger_stalls" in failed:
        yield _snagging(triggers.beat.period_numbers[triggers.beat.stalled])
    elif _JITTERS & set(failed) and math.isfinite(triggers.split.random.value):
        yield _cause_of_jitter(triggers)


def _wrong_speed(speed: float) -> Cause:
    shown = engineering(speed, "m/s", 3)
    if speed > _MAX_SPEED:
        return Cause(
            "wrong_signal",
            f"The chain cannot run at {shown}: check that these are the gate's pulses.",
        )
    return Cause(
        "wrong_speed",
        f"The chain runs at {shown}: check the motor's supply, and the coupling for slip.",
    )


def _cause_of_jitter(triggers: Rhythm) -> Cause:
    """Names the part with the greatest variance."""
    split = triggers.split
    seconds = len(triggers.beat.periods) * triggers.train.period.value
    variances = {
        _alternation: split.alternation.value**2,
        _hunting: sum(tone.amplitude.value**2 for tone in split.tones) / 2,
        _drift: (split.drift.value * seconds) ** 2 / 12,
        _unevenness: split.random.value**2,
    }
    cause = max(variances, key=variances.__getitem__)
    # A snag is no sine, so the split spreads it over the tones and the random rest.
    return (cause in (_hunting, _unevenness) and _snags(triggers)) or cause(triggers)


def _alternation(triggers: Rhythm) -> Cause:
    travel = slot_travel(triggers.train).value
    return Cause(
        "alternation",
        f"Alternate periods are long and short, which moves every second picture by "
        f"{travel * 1e3:.2f} mm: a slot is {180 * travel / BUCKET_PITCH:.1f}° out of place, or "
        "the disc is off centre.",
    )


def _hunting(triggers: Rhythm) -> Cause:
    tone = triggers.split.tones[0]
    swing = 100 * tone.amplitude.value / triggers.train.period.value
    return Cause(
        "hunting",
        f"The speed swings by {swing:.1f} % every {1 / tone.frequency.value:.1f} s: the motor "
        "is hunting, or its supply sags. That moves no picture.",
    )


def _drift(triggers: Rhythm) -> Cause:
    change = "slowing down" if triggers.split.drift.value > 0 else "speeding up"
    return Cause(
        "drift",
        f"The chain is {change} all through the capture: check the motor's supply and its heat.",
    )


def _unevenness(triggers: Rhythm) -> Cause:
    return Cause(
        "uneven",
        "The speed varies at random: look for a slipping coupling, a slack chain or a loose disc.",
    )


def _snags(triggers: Rhythm) -> Cause | None:
    """Says so, if a few long periods make up most of the jitter."""
    excess = triggers.beat.periods - np.median(triggers.beat.periods)
    long = excess > _SNAG * np.median(np.abs(excess))
    if (excess[long] ** 2).sum() <= (excess[~long] ** 2).sum():
        return None
    return _snagging(triggers.beat.period_numbers[long])


def _snagging(buckets: NDArray[np.int64]) -> Cause:
    apart = np.diff(buckets[np.diff(buckets, prepend=-math.inf) > 3])
    if len(apart) and np.ptp(apart) <= 2:
        return Cause(
            "snags", f"The chain slows once in {apart.mean():.0f} buckets: look for a stiff link."
        )
    return Cause(
        "snags", "The chain snags now and then: look for a stiff link, or a die that catches."
    )
