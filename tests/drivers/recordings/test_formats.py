"""Each file in samples/ holds three rises, 1.5 ms apart, in another maker's format."""

import contextlib
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from drivers.errors import InputError
from drivers.recordings import channel_names, read_recording

SAMPLES = Path(__file__).with_name("samples")
CHANNELS = {
    "digilent.csv": "Sync",
    "gpiomon_v1.log": "17",
    "gpiomon_v2.log": "GPIO17",
    "keysight.csv": "1",
    "picoscope.csv": "Channel A",
    "picoscope_german.csv": "Kanal A",
    "rigol_seconds.csv": "CH1",
    "rigol_sequence.csv": "CH1",
    "saleae_dated.csv": "Sync",
    "saleae_logic1.csv": "Channel 0",
    "saleae_logic2.csv": "Sync",
    "siglent.csv": "CH1",
    "sigrok.csv": "D3",
    "sigrok_times.csv": "D3",
    "tektronix_mdo.csv": "CH1",
    "tektronix_tbs.csv": "CH1",
    "timestamps.csv": "events",
}


@pytest.mark.parametrize(("sample", "channel"), CHANNELS.items())
def test_each_format_whatever_the_file_is_called(saved, periods, sample, channel):
    path = saved((SAMPLES / sample).read_bytes(), "capture.dat")
    assert channel_names(path) == [channel]
    assert periods(read_recording(path)[channel]) == pytest.approx([1.5e-3] * 2, rel=1e-9)


@pytest.mark.slow(but=list(CHANNELS)[::4])
@pytest.mark.parametrize("sample", CHANNELS)
@given(st.data())
def test_a_damaged_file_is_read_or_refused_but_never_crashes(saved, sample, data):
    content = (SAMPLES / sample).read_bytes()
    at = data.draw(st.integers(0, len(content)))
    junk = st.sampled_from([b",", b";", b'"', b"\n", b"e999", b"-", b"inf", b"9" * 30, b"\r", b" "])
    damaged = content[:at] + data.draw(junk | st.binary(max_size=3))
    damaged += content[at + data.draw(st.sampled_from([0, 1, 9, 9999])) :]
    with contextlib.suppress(InputError):
        for edges in read_recording(saved(damaged)).values():
            assert [edges.start, *edges.ticks, edges.stop] == sorted(
                [edges.start, *edges.ticks, edges.stop]
            )


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b" \n\n", "empty"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "neither UTF-8 text nor a binary recording"),
        ("Time [s],A\n0,1\n".encode("utf-16"), "neither UTF-8 text"),
        (b"Dear reader,\nthis is a letter.\n", "no recording that the rig knows"),
        (b"Time [s],A\n", "no recording that the rig knows"),
    ],
)
def test_what_is_no_recording_is_refused_by_name(saved, content, cause):
    with pytest.raises(InputError, match=f"^capture: .*{cause}"):
        read_recording(saved(content))


def test_a_missing_file():
    with pytest.raises(InputError, match=r"nothing\.vcd: cannot read it"):
        read_recording("nothing.vcd")


def test_a_huge_file_is_refused_unread(saved):
    path = saved("Time [s],A\n" + "0,1\n" * 2000)
    with path.open("r+b") as file:
        file.truncate(3 * 10**9)
    with pytest.raises(InputError, match="more than the limit of 2,000,000,000 bytes"):
        read_recording(path)


def test_channels_come_in_the_order_asked_for(saved):
    path = saved("t/s,a,b,c\n0,0,0,1\n1,1,0,0\n")
    assert list(read_recording(path, ["c", "a"])) == ["c", "a"]


@pytest.mark.parametrize(
    ("wanted", "message"),
    [
        (["snyc"], "did you mean 'Sync'"),
        (["NC"], "several channels are named 'NC'; choose from: NC#1, NC#2"),
        (["Sync", "Sync"], "named twice"),
    ],
)
def test_a_wrong_channel_is_met_with_the_right_one(saved, wanted, message):
    with pytest.raises(InputError, match=message):
        read_recording(saved("t/s,Sync,NC,NC\n0,0,0,1\n1,1,0,0\n"), wanted)


@pytest.mark.parametrize(
    "option", [{"sample_rate": 0}, {"threshold": float("nan")}, {"time_unit": "h"}]
)
def test_senseless_options_are_refused(saved, option):
    with pytest.raises(InputError, match=r"must be|no unit of time"):
        read_recording(saved("t/s,a\n0,0\n1,1\n"), **option)


def test_importing_loads_no_large_library(pytestconfig):
    code = "import sys, drivers.recordings, rig.signals; print(*sys.modules)"
    loaded = subprocess.check_output(
        [sys.executable, "-c", code], cwd=pytestconfig.rootpath, text=True
    )
    assert not {"pandas", "scipy", "matplotlib"} & set(loaded.split())
