import math
import re
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from drivers.edges import NANOSECOND, Edges, Level
from drivers.errors import InputError
from rig.devices.led_die.faces import CHANNEL_LEDS, face_of, pattern_of
from rig.devices.led_die.probe import lit_channels
from rig.devices.led_die.scan import analyse_scan

US, MS = 1_000, 1_000_000
PICTURES = {1: {5}, 2: {1, 9}, 3: {3, 5, 7}, 4: {1, 3, 7, 9}, 5: {1, 3, 5, 7, 9}}
PICTURES[6] = {1, 2, 3, 7, 8, 9}
QUARTER_TURN = {1: 7, 4: 8, 7: 9, 2: 4, 5: 5, 8: 6, 3: 1, 6: 2, 9: 3}


def edges(changes, initial=Level.LOW, start=0, stop=200 * MS, stamp_error=1e-9, tick=NANOSECOND):
    before = [level for time, level in changes if time <= start]
    inside = [(time, level) for time, level in changes if start < time <= stop]
    return Edges(
        ticks=np.array([time for time, _ in inside], np.int64),
        levels=np.array([level for _, level in inside], np.int8),
        initial=Level(before[-1] if before else initial),
        start=start,
        stop=stop,
        tick=tick,
        stamp_error=stamp_error,
    )


def slots(pattern, slot=MS, hangover=0, frames=90):
    """When each sense line goes on and off."""
    return {
        name: [[(5 * f + n) * slot, (5 * f + n + 1) * slot + hangover] for f in range(frames)]
        if pattern[n] == "1"
        else []
        for n, name in enumerate("abcde")
    }


def sensed(pulses, jitter=0, seed=0, start=0):
    rng = np.random.default_rng(seed)

    def line(times):
        stamps = np.ravel(sorted(times)) + rng.integers(-jitter, jitter + 1, 2 * len(times))
        changes = [(time, 1 - n % 2) for n, time in enumerate(stamps)]
        return edges(changes, start=start, stamp_error=max(jitter, 1) / 1e9)

    return {name: line(times) for name, times in pulses.items()}


def covers(reading, truth):
    return reading.low <= truth <= reading.high


@pytest.mark.parametrize("face", PICTURES)
@pytest.mark.parametrize("turned", [False, True])
def test_patterns_draw_the_faces(face, turned):
    pattern = pattern_of(face, turned)
    lit = {n for c, bit in zip("ABCDE", pattern, strict=True) if int(bit) for n in CHANNEL_LEDS[c]}
    assert lit == {QUARTER_TURN[n] if turned else n for n in PICTURES[face]}
    assert face_of(pattern) == (face, lit != PICTURES[face])


@given(
    face=st.integers(1, 6),
    turned=st.booleans(),
    slot=st.integers(500 * US, 2 * MS),
    start=st.integers(MS, 11 * MS),
    jitter=st.sampled_from([0, 5 * US, 50 * US]),
    seed=st.integers(0, 999),
)
def test_a_sound_scan_at_any_clock_phase_and_jitter(face, turned, slot, start, jitter, seed):
    scan = analyse_scan(sensed(slots(pattern_of(face, turned), slot), jitter, seed, start))
    assert (scan.face, scan.turned) == (face, turned and face in (2, 3, 6))
    assert (scan.stray_pulses, scan.slot_overlap.value) == (0, 0)
    assert all(covers(r, slot / 1e9) for r in (scan.slot_width, scan.shortest_slot))
    assert covers(scan.longest_slot, slot / 1e9)
    assert all(covers(r, 5 * slot / 1e9) for r in (scan.frame_period, scan.longest_frame))
    assert covers(scan.duty, 0.2)
    assert scan.slot_width.uncertainty < (2 * jitter + 300) / 1e9


def test_the_timebase_limits_times_but_not_duty():
    scan = analyse_scan(sensed(slots("10101")))
    assert scan.frame_period.uncertainty == pytest.approx(5e-3 * 100e-6 * 2 / 3**0.5, rel=0.01)
    assert scan.duty.uncertainty < 1e-6


