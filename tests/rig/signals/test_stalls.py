"""A stall shifts the beat. A missed pulse, a late one and a change of speed do not stall it."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from drivers.recordings import read_recording
from rig.signals import analyse_pulses, split_jitter

PERIOD, NOISE = 0.3125, 0.0005


def steady(seed):
    return np.random.default_rng(seed).normal(PERIOD, NOISE, 300)


@given(
    seed=st.integers(0, 999),
    longer=st.sampled_from([0.08, 0.2, 0.35, 0.5, 0.7, 0.9, 1.4, 2.6]),
    places=st.tuples(st.integers(5, 90), st.integers(100, 190), st.integers(200, 290)),
)
def test_stalls_are_counted_and_stay_in_the_jitter_but_make_no_tones(pulses, seed, longer, places):
    periods = steady(seed)
    periods[list(places)] += longer * PERIOD
    edges = pulses(np.cumsum([0, *periods]))
    train, split = analyse_pulses(edges), split_jitter(edges)
    assert (train.stalls, train.missed, train.extra) == (3, 0, 0)
    assert train.jitter_rms.value == pytest.approx(periods.std(ddof=1))
    assert split.random.value == pytest.approx(NOISE, rel=0.2)
    assert all(each.amplitude.value < NOISE for each in split.tones)
    assert train.slot_offset.high < NOISE


@given(seed=st.integers(0, 999), lost=st.sampled_from([1, 2, 5, 40]))
def test_missed_pulses_are_no_stalls(pulses, seed, lost):
    train = analyse_pulses(pulses(np.delete(np.cumsum(steady(seed)), range(100, 100 + lost))))
    assert (train.stalls, train.missed) == (0, lost)


@pytest.mark.parametrize("late", [-0.2, 0.1, 0.2])
def test_one_pulse_out_of_place_is_no_stall(pulses, late):
    rises = np.cumsum(steady(0))
    rises[100] += late * PERIOD
    assert analyse_pulses(pulses(rises)).stalls == 0


def test_a_stall_of_half_a_period_loses_no_pulse(pulses):
    periods = steady(0)
    periods[100:102] = 1.501 * PERIOD, 0.998 * PERIOD
    train = analyse_pulses(pulses(np.cumsum(periods)))
    assert (train.stalls, train.missed, train.extra) == (1, 0, 0)


@pytest.mark.parametrize(("noise", "length"), [(0.02, 1.3), (0.0016, 50.4)])
def test_stalls_in_a_rough_beat_and_long_stalls_are_found(pulses, noise, length):
    periods = np.random.default_rng(0).normal(PERIOD, noise * PERIOD, 300)
    periods[20::50] = length * PERIOD
    train = analyse_pulses(pulses(np.cumsum(periods)))
    assert (train.stalls, train.missed) == (6, 0)


def test_a_lasting_change_of_speed_is_no_stall(pulses):
    periods = steady(0)
    periods[250:] *= 1.1
    assert analyse_pulses(pulses(np.cumsum(periods))).stalls <= 1  # the change itself


@pytest.mark.parametrize(("name", "jitter"), [("long", 0.0218), ("short", 0.0109)])
def test_files_with_three_stalls(outside_cases, name, jitter):
    (edges,) = read_recording(outside_cases / f"files/{name}_stalls.csv").values()
    train = analyse_pulses(edges)
    assert (train.stalls, train.missed, split_jitter(edges).tones) == (3, 0, ())
    assert train.jitter_rms.value == pytest.approx(jitter, abs=1e-4)
