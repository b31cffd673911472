"""A waveform's figures, against closed forms and what a real scope said of its own trace."""

import math
import pickle
from collections import Counter

import numpy as np
import pytest
from scipy.optimize import brentq

from drivers.accuracy import Accuracy
from drivers.errors import InputError
from drivers.reading import Reading
from drivers.waveform import Waveform

TIMES = np.linspace(-1e-3, 12e-3, 2600)
TAU = 1e-3


def rc(t, tau=TAU):
    return 1 - np.exp(-np.clip(t, 0, None) / tau)


def ring(t, damping=0.2, natural=2 * math.pi * 1e3):
    """The step response of a second-order system."""
    t, root = np.clip(t, 0, None), math.sqrt(1 - damping**2)
    phase = natural * root * t + math.acos(damping)
    return 1 - np.exp(-damping * natural * t) * np.sin(phase) / root


def ring_figures(damping, natural, band=0.02):
    root = math.sqrt(1 - damping**2)
    half = math.pi / (natural * root)
    overshoot = math.exp(-math.pi * damping / root)
    last = math.floor(math.log(band) / math.log(overshoot))  # the peaks are powers of the first

    def when(level, start, stop):
        return brentq(lambda t: ring(t, damping, natural) - level, start, stop, xtol=1e-15)

    return {
        "rise_time": when(0.9, 0, half) - when(0.1, 0, half),
        "overshoot": overshoot,
        "frequency": 1 / (2 * half),
        "settling_time": when(1 - band * (-1) ** last, last * half, (last + 1) * half),
    }


def holds(reading, truth):
    return reading.low <= truth <= reading.high


def assert_close(reading, truth, within=0.02):
    assert holds(reading, truth), (reading, truth)
    assert reading.uncertainty <= within * abs(truth), reading.budget()


@pytest.mark.parametrize("start", [-1e-3, 0])
@pytest.mark.parametrize(("height", "edge"), [(3.3, "rise_time"), (-3.3, "fall_time")])
def test_a_step_through_an_rc(height, edge, start):
    wave = Waveform(TIMES, 5 + height * rc(TIMES)).between(start - 5e-6)
    assert_close(getattr(wave, edge)(), TAU * math.log(9), 0.002)
    assert_close(wave.settling_time(), TAU * math.log(50), 0.005)
    assert_close(wave.settling_time(band=0.033, since=0), TAU * math.log(100), 0.005)
    assert holds(wave.overshoot(), 0)


@pytest.mark.parametrize("damping", [0.1, 0.2, 0.4])
def test_a_damped_ring(damping):
    wave = Waveform(TIMES, 2 * ring(TIMES, damping))
    for name, truth in ring_figures(damping, 2 * math.pi * 1e3).items():
        assert_close(getattr(wave, name)(), truth)


def test_a_sine_on_an_offset():
    times = np.linspace(0, 5e-3, 777)
    wave = Waveform(times, 1 + 2 * np.sin(2e3 * math.pi * times), 1e-4)
    assert_close(wave.mean(), 1)
    assert_close(wave.rms(), math.sqrt(3))
    assert_close(wave.rms(ac=True), math.sqrt(2))
    assert_close(wave.peak_to_peak(), 4)
    assert_close(wave.frequency(), 1e3, 0.001)
    assert_close(wave.fall_time(), 2 * math.asin(0.8) / (2e3 * math.pi))


def test_pulses_with_a_ring_on_each_edge_run_between_their_flat_levels():
    times, natural = np.linspace(-1e-3, 29e-3, 9000), 2 * math.pi * 3e3
    volts = sum((-1) ** n * ring(times - n * 4e-3, 0.3, natural) for n in range(8))
    wave, truth = Waveform(times, 3 * volts), ring_figures(0.3, natural)
    assert_close(wave.frequency(), 125)
    assert_close(wave.overshoot(), truth["overshoot"], 0.05)
    assert_close(wave.fall_time(), truth["rise_time"], 0.05)
    assert "between()" in wave.settling_time().advice


def test_the_recovery_from_a_load_step_takes_a_band():
    wave = Waveform(TIMES, 3.3 - 0.2 * (TIMES > 0) * (1 - rc(TIMES)))
    assert_close(wave.settling_time(band=0.01), TAU * math.log(20))


def scope(chance, times, volts, span):
    """Eight bits, with a gain, an offset and noise of its own."""
    step = span / 256
    seen = volts * (1 + chance.uniform(-0.03, 0.03)) + chance.uniform(-0.01, 0.01) * span
    seen += chance.normal(0, chance.uniform(0, 1) * step, len(times))
    return Waveform(times, np.rint(seen / step) * step, Accuracy(3, 0.01 * span, step))


