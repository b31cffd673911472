import pytest
from hypothesis import given
from hypothesis import strategies as st

from drivers.errors import InputError
from drivers.recordings import read_recording


def version_1(time, rises, line):
    edge = " RISING" if rises else "FALLING"
    return f"event: {edge} EDGE offset: {line} timestamp: [{time // 10**9:8}.{time % 10**9:09}]\n"


def version_2(time, rises, line):
    edge = "rising" if rises else "falling"
    return f'{time // 10**9}.{time % 10**9:09}\t{edge}\tgpiochip0 5 "{line}"\n'


@given(
    st.sampled_from([version_1, version_2]),
    st.lists(
        st.tuples(st.integers(0, 2 * 10**18), st.booleans(), st.sampled_from(["4", "17"])),
        min_size=1,
        max_size=30,
    ),
)
def test_every_event_is_an_edge_and_none_is_made_up(saved, spelling, events):
    events = sorted(events)
    traces = read_recording(saved("".join(spelling(*each) for each in events)))
    assert set(traces) == {line for _, _, line in events}
    for name, edges in traces.items():
        assert list(edges.rising) == [
            time for time, rises, line in events if line == name and rises
        ]
        assert list(edges.falling) == [
            time for time, rises, line in events if line == name and not rises
        ]


def test_dates_and_a_copy_from_the_terminal(saved, periods):
    times = "2026-03-01T23:59:59.900000001Z", "2026-03-02T00:00:00.212500001Z"
    events = "".join(f'{time}\trising\t"IR"\n' for time in times)
    assert periods(read_recording(saved(f"$ gpiomon --utc IR\n{events}^C\n"))["IR"]) == [0.3125]


@pytest.mark.parametrize("spelling", [version_1, version_2])
def test_a_log_cut_within_an_event_is_refused(saved, spelling):
    last = spelling(2 * 10**9, False, "17")
    for length in range(1, len(last) - 1):
        with pytest.raises(InputError, match="line 2 is no whole gpiomon event"):
            read_recording(saved(spelling(10**9, True, "17") + last[:length]))


def test_two_runs_in_one_log(saved):
    with pytest.raises(InputError, match="backwards at line 2"):
        read_recording(saved(version_2(9, True, "4") + version_2(5, False, "4")))
