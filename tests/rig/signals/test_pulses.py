import math
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from drivers.recordings import read_recording
from rig.signals import analyse_pulses, mean_of
from rig.signals.sampling import student_t

PERIOD = 0.3125
ONE_DEGREE = PERIOD * 2 / 360


def conveyor(count, seed=0, offset=0.0, noise=50e-6):
    beats = np.arange(count)
    return beats * PERIOD + beats % 2 * offset + np.random.default_rng(seed).normal(0, noise, count)


def with_bounce(rises, width, which, rng):
    """Each chosen pulse chatters as it begins and as it ends."""
    starts, widths = [], []
    for rise, bounces in zip(rises, which, strict=True):
        chatter = np.cumsum(rng.uniform(50e-6, 400e-6, 2 * rng.integers(1, 5))) if bounces else []
        changes = np.concatenate([[0], chatter, [width], np.add(chatter, width)]) + rise
        starts += list(changes[::2])
        widths += list(changes[1::2] - changes[::2])
    return np.array(starts), np.array(widths)


def test_a_real_pwm_capture(outside_data):
    path = outside_data / "captures/sigrok/led_strip_pwm_v1.sr"
    train = analyse_pulses(read_recording(path, ["Red"])["Red"])
    assert train.period.value == pytest.approx(6.83845533e-3, abs=1e-11)
    assert train.jitter_rms.value == pytest.approx(0.6586e-6, abs=1e-10)
    assert (train.pulses, train.missed, train.extra) == (292, 0, 0)


def test_a_slot_one_degree_out(pulses):
    train = analyse_pulses(pulses(conveyor(65, offset=ONE_DEGREE, noise=0)))
    assert train.slot_offset.value == pytest.approx(1.736e-3, rel=1e-3)
    assert train.jitter_pp.value == pytest.approx(2 * 1.736e-3, rel=1e-3)
    assert train.period.value == pytest.approx(PERIOD)


@given(
    seed=st.integers(0, 10**6),
    bouncing=st.sampled_from([0, 0.3, 1]),
    dropping=st.sampled_from([0, 0.05, 0.25]),
    offset=st.sampled_from([0, ONE_DEGREE, 5 * ONE_DEGREE]),
    duty=st.sampled_from([0.03, 0.5, 0.9]),
)
def test_bounce_and_dropouts_are_counted_and_leave_the_jitter_alone(
    pulses, seed, bouncing, dropping, offset, duty
):
    rng = np.random.default_rng(seed)
    rises, seen = conveyor(80, seed, offset), rng.random(80) >= dropping
    seen[[0, -1]] = True
    starts, widths = with_bounce(rises[seen], duty * PERIOD, rng.random(seen.sum()) < bouncing, rng)
    train = analyse_pulses(pulses(starts, widths, margin=0.01))
    assert (train.missed, train.extra) == ((~seen).sum(), len(starts) - seen.sum())
    whole = np.diff(rises)[seen[1:] & seen[:-1]]
    assert train.jitter_rms.value == pytest.approx(whole.std(ddof=1), abs=2e-9)
    assert train.slot_offset.value == pytest.approx(offset, abs=80e-6)


@pytest.mark.parametrize("beat", [-1, 0, 17, 39])
@pytest.mark.parametrize("phase", [0.3, 0.45, 0.5, 0.7])
def test_a_stray_pulse_anywhere_is_extra(pulses, beat, phase):
    rises = conveyor(40)
    train = analyse_pulses(pulses(np.append(rises, (beat + phase) * PERIOD), 1e-3, margin=0.01))
    assert (train.missed, train.extra) == (0, 1)
    assert train.jitter_rms.value == pytest.approx(np.diff(rises).std(ddof=1), abs=2e-9)


@pytest.mark.parametrize("phase", [0.02, 0.98])
def test_a_stray_pulse_beside_a_true_one_does_not_take_its_place(pulses, phase):
    train = analyse_pulses(pulses(np.append(conveyor(40), (17 + phase) * PERIOD), 1e-3))
    assert train.extra == 1
    assert train.jitter_pp.value < 1e-3


