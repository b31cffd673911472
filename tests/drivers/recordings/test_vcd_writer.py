import subprocess
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from drivers.edges import NANOSECOND, Edges, Level
from drivers.errors import InputError
from drivers.recordings import channel_names, read_recording, write_vcd

TICKS = [NANOSECOND, Fraction(1, 12_000_000), Fraction(1, 4_000_000), Fraction(1), Fraction(7, 3)]


@st.composite
def captures(draw):
    start = draw(st.sampled_from([0, -5000, 864_000_123_456_789]))
    span, tick = draw(st.sampled_from([0, 3, 10**12])), draw(st.sampled_from(TICKS))
    traces = {}
    for name in draw(st.lists(st.text() | st.just("a $end"), min_size=1, max_size=4, unique=True)):
        offsets = sorted(draw(st.lists(st.integers(0, span), max_size=12)))
        initial = draw(st.sampled_from(Level))
        steps = [draw(st.integers(1, 3)) for _ in offsets]
        traces[name] = Edges(
            ticks=np.array(offsets, np.int64) + start,
            levels=((initial + np.cumsum(steps)) % 4).astype(np.int8),
            initial=initial,
            start=start,
            stop=start + span,
            tick=tick,
            stamp_error=draw(st.floats(0, 1)),
            timebase_error=draw(st.floats(0, 1)),
        )
    return traces


def plain(traces):
    return [
        (name, {key: np.asarray(value).tolist() for key, value in vars(edges).items()})
        for name, edges in traces.items()
    ]


def square_wave(start=0, tick=Fraction(1, 10**6)):
    return Edges(
        ticks=start + np.arange(1, 21) * 500,
        levels=(np.arange(1, 21) % 2).astype(np.int8),
        initial=Level.LOW,
        start=start,
        stop=start + 10_400,
        tick=tick,
        stamp_error=1e-6,
    )


@settings(max_examples=150)
@given(captures())
def test_what_is_written_is_read_back_exactly(traces):
    write_vcd("capture.vcd", traces)
    assert plain(read_recording("capture.vcd")) == plain(traces)


def test_more_channels_than_letters():
    traces = {f"line {number}": square_wave() for number in range(60)}
    write_vcd("capture.vcd", traces)
    assert channel_names("capture.vcd") == list(traces)
    assert plain(read_recording("capture.vcd")) == plain(traces)


def test_sigrok_measures_the_same_period_however_late_the_capture_began(program):
    write_vcd("capture.vcd", {"sync": square_wave(start=864_000_123_456)})
    decode = ["-P", "timing:data=sync:edge=rising", "-A", "timing=time"]
    command = [program("sigrok-cli"), "-D", "-I", "vcd", "-i", "capture.vcd", *decode]
    lines = subprocess.run(command, capture_output=True, text=True, timeout=30).stdout.splitlines()
    assert len(lines) == 9
    assert all("1.000 ms" in line for line in lines)


def test_a_capture_that_lost_whole_lines_is_refused():
    path = Path("capture.vcd")
    write_vcd(path, {"sync": square_wave()})
    path.write_text("".join(path.read_text().splitlines(keepends=True)[:-3]))
    with pytest.raises(InputError, match="ends before the capture did"):
        read_recording(path)


def test_a_later_version_is_refused():
    path = Path("capture.vcd")
    write_vcd(path, {"sync": square_wave()})
    path.write_text(path.read_text().replace('"version": 1', '"version": 2'))
    with pytest.raises(InputError, match="upgrade"):
        read_recording(path)
