"""Made signals with known parts. The studies are those of docs/evidence.md."""

import math
from collections import Counter
from fractions import Fraction

import numpy as np
import pytest

from rig.signals import analyse_pulses, split_jitter

PERIOD, ALTERNATION, AMPLITUDE, RANDOM, DRIFT = 0.3125, 400e-6, 300e-6, 100e-6, 2e-6


def made(count, rng, *, noise, alternation=ALTERNATION, tones=(), drift=0.0):
    """`noise` is on each edge, as from a sensor, or on each period, as from a motor."""
    beats = np.arange(count)
    periods = PERIOD + alternation * (-1.0) ** beats + drift * (beats - beats.mean()) * PERIOD
    for hertz, amplitude in tones:
        periods += amplitude * np.sin(2 * np.pi * (hertz * PERIOD * beats + rng.random()))
    if noise == "period":
        return np.cumsum([0, *(periods + rng.normal(0, RANDOM, count))])
    return np.cumsum([0, *periods]) + rng.normal(0, RANDOM / math.sqrt(2), count + 1)


@pytest.fixture
def trials(study_size):
    return study_size(200, 1000)


def covers(reading, truth):
    return reading.low <= truth <= reading.high


@pytest.mark.parametrize("noise", ["edge", "period"])
@pytest.mark.parametrize("dropping", [0, 0.03])
def test_each_part_is_recovered_within_five_percent(pulses, noise, dropping):
    rng = np.random.default_rng(1)
    tones = [(0.077, AMPLITUDE), (0.9, AMPLITUDE / 2)]
    rises = made(4000, rng, noise=noise, tones=tones, drift=DRIFT)
    split = split_jitter(pulses(rises[rng.random(len(rises)) >= dropping]))
    found = [(tone.frequency.value, tone.amplitude.value) for tone in split.tones]
    assert np.array(found) == pytest.approx(np.array(tones), rel=0.05)
    assert split.alternation.value == pytest.approx(ALTERNATION, rel=0.05)
    assert split.random.value == pytest.approx(RANDOM, rel=0.05)
    assert split.drift.value == pytest.approx(DRIFT, rel=0.05)


@pytest.mark.study
@pytest.mark.parametrize("noise", ["edge", "period"])
@pytest.mark.parametrize("count", [64, 512])
def test_the_intervals_cover_the_truth_95_times_in_100(pulses, noise, count, trials):
    hits = Counter()
    for seed in range(trials):
        rng = np.random.default_rng([count, seed])
        hertz = rng.uniform(0.25, 1.4)
        split = split_jitter(
            pulses(made(count, rng, noise=noise, tones=[(hertz, AMPLITUDE)], drift=10 * DRIFT))
        )
        hits["alternation"] += covers(split.alternation, ALTERNATION)
        hits["amplitude"] += any(covers(tone.amplitude, AMPLITUDE) for tone in split.tones[:1])
        hits["frequency"] += any(covers(tone.frequency, hertz) for tone in split.tones[:1])
        hits["random"] += covers(split.random, RANDOM)
        hits["drift"] += covers(split.drift, 10 * DRIFT)
        plain = analyse_pulses(pulses(made(count, rng, noise=noise, alternation=0)))
        hits["period"] += covers(plain.period, PERIOD)
        hits["jitter_rms"] += covers(plain.jitter_rms, RANDOM)
        hits["slot_offset"] += covers(
            analyse_pulses(pulses(made(count, rng, noise=noise))).slot_offset, ALTERNATION
        )
    print(noise, count, {name: hit / trials for name, hit in hits.items()})
    slack = 0.01 + 3 * math.sqrt(0.95 * 0.05 / trials)
    for name, hit in hits.items():
        assert hit / trials > 0.95 - slack, name
        # Noise on edges cancels from one period to the next, faster than these two allow for.
        if noise == "period" or name not in ("period", "drift"):
            assert hit / trials < min(1, 0.95 + slack), name


@pytest.mark.study
@pytest.mark.parametrize("noise", ["edge", "period"])
@pytest.mark.parametrize("count", [48, 512])
def test_noise_is_seldom_taken_for_a_tone(pulses, noise, count, trials):
    trains = (made(count, np.random.default_rng(seed), noise=noise) for seed in range(trials))
    false = sum(bool(split_jitter(pulses(rises)).tones) for rises in trains)
    print(noise, count, "false tones", false / trials)
    assert false <= 0.04 * trials


def test_rounding_to_samples_is_not_taken_for_a_tone(pulses):
    split = split_jitter(pulses(np.arange(2000) * 0.31253, tick=Fraction(1, 10**4)))
    assert split.tones == ()
    assert split.random.value == split.alternation.value == 0


def test_a_perfect_clock_has_no_jitter(pulses):
    split = split_jitter(pulses(np.arange(100) * 0.25))
    assert (split.tones, split.random.value, split.alternation.value) == ((), 0, 0)


def test_a_tone_too_weak_to_find_is_within_the_bound(pulses):
    split = split_jitter(
        pulses(made(64, np.random.default_rng(0), noise="period", tones=[(0.5, RANDOM / 2)]))
    )
    assert split.tones == ()
    assert RANDOM / 2 < split.tone.high < 2 * RANDOM


def test_too_few_periods_give_nan(pulses):
    assert math.isnan(split_jitter(pulses(np.arange(16) * PERIOD)).random.value)


def test_a_very_long_pause_costs_nothing(pulses):
    rises = made(200, np.random.default_rng(0), noise="edge") / 1e3
    split = split_jitter(pulses(np.concatenate([rises[:30], rises + 1e6]), 1e-5))
    assert split.alternation.value == pytest.approx(ALTERNATION / 1e3, rel=0.1)