@pytest.mark.study
def test_intervals_hold_the_truth_through_a_noisy_scope(study_size):
    chance, held, widths = np.random.default_rng(3), Counter(), {}
    for _ in range(cases := study_size(25, 1000)):
        times = np.linspace(-2e-3, 12e-3, chance.integers(300, 3000)) + chance.uniform(0, 1e-4)
        tau, damping, hertz = chance.uniform((3e-4, 0.12, 300), (2e-3, 0.3, 2e3))
        natural, span = 2 * math.pi * chance.uniform(700, 1500), chance.uniform(2.2, 4)
        sine = 0.3 + np.sin(2 * math.pi * hertz * times)
        of_rc = {"rise_time": tau * math.log(9), "settling_time": tau * math.log(10)}
        of_sine = {"frequency": hertz, "mean": sine.mean(), "rms": math.sqrt((sine**2).mean())}
        for shape, volts, truths in [
            ("rc", rc(times, tau), of_rc | {"overshoot": 0}),
            ("ring", ring(times, damping, natural), ring_figures(damping, natural, 0.1)),
            ("sine", sine, of_sine | {"peak_to_peak": 2}),
        ]:
            wave = scope(chance, times, volts, span)
            for name, truth in truths.items():
                found = getattr(wave, name)(*[0.1][: name == "settling_time"])
                held[shape, name] += holds(found, truth) and found.uncertainty < math.inf
                widths.setdefault((shape, name), []).append(found.uncertainty / (truth or 1))
    for key, count in held.items():
        print(*key, f"held {count / cases:.1%}, median ±{np.nanmedian(widths[key]):.1%}")
    assert min(held.values()) >= study_size(0.8, 0.9) * cases


def test_a_band_within_the_noise_and_a_signal_that_never_settles_are_unknown():
    noisy = Waveform(TIMES, np.random.default_rng(1).normal(rc(TIMES), 0.01)).settling_time()
    assert (noisy.uncertainty, noisy.advice[:25]) == (math.inf, "the band is lost in noise")
    sings = Waveform(TIMES, rc(TIMES) * (1 + 0.1 * np.sin(2e4 * TIMES))).settling_time()
    assert (sings.value, sings.uncertainty) == (pytest.approx(12e-3, rel=0.01), math.inf)


def test_an_edge_within_one_sample_may_be_as_fast_as_you_like():
    wave = Waveform(TIMES, 1.0 * (TIMES > 0))
    assert wave.rise_time().low < 0 < wave.rise_time().value


def test_a_scopes_own_rise_time_widens_a_fast_edge():
    wave = Waveform(TIMES, rc(TIMES), bandwidth=0.35 / 1e-3)
    assert holds(wave.rise_time(), math.sqrt(math.log(9) ** 2 - 1) * 1e-3)


def test_offset_cancels_in_peak_to_peak_and_gain_in_overshoot():
    wave = Waveform(TIMES, ring(TIMES), Accuracy(3, 0.1))
    assert wave.peak_to_peak().uncertainty < 0.6 * wave.maximum().uncertainty
    assert Waveform(TIMES, ring(TIMES), Accuracy(3, 0)).overshoot().uncertainty < 0.01
    assert wave.uncertainties[-1] == pytest.approx(2 * 0.13 / math.sqrt(3))


def test_clipping_leaves_unknown_only_what_rests_on_it():
    sine = np.sin(2e3 * math.pi * TIMES)
    wave = Waveform(TIMES, sine.clip(max=0.9), 0.01, clipped=sine >= 0.9)
    for figure in (wave.maximum, wave.peak_to_peak, wave.mean, wave.rms, wave.rise_time):
        assert (figure().uncertainty, figure().budget()) == (math.inf, {"clipping": 1})
    assert_close(wave.minimum(), -1)
    assert_close(wave.frequency(), 1e3)


@pytest.mark.parametrize("noise", [0, 0.01])
@pytest.mark.parametrize("name", ["rise_time", "overshoot", "settling_time", "frequency"])
def test_a_flat_line_has_no_edge_and_no_period(name, noise):
    wave = Waveform(TIMES, np.random.default_rng(1).normal(3.3, noise, len(TIMES)))
    assert math.isnan((found := getattr(wave, name)()).value)
    assert found.advice


