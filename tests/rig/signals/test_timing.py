import math

import numpy as np
import pytest

from rig.signals.timing import Timing, spread_of
from rig.signals.widths import delays

BEATS = np.arange(20_000)


def test_white_noise_on_the_edges_has_its_closed_forms(pulses):
    rises = np.delete(BEATS * 0.1 + np.random.default_rng(0).normal(0, 1e-4, len(BEATS)), [7, 500])
    rhythm = Timing(pulses(rises, margin=0.01)).rhythm
    assert rhythm.time_interval_error.rms == pytest.approx(1e-4, rel=0.02)
    assert rhythm.time_interval_error.p95 == pytest.approx(1.96e-4, rel=0.02)
    assert rhythm.period_jitter.rms == pytest.approx(math.sqrt(2) * 1e-4, rel=0.02)
    assert rhythm.cycle_to_cycle.rms == pytest.approx(math.sqrt(6) * 1e-4, rel=0.02)
    for tau, deviation in rhythm.allan.items():
        assert deviation == pytest.approx(math.sqrt(3) * 1e-4 / tau, rel=0.04)


def test_width_and_duty_see_past_bounce_and_glitches(pulses):
    rises = np.add.outer(np.arange(10.0), [0, 0.002, 0.252]).ravel()
    widths = np.tile([0.001, 0.248, 0.001], 10)
    timing = Timing(pulses(np.append(rises, 4.6), np.append(widths, 0.001)))
    assert timing.width.value == pytest.approx(0.25)
    assert timing.duty.value == pytest.approx(0.25)
    assert (timing.rhythm.beat.bounces, timing.rhythm.train.extra) == (20, 21)


def test_random_data_keeps_no_beat(pulses):
    timing = Timing(pulses(np.random.default_rng(0).integers(2, 12, 500).cumsum() * 1e-3, 1e-3))
    assert timing.rhythm is None
    assert timing.duty is None
    assert timing.width.value == pytest.approx(1e-3)


@pytest.mark.parametrize("delay", [0, 0.02, 0.7])
def test_delay_with_unanswered_pulses(pulses, delay):
    lags = delay + np.random.default_rng(0).normal(0, 1e-3, 50)
    leads = np.arange(50.0)
    found = delays(pulses(leads, margin=1), pulses(np.delete(leads + lags, [3, 49])))
    assert found == pytest.approx(np.delete(lags, [3, 49]), abs=2e-9)


def test_a_spread_needs_two_values():
    assert math.isnan(spread_of(np.ones(1)).rms)
    assert spread_of(np.array([1.0, 3.0])).peak_to_peak == 2
