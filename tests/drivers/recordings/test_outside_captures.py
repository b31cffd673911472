"""Other people's captures, against the counts and periods published with them."""

import csv
from collections import defaultdict

import numpy as np
import pytest

from drivers.recordings import channel_names, read_recording

FAMILIES = ["sigrok", "sigrok-csv", "saleae", "vcd", "scope"]
# libsigrok 0.5 wrote this file's 41.667 ns samples as 41 ns. The table gives its times as written.
TRUE_OVER_WRITTEN = {"sigrok-csv/pwm_audio_time_dedup.csv": 1e9 / 24e6 / 41}


@pytest.fixture(scope="module")
def captures(outside_data):
    return outside_data / "captures"


def channel_of(row, rows, names):
    namesakes = [each for each in rows if each["channel"] == row["channel"]]
    if len(namesakes) > 1:
        return f"{row['channel']}#{namesakes.index(row) + 1}"
    return names[0] if row["channel"] == "(single channel)" else row["channel"]


def check(row, edges):
    where = f"{row['file']}: {row['channel']}"
    counts = int(row["rising"] or 0), int(row["falling"] or 0)
    assert (len(edges.rising), len(edges.falling)) == counts, where
    periods = np.diff(edges.rising) * float(edges.tick) / TRUE_OVER_WRITTEN.get(row["file"], 1)
    slack = float(row["sample_interval_s"]) if row["method"] == "threshold" else 1e-15
    if row["mean_period_s"]:
        for found, column in (periods.mean(), "mean"), (np.median(periods), "median"):
            assert found == pytest.approx(float(row[f"{column}_period_s"]), 1e-8, slack), where
    if row["period_sd_s"]:
        assert periods.std(ddof=1) == pytest.approx(float(row["period_sd_s"]), 5e-4, slack), where
    if row["sample_interval_s"]:
        assert 2 * edges.stamp_error == pytest.approx(float(row["sample_interval_s"]), 1e-3), where


@pytest.mark.parametrize("family", FAMILIES)
def test_every_published_row(captures, family):
    by_file = defaultdict(list)
    for row in csv.DictReader((captures / "expected.csv").read_text().splitlines()):
        by_file[row["file"]].append(row)
    assert {name.split("/")[0] for name in by_file} == set(FAMILIES)
    for name, rows in by_file.items():
        if name.startswith(f"{family}/"):
            traces = read_recording(captures / name)
            assert list(traces) == channel_names(captures / name)
            for row in rows:
                check(row, traces[channel_of(row, rows, list(traces))])


def test_a_csv_with_truncated_times_agrees_with_the_session_it_came_from(captures):
    exported, original = (
        read_recording(captures / name, ["4"])["4"]
        for name in ("sigrok-csv/pwm_audio_time_dedup.csv", "sigrok/pwm_audio_v2.sr")
    )
    assert exported.tick == original.tick
    assert np.array_equal(np.diff(exported.rising), np.diff(original.rising))


@pytest.mark.parametrize(("version", "counts"), [(1, (2, 8)), (2, (4, 8))])
def test_gpiomon_logs(captures, version, counts):
    (edges,) = read_recording(captures / f"gpiomon/gpiomon_v{version}_button.log").values()
    assert (len(edges.rising), len(edges.falling)) == counts
