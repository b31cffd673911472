import errno
import json
import math
import os
import re
import subprocess
import sys
import tracemalloc
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from reports import csv_files, stored_run
from reports.errors import ReportError
from reports.rebuilding import rebuild
from reports.run import Run
from reports.stored_run import StoredRun
from reports.summary import summary
from reports.verdicts import Verdict


def stored(run):
    return json.loads((run.folder / "run.json").read_text())


def told(folder):
    return "\n".join(summary(folder))


def test_a_row_is_in_the_file_when_record_returns(open_run, reading):
    run = open_run("simulated", serial="A1")
    run.begin_test("glow", "test_dark", {"vcc": 2.0})
    row = run.record("current", reading(14.2e-6, 0.1e-6), face=5)
    assert row.message == "current at vcc=2 V, face=5: 14.2 µA ± 0.1 µA, above 1 µA"
    header, line = (run.folder / "measurements.csv").read_text("utf-8").splitlines()
    assert header == (
        "\ufeffrun_id,time,serial,plan,test,name,conditions,"
        "value,uncertainty,unit,low,high,verdict,source,test_number,try,"
        "text,expected,waveform,budget,bench_time"
    )
    assert line.split("Z,", 2)[2] == (
        'A1,glow,test_dark,current,"face=5;vcc=2",0.0000142,0.0000001,A,,0.000001,FAIL,simulated'
        ",1,1,,,,,0.000"
    )


@pytest.mark.parametrize(
    ("value", "uncertainty", "verdict"),
    [
        (0, 0, "PASS"),
        (np.int64(1), 0, "FAIL"),
        (np.True_, 0, "FAIL"),
        (np.float32(0.001), None, "PASS"),
        (None, None, "ERROR"),
        (-math.inf, None, "ERROR"),
    ],
)
def test_plain_numbers(open_run, value, uncertainty, verdict):
    run = open_run()
    row = run.record("current", value)
    (back,) = StoredRun(run.folder).rows()
    assert (row.uncertainty, row.verdict) == (back.uncertainty, back.verdict)
    assert (row.uncertainty, row.verdict) == (uncertainty, verdict)


@pytest.mark.parametrize(
    ("value", "cure"),
    [
        ([5], "record each value with a condition"),
        (re.match("5", "5"), r"float\(match\[1\]\)"),
        (os.getpid, r"call it, as getpid\(\)"),
        ({"a": 5}, "give a reading, a number, text or a waveform"),
    ],
)
def test_what_is_no_value_gets_its_own_cure(open_run, value, cure):
    with pytest.raises(ReportError, match=cure):
        open_run().record("current", value)


def test_a_range_has_no_digit_finer_than_the_uncertainty_of_its_ends(open_run, reading):
    with open_run() as run:
        for n, (amps, spread) in enumerate([(23.75e-6, 180e-6), (1.2346, 1e-6), (50e-6, 1e-9)]):
            run.record("current", reading(amps, spread), n=n)
    assert " 20 µA to 1.235 A " in told(run.folder)


def test_a_value_in_another_unit_is_an_error(open_run, reading):
    row = open_run().record("current", reading(1e-9, 0, "V"))
    assert row.verdict is Verdict.ERROR
    assert "the unit should be V, not A" in row.message
    assert not row.limits


def test_the_summary_tells_all_that_qualifies_a_verdict(open_run, reading):
    meter = {"calibration_due": "2020-01-01", "calibration_overdue": True}
    run = open_run("simulated", {"instruments": {"meter": meter}})
    run.begin_test("glow", "test_dark", {"vcc": 2})
    run.record("current", reading(0, 1e-3, advice="add a meter"))
    assert run.end_test(Verdict.PASS, 0.1, "") is Verdict.INCONCLUSIVE
    run.remark("glow", "LED 4 or 6 is open")
    run.close(skipped={"jitter": ["relays"]})
    for text in (
        "add a meter",
        "LED 4",
        "jitter needs [relays]",
        "due on 2020",
        "SIMULATED",
        "runs",
    ):
        assert told(run.folder).count(text) >= 1
    assert told(run.folder).count("INCONCLUSIVE glow") == 1