def test_a_stray_pulse_within_a_dropout(pulses):
    rises = np.append(np.delete(conveyor(40), [10, 11]), 10.5 * PERIOD)
    train = analyse_pulses(pulses(rises))
    assert (train.missed, train.extra) == (2, 1)


@pytest.mark.parametrize("gap", [1, 2, 101])
def test_alternation_keeps_its_parity_across_a_gap(pulses, gap):
    rises = np.delete(conveyor(60 + gap, offset=ONE_DEGREE), np.arange(30, 30 + gap))
    train = analyse_pulses(pulses(rises))
    assert train.missed == gap
    assert train.slot_offset.value == pytest.approx(ONE_DEGREE, rel=0.03)


def test_a_train_that_stops_for_good_has_missed_pulses(pulses):
    edges = pulses(conveyor(20))
    assert analyse_pulses(replace(edges, stop=round(29.5 * PERIOD * 1e9))).missed == 10


def test_one_late_pulse_is_jitter(pulses):
    rises = conveyor(40)
    rises[20] += 0.02
    train = analyse_pulses(pulses(rises))
    assert (train.missed, train.extra) == (0, 0)
    assert train.jitter_pp.value == pytest.approx(0.04, rel=0.01)


@pytest.mark.parametrize("samples", [1000.0, 1000.25, 1000.5])
def test_rounding_to_samples_is_not_reported_as_jitter(pulses, samples):
    train = analyse_pulses(pulses(np.arange(50) * samples * 1e-4 + 1e-5, tick=Fraction(1, 10**4)))
    for reading in train.jitter_rms, train.jitter_pp, train.slot_offset:
        assert reading.value == 0
        assert 5e-5 < reading.uncertainty < 4e-4
        assert "finer" in reading.advice


def test_the_range_knows_how_much_it_varies(pulses):
    rises = (np.random.default_rng(seed).normal(PERIOD, 1e-4, 84).cumsum() for seed in range(300))
    ranges = [analyse_pulses(pulses(each)).jitter_pp for each in rises]
    scatter = np.std([each.value for each in ranges])
    assert np.mean([each.uncertainty for each in ranges]) == pytest.approx(2 * scatter, rel=0.1)


def test_the_period_is_no_better_than_the_timebase(pulses):
    period = analyse_pulses(pulses(conveyor(50, noise=0), timebase_error=1e-4)).period
    assert period.uncertainty == pytest.approx(PERIOD * 1e-4 * 2 / math.sqrt(3), rel=1e-3)


@pytest.mark.parametrize("count", range(5))
def test_too_few_pulses_give_nan(pulses, count):
    train = analyse_pulses(pulses(conveyor(count)))
    assert math.isnan(train.period.value)
    assert math.isnan(train.jitter_rms.value)
    assert train.pulses == count


@given(st.lists(st.integers(0, 10**4) | st.integers(0, 30), max_size=40))
def test_every_rising_edge_is_a_pulse_or_extra(pulses, milliseconds):
    train = analyse_pulses(pulses(np.array(milliseconds) / 1e3, 0.0))
    assert train.pulses + train.extra == len(milliseconds)


@pytest.mark.parametrize(("degrees", "printed"), [(1, 12.706), (4, 2.776), (30, 2.042)])
def test_student_t_matches_the_printed_table(degrees, printed):
    assert student_t(degrees) == pytest.approx(printed, abs=5e-4)


def test_mean_of_a_small_sample():
    mean = mean_of([1, 2, 3, 4, 5], "V")
    assert (mean.value, mean.unit) == (3, "V")
    assert mean.uncertainty == pytest.approx(2.776 * math.sqrt(2.5 / 5), rel=1e-3)
    assert math.isnan(mean_of([1], "V").value)
