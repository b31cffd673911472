import csv
import io
import re
from decimal import Decimal
from fractions import Fraction
from itertools import accumulate
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from drivers.edges import Level
from drivers.errors import InputError
from drivers.recordings import read_recording, read_samples

SAMPLES = Path(__file__).with_name("samples")
COMMA_SEPARATED = sorted({each.name for each in SAMPLES.glob("*.csv")} - {"picoscope_german.csv"})


def saved_again(text, separator, decimal, quoting):
    """As a spreadsheet does it: numbers in their shortest form, and rows padded to one width."""
    rows = list(csv.reader(text.splitlines(), skipinitialspace=True))
    output = io.StringIO()
    writer = csv.writer(output, delimiter=separator, quoting=quoting)
    for row in rows:
        number = [re.fullmatch(r"[-+]?\d+\.\d+(e[-+]\d+)?", cell, re.IGNORECASE) for cell in row]
        cells = [
            f"{float(c):.15G}".replace(".", decimal) if n else c
            for c, n in zip(row, number, strict=True)
        ]
        writer.writerow(cells + [""] * (max(map(len, rows)) - len(row)))
    return "\ufeff" + output.getvalue()


@pytest.mark.parametrize("sample", COMMA_SEPARATED)
@pytest.mark.parametrize(
    "locale",
    [
        (";", ",", csv.QUOTE_MINIMAL),
        ("\t", ",", csv.QUOTE_MINIMAL),
        (";", ".", csv.QUOTE_ALL),
        (",", ",", csv.QUOTE_MINIMAL),
    ],
    ids=["german", "tabs", "swiss quoted", "quoted commas"],
)
def test_a_spreadsheet_in_another_locale_changes_nothing(saved, periods, sample, locale):
    original = read_recording(SAMPLES / sample)
    again = read_recording(saved(saved_again((SAMPLES / sample).read_text(), *locale)))
    assert list(again) == list(original)
    for name, edges in again.items():
        assert periods(edges) == pytest.approx([1.5e-3] * 2, rel=1e-9)
        assert edges.stamp_error == pytest.approx(original[name].stamp_error)


@given(
    gaps=st.lists(st.integers(1, 10**10), min_size=2, max_size=30),
    origin=st.sampled_from([0, -(10**10), 9_000 * 10**9, 1_790_000_000 * 10**9]),
    unit=st.sampled_from([("s", -9), ("ms", -6), ("µs", -3), ("ns", 0)]),
    marks=st.sampled_from([",.", ";,", "\t."]),
)
def test_times_keep_every_nanosecond(saved, gaps, origin, unit, marks):
    times = (f"{Decimal(each).scaleb(unit[1]):f}" for each in accumulate([origin, *gaps]))
    rows = [f"{time.replace('.', marks[1])}{marks[0]}{at % 2}\n" for at, time in enumerate(times)]
    edges = read_recording(saved(f"Time [{unit[0]}]{marks[0]}A\n{''.join(rows)}"))["A"]
    assert [int(gap) * edges.tick * 10**9 for gap in np.diff([edges.start, *edges.ticks])] == gaps


@pytest.mark.parametrize(
    "text",
    ["0.5\n1.75\n3\n", "when\n0,5\n1,75\n3\n", "Time,A\n0,0\n0.5,1\n1,0\n1.75,1\n2,0\n3,1\n"],
)
def test_an_unknown_unit_is_refused_with_the_flag_that_settles_it(saved, periods, text):
    with pytest.raises(InputError, match="give --time-unit"):
        read_recording(saved(text))
    (edges,) = read_recording(saved(text), time_unit="ms").values()
    assert periods(edges) == pytest.approx([1.25e-3] * 2)


def rounded(times):
    """A Hantek's file, whose older firmware gives its times three digits."""
    rows = (f"{time:.2E},{4.8 * (at % 50 >= 25)}\n" for at, time in enumerate(times))
    return f"#timebase=200000000(ps)\n,#voltbase=1000000(mv/100)\n{''.join(rows)}"


@pytest.mark.parametrize(
    ("interval", "first"), [(2.5e-5, 1), (5e-9, -700), (4e-6, -3999), (1 / 48e3, -2000)]
)
def test_times_with_too_few_digits_are_restored(saved, periods, interval, first):
    times, remarks = (first + np.arange(4064)) * interval, []
    path = saved(rounded(times))
    (edges,) = read_recording(path, remark=remarks.append).values()
    assert periods(edges) == pytest.approx([50 * interval] * 80, rel=1e-4)
    assert "spaced evenly" in remarks[0]
    assert read_samples(path).seconds == pytest.approx(times, abs=0.75 * interval)


@pytest.mark.parametrize(
    "samples",
    [np.delete(np.arange(4000), range(2000, 2010)), np.minimum(np.arange(4000), 3000)],
    ids=["a gap", "a clock that stops"],
)
def test_rounded_times_that_are_not_even_are_refused(saved, samples):
    with pytest.raises(InputError, match="too few digits"):
        read_recording(saved(rounded(samples * 1e-6)))


def test_sample_numbers_need_a_rate(saved, periods):
    path = saved("Sample, timer\n0, 0\n5, 1\n9, 0\n17, 1\n")
    with pytest.raises(InputError, match="give --sample-rate"):
        read_recording(path)
    assert periods(read_recording(path, sample_rate=12e6)["timer"]) == pytest.approx([1e-6])


