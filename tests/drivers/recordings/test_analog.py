import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from drivers.edges import Level
from drivers.recordings import read_recording


@pytest.fixture(scope="session")
def digitised(session):
    """Reads traces sampled at 1 MHz."""

    def read(*traces, **options):
        names = "\n".join(f"analog{at + 1}=A{at}" for at in range(len(traces)))
        members = {
            f"analog-1-{at + 1}-1": np.asarray(each, "<f4").tobytes()
            for at, each in enumerate(traces)
        }
        return list(
            read_recording(session(f"samplerate=1 MHz\n{names}", members), **options).values()
        )

    return read


def microseconds(ticks, edges):
    return ticks * float(edges.tick) * 1e6


@given(period=st.floats(20, 200), amplitude=st.floats(0.01, 50), offset=st.floats(-5, 5))
def test_crossings_of_a_sine_fall_between_samples(digitised, period, amplitude, offset):
    (edges,) = digitised(offset - amplitude * np.cos(2 * np.pi * np.arange(2000) / period))
    found = microseconds(edges.rising, edges)
    assert len(found) >= 2000 // period
    assert found == pytest.approx((np.arange(len(found)) + 0.25) * period, abs=0.05)


def test_noise_on_a_slow_edge_makes_one_edge(digitised):
    ramp = np.clip(np.linspace(-1, 4.3, 5000), 0, 3.3)
    (edges,) = digitised(ramp + np.random.default_rng(0).normal(0, 0.05, 5000))
    assert list(edges.levels) == [Level.HIGH]


def test_a_threshold_moves_the_edge(digitised):
    (edges,) = digitised(np.linspace(0, 5, 501), threshold=0.3)
    assert microseconds(edges.rising, edges) == pytest.approx([30], abs=0.01)


@given(
    seed=st.integers(0, 1000),
    samples=st.sampled_from([600, 20_000]),
    noise=st.sampled_from([0, 0.002, 0.02, 0.3]),
    smoothing=st.sampled_from([1, 5]),
    step=st.sampled_from([1e-6, 0.01, 0.08]),
    level=st.sampled_from([0, 0.04, 3.3]),
)
def test_a_flat_or_noisy_trace_has_no_edges(
    digitised, seed, samples, noise, smoothing, step, level
):
    white = np.random.default_rng(seed).normal(0, noise, samples)
    volts = level + np.convolve(white, np.ones(smoothing) / smoothing, "valid")
    (edges,) = digitised(np.rint(volts / step) * step)
    assert not len(edges.ticks)
    assert edges.initial == (Level.HIGH if level > 3 else Level.LOW)


@pytest.mark.parametrize("swing", [0.2, 3.3])
def test_rare_narrow_pulses_are_no_noise(digitised, swing):
    volts = np.random.default_rng(0).normal(0, swing / 50, 20_000)
    volts[[100, 101, 5000, 5001, 5900]] += swing
    assert len(digitised(volts)[0].rising) == 3


def test_loaded_pins_that_float_have_three_levels(digitised):
    """Green LEDs at 3 V pull a driven pin to within 0.7 V of where it floats."""
    slots = {"p0": [2.18, 0.82, 1.5, 1.5, 1.5], "p1": [1.5] * 5, "p2": [1.3, 1.3, 1.3, 1.3, 2.3]}
    noise = np.random.default_rng(0).normal(0, 0.02, 1000)
    p0, p1, p2 = digitised(
        *(np.tile(np.repeat(each, 100), 2) + noise for each in slots.values()), three_level=True
    )
    middles = p0.start + (np.arange(10) * 100 + 50) * round(1e-6 / p0.tick)
    seen = [
        np.insert(pin.levels, 0, pin.initial)[np.searchsorted(pin.ticks, middles)]
        for pin in (p0, p1, p2)
    ]
    low, high, floating = Level.LOW, Level.HIGH, Level.FLOATING
    assert list(seen[0]) == [high, low, floating, floating, floating] * 2
    assert list(seen[1]) == [floating] * 10
    assert list(seen[2]) == [floating, floating, floating, floating, high] * 2
    assert (len(p1.ticks), len(p2.ticks)) == (0, 3)


def test_a_stray_sample_on_one_pin_erases_no_edges(digitised):
    pin, remarks = np.tile(np.repeat([1.5, 2.6, 1.5, 0.4], 50), 5), []
    spoilt = np.where(np.arange(1000) == 20, 30, pin)
    first, second, _ = digitised(spoilt, pin, pin, three_level=True, remark=remarks.append)
    assert len(second.ticks) == 19
    assert list(first.ticks) == list(second.ticks)
    assert "A0 has 1 stray sample" in remarks[0]


def square(samples=400, period=40):
    noise = np.random.default_rng(0).normal(0, 0.01, samples)
    return 3.3 * (np.arange(samples) % period >= period / 2) + noise