def test_a_diagnosis_comes_before_the_remark_of_a_plan_that_passed(open_run):
    with open_run() as run:
        run.record("current", 1e-9, vcc=2)
        run.remark("glow", "an aside")
        run.diagnosed("die", "LED 4 is open", ["led4_open"])
    assert told(run.folder).index("Likely fault") < told(run.folder).index("an aside")


def test_a_long_summary_has_a_line_for_each_plan_and_hides_no_failure(open_run, reading):
    run = open_run()
    run.begin_test("many", "test_many", {})
    for number in range(31):
        run.record(f"quantity_{number}", number)
    run.end_test(Verdict.FAIL, 0.1, "it smoked")
    run.begin_test("glow", "test_dark", {"vcc": 2})
    run.record("current", reading(2e-6, 1e-7))
    run.end_test(Verdict.PASS, 0.1)
    run.begin_test("silent", "test_silent", {})
    run.end_test(Verdict.ERROR, 0.1, "no reply")
    run.close(skipped={f"plan_{n}": ["relays", "camera (no OpenCV)"] for n in range(5)})
    lines = summary(run.folder)
    assert [line.split() for line in lines[1:4]] == [
        ["many", "31", "FAIL"],
        ["glow", "1", "FAIL"],
        ["silent", "0", "ERROR"],
    ]
    assert "FAIL glow: current at vcc=2 V: 2.0 µA ± 0.1 µA, above 1 µA" in lines
    assert "Skipped 5 plans (see run.json), for want of [camera] (no OpenCV) [relays]" in lines
    assert "quantity_30" in "".join(summary(run.folder, whole=True))


def test_the_summary_does_not_grow_with_the_rows(open_run):
    with open_run() as run:
        for n in range(500):
            run.record("current", 1.0, n=n)
    assert len(summary(run.folder)) < 20
    assert "and 495 more" in told(run.folder)


def test_a_test_that_records_nothing_is_an_error(open_run):
    run = open_run()
    run.begin_test("glow", "test_idle", {})
    assert run.end_test(Verdict.PASS, 0, "") is Verdict.ERROR
    assert run.close().verdict is Verdict.ERROR
    assert "test_idle: the test recorded nothing" in told(run.folder)


def test_a_run_that_judges_nothing_is_an_error():
    with Run(None, html=False) as run:
        run.record("length", 3.2)
    assert stored(run)["verdict"] == "ERROR"
    assert "no value was held to a limit" in told(run.folder)
    assert run.folder.parent == Path.cwd() / "reports" / "runs"


@pytest.mark.parametrize(
    ("source", "outcome", "whole", "verdict"),
    [
        ("measured", Verdict.PASS, ["glow"], "ERROR"),
        ("measured", Verdict.PASS, [], "PASS"),
        ("measured", Verdict.FAIL, ["glow"], "FAIL"),
        ("recorded", Verdict.PASS, ["glow"], "PASS"),
    ],
)
def test_a_whole_plan_must_use_every_limit(open_run, source, outcome, whole, verdict):
    run = open_run(source)
    run.begin_test("glow", "test_dark", {"vcc": 2})
    run.record("current", 1e-9)
    run.end_test(outcome, 0, "")
    assert run.close(whole_plans=whole).verdict == verdict


@pytest.mark.parametrize(
    ("last", "verdict", "gap"),
    [
        ({"vcc": 3.3}, "PASS", ""),
        ({"vcc": 3}, "ERROR", "vcc=3.3"),
        ({"Vcc": 3.3}, "ERROR", "at Vcc"),
    ],
)
def test_the_last_point_of_a_soak_is_not_overlooked(open_run, monkeypatch, last, verdict, gap):
    monkeypatch.setattr(csv_files, "BLOCK", 20)
    monkeypatch.setattr(stored_run, "MAX_POINTS", 5)
    with open_run() as run:
        for n in range(35):
            run.record("current", 1e-9, vcc=2, n=n)
        run.record("current", 50e-6, n=35, **last)
        run.record("current", 1e-9, vcc=2, n=36)
    record = StoredRun(run.folder).record
    assert (record.verdict, record.complete) == (verdict, not gap)
    assert gap in " ".join(record.unchecked)