def test_overlap_is_measured_and_the_face_still_read():
    scan = analyse_scan(sensed(slots("11100", hangover=150 * US), start=MS // 2))
    assert scan.face == 6
    assert scan.slot_overlap.value == pytest.approx(150e-6)
    assert scan.duty.value == pytest.approx(0.23)


@pytest.mark.parametrize(("change", "field"), [(300, "longest_slot"), (-300, "shortest_slot")])
def test_one_bad_slot_shows(change, field):
    pulses = slots("10100")
    pulses["c"][7][1] += change * US
    assert getattr(analyse_scan(sensed(pulses)), field).value == pytest.approx(1e-3 + change / 1e6)


@pytest.mark.parametrize(("lost", "wait"), [(slice(7, 8), 10e-3), (slice(30, None), 53e-3)])
def test_dropped_slots_show(lost, wait):
    pulses = slots("10100")
    del pulses["c"][lost]
    assert analyse_scan(sensed(pulses)).longest_frame.value == pytest.approx(wait)


@pytest.mark.parametrize(
    ("line", "width", "count"), [("b", 125, 40), ("d", MS, 3), ("a", 125, 40), ("a", 125, 1)]
)
def test_strays_are_counted_and_spoil_nothing_else(line, width, count):
    pulses = slots("10101")
    pulses[line] += [[(5 * f + 3) * MS, (5 * f + 3) * MS + width] for f in range(count)]
    scan = analyse_scan(sensed(pulses))
    assert (scan.face, scan.stray_pulses) == (5, count)
    assert (scan.slot_width.value, scan.frame_period.value) == pytest.approx((1e-3, 5e-3))


def test_a_stuck_channel_does_not_hide_the_others():
    scan = analyse_scan(sensed(slots("10100")) | {"e": edges([], Level.HIGH)})
    assert scan.pattern == "10101"
    assert (scan.longest_slot.value, scan.slot_overlap.value) == pytest.approx((0.2, 1e-3))


def test_a_pattern_that_is_no_face():
    scan = analyse_scan(sensed(slots("01010")))
    assert (scan.pattern, scan.face) == ("01010", 0)


def test_a_dark_capture():
    scan = analyse_scan(sensed(slots("00000")))
    assert (scan.face, scan.stray_pulses) == (0, 0)
    assert all(math.isnan(r.value) for r in (scan.slot_width, scan.frame_period, scan.duty))


def test_pins_and_port_bits_give_the_same_channels():
    high, low, floating = Level.HIGH, Level.LOW, Level.FLOATING
    pins = {
        "P0": edges([(10, high), (20, low), (30, floating)], floating),
        "P1": edges([(40, low), (50, floating)], floating),
        "P2": edges([(60, low), (70, high), (80, floating)], floating),
    }
    bits = {
        "v0": edges([(5, high), (20, low)]),
        "d0": edges([(10, high), (30, low)]),
        "v1": edges([(50, high)]),
        "d1": edges([(40, high), (50, low)]),
        "v2": edges([(70, high)]),
        "d2": edges([(60, high), (80, low)]),
    }
    for traces in pins, bits:
        lit = {name: [*e.rising, *e.falling] for name, e in lit_channels(traces).items()}
        assert lit == {"A": [10, 20], "B": [20, 30], "C": [], "D": [40, 50], "E": [70, 80]}


@pytest.mark.parametrize(
    ("names", "message"), [(["D0", "D1"], "has d0, d1"), (["p0", "p1", "p2"], "never float")]
)
def test_a_capture_that_cannot_show_the_channels_is_refused(names, message):
    with pytest.raises(InputError, match=message):
        analyse_scan({name: edges([(10, Level.HIGH)]) for name in names})


def test_another_program_recorded_in_simavr(outside_data):
    text = (outside_data / "captures/die/attiny85_face5.vcd").read_text()
    names = dict(re.findall(r"\$var wire 1 (\S) (\w+)", text))
    changes, now = {name: [] for name in names.values()}, 0
    for word in text.partition("$enddefinitions")[2].split():
        if word[0] == "#":
            now = int(word[1:])
        elif word[0] in "01":
            changes[names[word[1]]].append((now, int(word[0])))
    capture = {"stop": now, "stamp_error": 5e-9, "tick": Fraction(1, 10**8)}
    scan = analyse_scan({name: edges(c, Level.UNKNOWN, **capture) for name, c in changes.items()})
    assert (scan.face, scan.stray_pulses, scan.slot_overlap.value) == (5, 0, 0)
    # As sigrok-cli's timing and PWM decoders read the same file.
    assert scan.slot_width.value == pytest.approx(1.002e-3, abs=0.5e-6)
    assert scan.frame_period.value == pytest.approx(5.013e-3, abs=0.5e-6)
    assert scan.duty.value == pytest.approx(0.2, abs=0.0005)