@given(at=st.integers(0, 399), stray=st.sampled_from([-400, -6, 6, 12, 9999]))
def test_one_stray_sample_neither_erases_an_edge_nor_adds_one(digitised, at, stray):
    volts, remarks = square(), []
    volts[at] = stray
    (edges,) = digitised(volts, remark=remarks.append)
    assert microseconds(edges.rising, edges) == pytest.approx(np.arange(19.5, 400, 40), abs=1.1)
    assert "A0 has 1 stray sample" in remarks[0]
    assert "--threshold keeps every sample" in remarks[0]


def test_a_threshold_keeps_a_stray_sample(digitised):
    volts = square()
    volts[5] = 50
    assert len(digitised(volts, threshold=1.6)[0].rising) == 11


def test_overshoot_does_not_move_the_level(digitised):
    """On ramps of ten samples, a level set by the peaks would be met three samples late."""
    cycle = np.interp(np.arange(100), [0, 10, 11, 14, 50, 60], [0, 3.3, 5.3, 3.3, 3.3, 0])
    (edges,) = digitised(np.tile(cycle, 5))
    assert microseconds(edges.rising, edges) == pytest.approx(np.arange(5, 500, 100), abs=0.01)


def test_rare_pulses_outlast_a_stray_and_ripple(digitised):
    volts = 0.05 * np.sin(np.arange(20_000) / 5)
    volts[np.add.outer([100, 5000, 5900, 9000], range(3))] = 3.3
    volts[12_000] = 40
    assert len(digitised(volts)[0].rising) == 4


def test_uneven_slow_ramps_are_no_noise(digitised):
    volts = np.interp(range(300), [0, 90, 150, 185, 220, 260, 300], [5, 11, 6, 9, 6, 9, 6.5])
    (edges,) = digitised(volts)
    assert (len(edges.rising), len(edges.falling)) == (3, 3)


def test_a_modulated_carrier_is_no_noise(digitised):
    at = np.arange(8000)
    (edges,) = digitised((0.26 + 0.2 * np.sin(at / 70)) * np.sin(2 * np.pi * at / 10))
    assert np.median(np.diff(microseconds(edges.rising, edges))) == pytest.approx(10, rel=1e-3)


def test_a_trace_taken_for_noise_says_so(digitised):
    remarks = []
    digitised(np.random.default_rng(0).normal(0, 0.02, 600), remark=remarks.append)
    assert "A0 was taken for noise" in remarks[0]
    assert "give --threshold" in remarks[0]


@pytest.mark.parametrize(
    ("spell", "volts"), [(slice(22, 38), 12), (slice(0, 15), -12), (slice(22, 38), 9999)]
)
def test_a_transient_does_not_erase_the_edges(digitised, spell, volts):
    trace = square()
    trace[spell] = volts
    assert len(digitised(trace)[0].rising) == 10


def test_weak_pulses_that_are_left_out_get_a_remark_and_ringing_does_not(digitised):
    volts, remarks = square(), []
    volts[2::40] += 1.4
    digitised(volts, remark=remarks.append)
    assert not remarks
    volts[280:] *= 0.4
    assert len(digitised(volts, remark=remarks.append)[0].rising) == 7
    assert "A0 has 2 pulses too weak" in remarks[0]  # the third does not end
    assert "give --threshold" in remarks[0]


def test_a_threshold_that_is_never_met_gets_a_remark(digitised):
    remarks = []
    digitised(square(), threshold=1650, remark=remarks.append)
    assert "never crosses the --threshold of 1.65 kV" in remarks[0]


def test_the_flicker_of_a_high_voltage_is_noise(digitised):
    steps = np.rint(np.random.default_rng(0).normal(0, 0.2, 2000))
    assert not len(digitised(230 + 2 * steps)[0].ticks)


@pytest.mark.parametrize(
    ("volts", "overloaded", "threshold", "rising"),
    [
        (square(), square() > 1, None, 10),
        (square(), square() > 1, 1.6, 10),
        (square(), 5, None, 10),
        (square(), 5, 1.6, 11),
        (np.random.default_rng(0).normal(0, 0.01, 400), 5, None, 0),
        (3.3 * (np.arange(400) % 40 == 5), 45, None, 10),
    ],
    ids=["every high", "every high, threshold", "lone", "lone, threshold", "flat", "one of many"],
)
def test_overloads_neither_erase_edges_nor_add_them(saved, volts, overloaded, threshold, rising):
    volts = volts.copy()
    volts[overloaded] = 9.9e37
    rows = "".join(f"{at},{each:.4g}\n" for at, each in enumerate(volts))
    assert len(read_recording(saved(f"t/us,A\n{rows}"), threshold=threshold)["A"].rising) == rising