def test_a_series_may_have_a_gap_and_a_column_that_is_no_list_is_named(open_run):
    run = open_run()
    run.plot_series("step", n=[1, 2], volts=[None, 3.3])
    assert (run.folder / "series/1.csv").read_text("utf-8-sig") == "n,volts\n1.0,\n2.0,3.3\n"
    for volts, message in [(3.3, "cannot plot volts"), ([3.3], "differ in length")]:
        with pytest.raises(ReportError, match=message):
            run.plot_series("step", n=[1, 2], volts=volts)


def test_how_a_run_ends(board):
    endings = [{}, {"unchecked": ["glow: not selected"]}, {"aborted": True}]
    records = [StoredRun(board(close=ending)).record for ending in endings]
    assert [(each.verdict, each.finished, each.complete) for each in records] == [
        *[("PASS", True, True), ("PASS", True, False), ("ERROR", False, False)]
    ]


def test_an_error_of_the_bench_outweighs_good_values(open_run):
    run = open_run()
    run.begin_test("glow", "test_dark", {})
    run.record("current", 1e-9)
    run.add_error("the supply may still be on")
    assert "ERROR the supply may still be on" in told(run.folder)
    assert run.close().verdict is Verdict.ERROR


def test_an_exception_aborts_the_run_for_good(open_run):
    run = open_run()
    with pytest.raises(KeyboardInterrupt), run:
        raise KeyboardInterrupt
    assert run.close().outcome == "ABORTED"
    with pytest.raises(ReportError, match="closed"):
        run.record("current", 0)


def test_the_bench_is_described_again_after_each_test(open_run):
    facts = {"seed": 1}
    run = open_run(facts=facts)
    facts["instruments"] = {"meter": {"identity": "34465A"}}
    run.end_test("SKIPPED", 0, "")
    assert stored(run)["instruments"]["meter"]["identity"] == "34465A"


def test_runs_of_one_second_get_their_own_folders_whatever_the_serial(open_run, tmp_path):
    folders = {open_run(serial="../../x").folder for _ in range(12)}
    assert len(folders) == 12
    assert {folder.parent for folder in folders} == {tmp_path / "runs"}


def in_child(script, limits_path, pytestconfig):
    start = "from reports.run import *\n"
    start += f"run = Run(None, limits={str(limits_path)!r}, plan='glow', report_dir='runs')\n"
    environment = os.environ | {"PYTHONPATH": str(pytestconfig.rootpath)}
    command = [sys.executable, "-u", "-c", start + script]
    return subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True)


def test_a_killed_run_keeps_every_returned_row(limits_path, pytestconfig):
    script = "for n in range(10**7): run.record('current', 1e-9, n=n); print(n)"
    with in_child(script, limits_path, pytestconfig) as child:
        returned = [child.stdout.readline() for _ in range(300)]
        child.kill()
        returned += child.stdout.readlines()
    (folder,) = Path("runs").iterdir()
    assert len(list(StoredRun(folder).rows())) >= len(returned)
    assert StoredRun(folder).record.verdict is Verdict.ERROR
    assert "Verdict: UNFINISHED" in told(folder)


def test_a_last_line_torn_anywhere_is_left_out(open_run):
    run = open_run(serial="µ")
    path = run.folder / "measurements.csv"
    run.record("current", 1e-9, a=1, b=2)
    whole = path.stat().st_size
    run.record("current", 2e-9, a=1, b=2)
    content = path.read_bytes()
    for size in range(len(content)):
        path.write_bytes(content[:size])
        assert [row.value for row in StoredRun(run.folder).rows()] == [1e-9] * (size >= whole)


