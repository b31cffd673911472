import contextlib
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from drivers.edges import Level
from drivers.errors import InputError
from drivers.recordings import channel_names, read_recording

HEADER = """$timescale 10 us $end
$scope module top $end
$var wire 1 ! clk $end
$var wire 8 " bus $end
$var real 64 # volts $end
$scope module a $end $var wire 1 ! clk $end $var wire 1 $ ready $end $upscope $end
$scope module b $end $var wire 1 % clk $end $var wire 1 & ready $end $upscope $end
$upscope $end
$enddefinitions $end
"""
BODY = '#100 x! b0 " r0.1 #\n#110 0!\n#120 1! r3.2 # 1$\n#125 1!\n#130 z! r0.2 #\n#200\n'


def test_levels_and_times(saved):
    edges = read_recording(saved(HEADER + BODY))["clk"]
    assert (edges.start, edges.stop, edges.tick) == (100, 200, Fraction(1, 10**5))
    assert (edges.initial, edges.stamp_error) == (Level.UNKNOWN, 5e-6)
    assert list(edges.ticks) == [110, 120, 130]
    assert list(edges.levels) == [Level.LOW, Level.HIGH, Level.FLOATING]


def test_a_signal_is_unknown_until_it_is_first_set(saved):
    edges = read_recording(saved(HEADER + BODY))["top.a.ready"]
    assert (edges.initial, list(edges.ticks)) == (Level.UNKNOWN, [120])


def test_a_real_variable_switches_when_it_changes(saved):
    assert list(read_recording(saved(HEADER + BODY))["volts"].ticks) == [120, 130]


def test_namesakes_are_told_apart_by_scope(saved):
    path = saved(HEADER + BODY)
    assert channel_names(path) == ["clk", "top.b.clk", "volts", "top.a.ready", "top.b.ready"]
    with pytest.raises(InputError, match=r"choose from: top\.a\.ready, top\.b\.ready"):
        read_recording(path, ["ready"])


def test_sigroks_comment_gives_the_true_resolution(saved):
    comment = "$comment\n  Acquisition with 2/8 channels at 20 kHz\n$end\n"
    assert read_recording(saved(comment + HEADER + BODY))["clk"].stamp_error == 25e-6


def test_no_timescale(saved):
    path = saved(HEADER.partition("\n")[2] + BODY)
    with pytest.raises(InputError, match="give --time-unit"):
        read_recording(path)
    assert read_recording(path, time_unit="ms")["clk"].seconds == 0.1


@pytest.mark.parametrize(
    "text",
    [
        HEADER[:90],
        HEADER,
        HEADER + BODY[:-2],
        HEADER + "#5 1!\n#3 0!\n#9\n",
        HEADER + "#5 1~~\n#9\n",
        HEADER + "#5 1!\nhello\n#9\n",
    ],
    ids=["in the header", "no body", "in a time", "backwards", "undeclared", "stray word"],
)
def test_a_damaged_dump_is_refused_and_nothing_is_printed(saved, capfd, text):
    with pytest.raises(InputError, match="cut short or damaged"):
        read_recording(saved(text))
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    "text", [f"{HEADER.rstrip()} {BODY}", (HEADER + BODY).replace("\n", "\r")], ids=["space", "CR"]
)
def test_changes_on_the_last_line_of_the_header_are_not_lost_in_silence(saved, text):
    with pytest.raises(InputError, match="begin a new line there"):
        read_recording(saved(text))


@given(
    at=st.integers(0, len(HEADER + BODY)),
    junk=st.text("#$ \n01xr!-9", max_size=3),
    lost=st.integers(0, 4),
)
def test_damage_anywhere_never_crashes(saved, at, junk, lost):
    text = HEADER + BODY
    with contextlib.suppress(InputError):
        for edges in read_recording(saved(text[:at] + junk + text[at + lost :])).values():
            assert all(edges.start <= tick <= edges.stop for tick in edges.ticks)
