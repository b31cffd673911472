import csv
import shutil
import subprocess

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from reports import csv_files
from reports.analysis.judging import judge_again
from reports.errors import ReportError
from reports.loading import load_runs
from reports.summary import summary

SERIALS = ["007", "NA", "=1+1", 'µ, "x"; y', ""]


def test_one_tidy_frame(board):
    for serial in SERIALS:
        board(serial)
    frame = load_runs("runs")
    assert list(frame["serial"][::2]) == SERIALS
    assert frame.groupby("vcc")["value"].first().to_dict() == {2.0: 2e-9, 3.3: 57e-6}
    assert (frame["time"] - frame["started"]).abs().max() < pd.Timedelta("1 min")
    assert list(frame["low"].isna()[:2]) == [True, False]


@pytest.mark.parametrize(
    ("file", "damage"),
    [
        ("run.json", lambda text: text[:40]),
        ("run.json", lambda text: text.replace('"version": 2', '"version": 3')),
        ("measurements.csv", lambda text: text[:-30]),
        ("measurements.csv", lambda text: "".join(text.splitlines(True)[:-1])),
        ("measurements.csv", lambda text: text.replace("0.000057", "oops")),
        ("measurements.csv", lambda text: text.replace("0.000057", '"1,200"')),
        ("measurements.csv", lambda text: text.replace("PASS", "OK")),
        ("measurements.csv", lambda text: ""),
    ],
)
def test_a_damaged_run_is_named_and_left_out(board, file, damage):
    board("good")
    path = board("bad") / file
    path.write_text(damage(path.read_text("utf-8")), "utf-8")
    with pytest.warns(UserWarning, match=path.parent.name):
        assert set(load_runs("runs")["serial"]) == {"good"}
    with pytest.raises(ReportError, match=file):
        summary(path.parent)


CELLS = st.sampled_from(["a", "", "1.5", '"a;b"', "a b"]) | st.text('a,;" ', max_size=4)


@given(st.lists(st.lists(CELLS, min_size=2, max_size=3), min_size=1, max_size=3))
def test_the_quick_split_agrees_with_the_csv_module(rows):
    lines = [",".join(row) + "\n" for row in rows]
    if cells := csv_files._split("".join(lines), ",", 2):
        expected = list(csv.reader(lines, skipinitialspace=True))
        assert list(map(list, zip(cells[::2], cells[1::2], strict=True))) == expected


def test_no_change_to_the_file_of_tests_forgives_a_failure(open_run, toml):
    run = open_run()
    run.begin_test("glow", "test_dark", {})
    run.record("current", 1e-9)
    run.end_test("FAIL", 0, "it smoked")
    run.close()
    text = (path := run.folder / "tests.csv").read_text("utf-8")
    for edited, after in [(text.replace("FAIL", "Fail "), "FAIL"), (text.split("\n")[0], "ERROR")]:
        path.write_text(edited, "utf-8")
        assert judge_again([run.folder], toml("")).runs[0].after == after
    path.write_text(text.replace("FAIL", "Failed"), "utf-8")
    with pytest.raises(ReportError, match="'Failed' is no outcome"):
        summary(run.folder)


def test_a_copy_of_a_run_counts_once(board):
    shutil.copytree(board(), "runs/backup/copy")
    with pytest.warns(UserWarning, match="is the same run as"):
        assert len(load_runs("runs")) == 2


def test_a_folder_without_runs_is_refused():
    with pytest.raises(ReportError, match="no run in nowhere"):
        load_runs("nowhere")


@pytest.mark.parametrize("line_end", ["\r\n", "\r", "\n  \n"])
def test_a_file_saved_with_semicolons_and_decimal_commas(board, line_end):
    path = board("007") / "measurements.csv"
    before = load_runs("runs")
    text = pd.read_csv(path).to_csv(sep=";", decimal=",", index=False, lineterminator="\n")
    path.write_bytes((text.replace("\n", line_end) + ";" * 13).encode())
    pd.testing.assert_frame_equal(load_runs("runs"), before)


def test_a_file_that_is_not_utf8_is_refused(board):
    path = board("µ") / "measurements.csv"
    path.write_bytes(path.read_text("utf-8-sig").encode("cp1252"))
    with pytest.raises(ReportError, match="save it again as UTF-8"):
        load_runs("runs")


@pytest.mark.parametrize("separator", [",", ";"], ids=["commas", "semicolons"])
def test_through_libreoffice_and_back(open_run, reading, program, tmp_path, separator):
    for serial in SERIALS:
        with open_run(serial=serial) as run:
            run.record("current", reading(14.21345678e-6, 1.2345e-9), vcc=2, face=5)
            run.record("-gap", reading(-2.5123456e-11, 1e-12, "µm"), lane="@a")
    before = load_runs("runs")
    paths = {f"{n}.csv": path for n, path in enumerate(tmp_path.glob("runs/*/measurements.csv"))}
    for name, path in paths.items():
        shutil.copy(path, name)
    office = [program("soffice"), f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"]
    read_as = "--infilter=CSV:44/59/9,34,76,1,,1033"  # its dialog's defaults, in UTF-8
    save_as = f"csv:Text - txt - csv (StarCalc):{ord(separator)},34,76"
    command = [*office, "--headless", read_as, "--convert-to", save_as, "--outdir", "saved", *paths]
    subprocess.run(command, check=True, capture_output=True, timeout=120)
    for name, path in paths.items():
        shutil.copy(tmp_path / "saved" / name, path)
    assert "=1+1" in "".join(path.read_text("utf-8") for path in paths.values())
    pd.testing.assert_frame_equal(load_runs("runs"), before, rtol=1e-9, atol=0)
