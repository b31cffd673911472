import csv

import numpy as np
import pytest

from rig.signals import allan_deviation


def phase_of(frequencies):
    return np.cumsum([0, *frequencies])


def test_the_nine_points_of_nbs_monograph_140():
    phase = phase_of([892, 809, 823, 798, 671, 644, 883, 903, 677])
    plain = allan_deviation(phase, 1, [1, 2], overlapping=False)
    assert plain == pytest.approx([91.22945, 115.8082], rel=1e-6)
    assert allan_deviation(phase, 1, [1, 2]) == pytest.approx([91.22945, 85.95287], rel=1e-6)


def test_the_tables_of_nist_sp_1065(outside_data):
    folder = outside_data / "statistics/allan"
    rows = csv.DictReader((folder / "nist_sp1065_expected.csv").read_text().splitlines())
    rows = [row for row in rows if row["statistic"] in ("adev", "oadev")]
    assert len(rows) == 10
    for row in rows:
        phase, overlapping = phase_of(np.loadtxt(folder / row["file"])), row["statistic"] == "oadev"
        (found,) = allan_deviation(phase, 1, [int(row["tau_s"])], overlapping=overlapping)
        assert found == pytest.approx(float(row["published"]), rel=2e-6)


@pytest.mark.parametrize("table", ["ADEV_decade", "OADEV_octave"])
def test_stable32_on_a_gps_receiver(outside_data, table):
    folder = outside_data / "statistics/allan"
    factors, published = np.loadtxt(folder / f"gps_1pps_stable32_{table}.txt", usecols=(0, 5)).T
    phase = np.loadtxt(folder / "gps_1pps_phase.txt.gz")
    found = allan_deviation(phase, 1, factors.astype(int), overlapping=table.startswith("O"))
    assert found == pytest.approx(published, rel=5e-5, abs=0)


def test_steady_drift_has_its_closed_form_across_a_gap():
    phase = 1e-6 / 2 * (0.5 * np.arange(100)) ** 2
    phase[40:45] = np.nan
    expected = [1e-6 * tau / np.sqrt(2) for tau in (0.5, 4)]
    assert allan_deviation(phase, 0.5, [1, 8]) == pytest.approx(expected)