@pytest.mark.skipif(sys.platform == "win32", reason="needs a file size limit")
def test_a_disk_that_fills_is_an_error_even_if_space_comes_back(limits_path, pytestconfig):
    script = """
import resource
usual = resource.getrlimit(resource.RLIMIT_FSIZE)
resource.setrlimit(resource.RLIMIT_FSIZE, (5000, usual[1]))
try:
    for n in range(1000): run.record('current', 1e-9, vcc=2)
except ReportError as error:
    print(n, error)
resource.setrlimit(resource.RLIMIT_FSIZE, usual)
run.record('current', 50e-6, vcc=3.3)
run._html = False
run.close()
"""
    with in_child(script, limits_path, pytestconfig) as child:
        returned, message = child.stdout.read().split(" ", 1)
    run = StoredRun(next(Path("runs").iterdir()))
    assert "cannot write" in message
    assert len(list(run.rows())) == int(returned) + 1
    assert (run.record.finished, run.record.verdict) == (True, "ERROR")


def test_a_read_only_disk_is_named(open_run, monkeypatch):
    def refuse(*_, **__):
        raise OSError(errno.EROFS, "Read-only file system")

    monkeypatch.setattr(os, "mkdir", refuse)
    with pytest.raises(ReportError, match=r"cannot write .*runs: Read-only file system"):
        open_run()


def test_a_verdict_that_cannot_be_stored_is_no_pass(open_run, monkeypatch):
    def refuse(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    run = open_run()
    run.begin_test("glow", "test_dark", {})
    run.record("current", 1e-9)
    monkeypatch.setattr(os, "replace", refuse)
    with pytest.raises(ReportError, match="No space left"):
        run.close()
    assert run.close().outcome == StoredRun(run.folder).record.outcome == "UNFINISHED"


def test_each_test_ends_with_a_sync(open_run, monkeypatch):
    run, synced = open_run(), []
    monkeypatch.setattr(os, "fsync", lambda file: synced.append(os.fstat(file).st_ino))
    run.end_test("SKIPPED", 0, "")
    assert {(run.folder / f).stat().st_ino for f in ("measurements.csv", "tests.csv")} <= {*synced}


def test_memory_does_not_grow_with_the_rows(open_run):
    run, sizes = open_run(), []
    tracemalloc.start()
    for first in (0, 3000):
        for n in range(first, first + 3000):
            run.record("current", 1e-9, n=n)
        sizes.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert sizes[1] - sizes[0] < 30_000


def test_the_table_has_a_column_for_each_condition_and_quantity(open_run, reading, monkeypatch):
    with open_run() as run:
        for vcc, amps in [(2, 2e-6), (3.3, 57e-6), (3.3, 58e-6)]:
            run.record("current", reading(amps, 1e-7), vcc=vcc)
            run.record("vcc", vcc - 0.5, vcc=vcc)
    whole = (path := run.folder / "tables" / "glow.csv").read_bytes()
    assert pd.read_csv(path).to_dict("list") == {
        "vcc (V)": [2, 3.3, 3.3],
        "current (A)": [2e-6, 57e-6, 58e-6],
        "current ± (A)": [1e-7] * 3,
        "vcc value": [1.5, 2.8, 2.8],
        "verdict": ["FAIL", "PASS", "PASS"],
        "source": ["measured"] * 3,
    }
    monkeypatch.setattr(csv_files, "BLOCK", 2)
    monkeypatch.setattr(csv_files, "PARTS", 2)
    rebuild(run.folder, html=False)
    assert path.read_bytes() == whole


def test_a_plan_name_steers_no_path(open_run):
    with open_run(plan="../../up") as run:
        run.record("x", 1)
    assert [path.parent for path in Path.cwd().rglob("*up.csv")] == [run.folder / "tables"]