@pytest.mark.parametrize("stop", [1e-3, 2e-3, 3e-3, 4e-3, 6e-3])
def test_a_step_that_is_cut_short_gives_no_sure_wrong_time(stop):
    wave = Waveform(TIMES, rc(TIMES)).between(stop=stop)
    for found, truth in (wave.rise_time(), math.log(9)), (wave.settling_time(), math.log(50)):
        assert math.isnan(found.value) or holds(found, truth * TAU)


def test_no_record_makes_a_figure_raise():
    chance = np.random.default_rng(2)
    names = "minimum peak_to_peak mean rms rise_time fall_time overshoot settling_time frequency"
    for _ in range(150):
        count = chance.choice([2, 3, 5, 19, 40])
        values = chance.integers(-1, 3, count).cumsum() if chance.random() < 0.5 else None
        values = chance.integers(0, chance.integers(1, 4), count) if values is None else values
        wave = Waveform(chance.exponential(1, count).cumsum(), values, chance.choice([0, 0.1, 9]))
        for found in (*(getattr(wave, n)() for n in names.split()), wave.settling_time(band=1)):
            assert math.isnan(found.value) or found.uncertainty >= 0


def test_readings_as_values_keep_their_unit_and_uncertainty():
    wave = Waveform([0, 1], [Reading(1, 0.1, "A"), Reading(2000, 200, "mA")])
    assert (wave.unit, *wave.values, *wave.uncertainties) == ("A", 1, 2, 0.1, 0.2)


def test_it_survives_pickling():
    wave = Waveform(TIMES, rc(TIMES), Accuracy(3, 0.1))
    before = wave.rise_time()
    assert pickle.loads(pickle.dumps(wave)).rise_time() == before


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([0, 1], [1]), "a value for each"),
        (([0, 1, 1], [1, 2, 3]), "do not at sample 2"),
        (([0, 1], [1, math.nan]), "sample 1 is not a finite"),
        (([0, 1], ["a", "b"]), "values must be numbers"),
        (([0, 1], [[1, 2], [3, 4]]), "one column"),
        (([0, 1], [1, 2], -1), "none negative"),
        (([0, 1], [1, 2], [1, 2, 3]), "one value or 2"),
    ],
)
def test_bad_samples_are_refused_in_words(arguments, message):
    with pytest.raises(InputError, match=message):
        Waveform(*arguments)


@pytest.mark.parametrize("file", ["2ch", "ascii_xy"])
def test_a_real_scopes_trace_gives_what_that_scope_measured(outside_data, file):
    """Its set-up file has 1.199 kHz, and from 2.69 V to 2.78 V over 747 sweeps.

    No two of the saved samples are that far apart, so only a bound can be held to those volts.
    """
    path = outside_data / f"captures/scope/keysight_mso7034a_{file}.csv"
    wave, saved = Waveform.read(path, "1"), np.genfromtxt(path, delimiter=",", usecols=1)
    assert_close(wave.frequency(), 1199, 0.002)
    assert wave.peak_to_peak().value == pytest.approx(np.nanmax(saved) - np.nanmin(saved))
    assert wave.peak_to_peak().value < 2.69 < wave.peak_to_peak().high


def test_a_recording_takes_an_assumed_accuracy_or_the_one_given(tmp_path):
    path = tmp_path / "step.csv"
    np.savetxt(path, np.c_[TIMES * 1e3, 3300 * rc(TIMES)], "%.4f", ",", header="t (ms),out (mV)")
    assumed, given = Waveform.read(path), Waveform.read(path, uncertainty=0.001)
    assert next(iter(assumed.maximum().budget())) == "assumed scope gain (V)"
    assert_close(given.maximum(), 3.3, 0.001)
    assert_close(given.settling_time(since=0), TAU * math.log(50))


def test_a_value_of_a_vcd_lasts_until_the_next(tmp_path):
    head = "$timescale 1 ms $end\n$var real 64 ! out $end\n$enddefinitions $end\n"
    (tmp_path / "steps.vcd").write_text(head + "#0\nr0 !\n#3\nr4 !\n#4\nr1 !\n#8\n")
    wave = Waveform.read(tmp_path / "steps.vcd", uncertainty=0)
    assert wave.mean().value == pytest.approx((3 * 0 + 1 * 4 + 4 * 1) / 8, rel=1e-5)


def test_reading_warns_of_what_bears_on_the_waveform(tmp_path):
    path = tmp_path / "holed.csv"
    path.write_text("t/s,out,note\n0,0.5,a\n1,NaN,b\n2,1.5,c\n3,2.5,d\n")
    with pytest.warns(UserWarning, match="holed.csv: out has no value in 1 of its rows") as caught:
        assert list(Waveform.read(path).times) == [0, 2, 3]
    assert [each.filename for each in caught] == [__file__]
