import struct
from itertools import accumulate

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from drivers.edges import Level
from drivers.errors import InputError
from drivers.recordings import read_recording


def digital(initial, begin, end, times):
    return b"<SALEAE>" + struct.pack(
        f"<iiIddQ{len(times)}d", 0, 0, initial, begin, end, len(times), *times
    )


@given(st.booleans(), st.lists(st.integers(1, 10**7), max_size=20))
def test_transitions_keep_their_samples(saved, initial, gaps):
    samples = list(accumulate(gaps))
    content = digital(initial, 0, (sum(gaps) + 1) / 24e6, [each / 24e6 for each in samples])
    edges = read_recording(saved(content, "digital_3.bin"))["digital_3"]
    assert edges.ticks * float(edges.tick) * 24e6 == pytest.approx(samples, abs=1e-4)
    assert [edges.initial, *edges.levels] == [(initial + at) % 2 for at in range(len(gaps) + 1)]


def test_a_gap_between_chunks_is_unknown(saved):
    chunks = struct.pack("<IdddQd", 0, 1e6, 0, 2, 1, 1) + struct.pack("<IdddQd", 0, 1e6, 5, 7, 1, 6)
    (edges,) = read_recording(saved(b"<SALEAE>" + struct.pack("<iiQ", 1, 0, 2) + chunks)).values()
    assert list(edges.levels) == [Level.HIGH, Level.UNKNOWN, Level.LOW, Level.HIGH]
    assert (edges.seconds, edges.stamp_error) == (7, 0.5e-6)


def test_analog(saved, periods):
    volts = np.array([0, 0, 3, 3, 3] * 3, "<f4")
    header = b"<SALEAE>" + struct.pack("<iidQQQ", 0, 1, 0.0, 50_000, 10, len(volts))
    (edges,) = read_recording(saved(header + volts.tobytes())).values()
    assert periods(edges) == pytest.approx([1e-3] * 2)


def test_a_file_cut_anywhere_is_refused(saved):
    whole = digital(1, 0, 4, [1, 2, 3])
    for length in range(8, len(whole)):
        with pytest.raises(InputError, match="cut short"):
            read_recording(saved(whole[:length]))


@pytest.mark.parametrize("times", [[2, 1], [1, float("nan")], [1, 5]])
def test_times_out_of_order_are_refused(saved, times):
    with pytest.raises(InputError, match="not in order"):
        read_recording(saved(digital(1, 0, 4, times)))


def test_an_unknown_version(saved):
    with pytest.raises(InputError, match="format 7, type 0 is not supported; export as CSV"):
        read_recording(saved(b"<SALEAE>" + struct.pack("<ii", 7, 0)))