def test_a_flag_may_not_contradict_the_file():
    with pytest.raises(InputError, match="leave out --time-unit"):
        read_recording(SAMPLES / "picoscope.csv", time_unit="s")
    with pytest.raises(InputError, match="leave out --sample-rate"):
        read_recording(SAMPLES / "sigrok.csv", sample_rate=1e6)


def test_the_interval_that_sigrok_truncated_is_restored(saved):
    head = "; CSV generated by libsigrok 0.5.2\n; Samplerate: 24 MHz\nTime,A\n"
    edges = read_recording(saved(head + "41,0\n410,1\n820,0\n1394,1\n"))["A"]
    assert int(np.diff(edges.rising)[0]) * edges.tick == Fraction(1, 10**6)


@pytest.mark.parametrize("rate", [1e6, 16e6, 24e6, 500e6])
def test_the_sample_rate_behind_a_list_of_changes_is_found(saved, rate):
    times = np.random.default_rng(0).integers(1, 5000, 60).cumsum() / rate
    rows = "".join(f"{time:.9f},{at % 2}\n" for at, time in enumerate(times))
    assert read_recording(saved(f"Time [s],A\n{rows}"))["A"].stamp_error == pytest.approx(
        0.5 / rate
    )


def test_x_is_an_unknown_level_and_no_edge(saved):
    edges = read_recording(saved("Time [s],A\n0,0\n1,X\n2,1\n3,0\n"))["A"]
    assert list(edges.levels) == [Level.UNKNOWN, Level.HIGH, Level.LOW]
    assert not len(edges.rising)


@pytest.mark.parametrize("over", ["∞", "9.9E+37"])
def test_a_sample_past_the_range_is_high(saved, periods, over):
    volts = [0.1, 0.1, 3.3, over, 3.3, 0.1, 0.1, 3.3, 3.3]
    rows = "".join(f"{at},{each}\n" for at, each in enumerate(volts))
    assert periods(read_recording(saved(f"t (ms),A\n{rows}"))["A"]) == pytest.approx([5e-3])


@pytest.mark.parametrize(
    "text",
    [
        "Run 7, conveyor\n\nTime [s],A\n0,0\n1,1\n2,0\n3,1\n",
        "Conveyor\nTIME (S),A\r\n0,0\r\n\r\n1,1\r\n,\r\n2,0\r\n3,1\r\n\r\n",
        "Time [s],A\r0,0\r1,1\r2,0\r3,1",
        "Time,A\ns,V\n0,0.1\n1,3.3\n2,0.1\n3,3.3\n",
        "Time,A\ns,\n0,0\n1,1\n2,0\n3,1\n",
    ],
)
def test_titles_empty_rows_and_line_ends(saved, periods, text):
    assert periods(read_recording(saved(text))["A"]) == [2]


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("0.125,0,0\n0.250,1,0\n0.375,0,1\n0.5", "cut short"),
        ("0.125,0,0\n0.250,1,0\n0.375,0,1\n0.500,1,", "cut short"),
        ("0.125,0,0.12\n0.250,1,3.31\n0.375,0,3.29\n0.500,1,3", "cut short"),
        ("#DIV/0!,0,0\n0.2,1,0\n", "line 2 has '#DIV/0!'"),
        ("about 0,0,0\n0.2,1,0\n", "line 2 has 'about 0'"),
        ("(0.1),0,0\n0.2,1,0\n", r"line 2 has '\(0.1\)'"),
        (",0,0\n0.2,1,0\n", "line 2 has an empty cell"),
        ("0.1,0,0\n0.2,1\n0.3,0,1\n", "line 3 has an empty cell"),
        ("0.1,0,0\n0.2,1,oops\n0.3,0,1\n", "line 3 has 'oops'"),
        ("0.1,0,0\n0.2,1,0\nTotal,1,0\n", "line 4 has 'Total'"),
        ("1.0E-01,0,0\n1.0E-01,1,0\n", "time does not advance at line 3"),
        ("0,125,0,0\n0,25,1,0\n", "commas are both decimal marks and separators"),
        ("6.684.184,0,0\n6.684.206,1,0\n", "line 2 has '6.684.184'"),
        ("30.01.2026 14:06,0,0\n30.01.2026 14:06,1,0\n", "line 2 has '30.01.2026 14:06'"),
        ("".join(f"{at},0,1\n" for at in range(400)) + "400,0,1,1\n", "more cells"),
    ],
)
def test_a_spoilt_table_is_refused_with_the_cause(saved, rows, cause):
    with pytest.raises(InputError, match=cause):
        read_recording(saved(f"Time [s],A,B\n{rows}"))


def test_a_column_of_timestamps_cut_within_a_number(saved):
    with pytest.raises(InputError, match="cut short"):
        read_recording(saved("seconds\n0.3125\n0.6250\n0.9375\n1.2"))


def test_one_comma_and_no_headings_is_ambiguous(saved):
    with pytest.raises(InputError, match="one number or two"):
        read_recording(saved("0,5\n1,25\n2,1\n"), time_unit="s")


def test_a_long_table_reports_its_progress(saved):
    rows = "".join(f"{at},{at // 7 % 2}\n" for at in range(600_000))
    done = []
    edges = read_recording(saved(f"t/us,A\n{rows}"), progress=done.append)["A"]
    assert len(edges.ticks) == 599_999 // 7
    assert 0 < done[0] < done[-1] == 1
