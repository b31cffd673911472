"""Text, waveforms, budgets and attachments: judged, stored, and read back by the analysis."""

import hashlib
import math
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from reports import attachments, conditions, csv_files
from reports.analysis.comparing import compare_runs
from reports.analysis.judging import judge_again
from reports.analysis.learning import learn_limits
from reports.analysis.trending import trend_of
from reports.errors import ReportError
from reports.loading import load_runs
from reports.run import MAX_BUDGETS_A_QUANTITY
from reports.stored_run import StoredRun
from reports.waveform_files import read_trace
from rig import Reading, Waveform

RUNS = [Path("runs")]
MASK = """
v.high = [["0 s", "3.45 V"], ["5 ms", "3.45 V"]]
v.low = [["1 ms", "0 V"], ["2 ms", "3 V"], ["2 ms", "3.2 V"], ["5 ms", "3.2 V"]]
"""


@pytest.mark.parametrize(
    ("limit", "value", "verdict", "said"),
    [
        ('text = "1.10"', "1.10", "PASS", "'1.10'"),
        ('text = "1.10"', "1.1", "FAIL", "'1.1', expected '1.10'"),
        ('text = "1.10"', "1.10\r\n", "FAIL", r"'1.10\r\n', expected"),
        ('text = ["a", "b"]', "", "FAIL", "'', expected 'a' or 'b'"),
        ("matches = '02(:[0-9A-F]{2})+'", "02:AB", "PASS", ""),
        ("matches = '02(:[0-9A-F]{2})+'", "02:AB\n", "FAIL", "expected a match of 02"),
        ('text = "1.10"', 1.1, "ERROR", "this limit is for text"),
        ('text = "1.10"', None, "ERROR", "this limit is for text"),
        ('high = "5 V"', "3.3", "ERROR", "the plan recorded text"),
        ('equal = "OK"', "OK", "ERROR", "give the limit as text"),
        ('high = "none"', "any", "INFO", ""),
    ],
)
def test_text_is_judged_whole(run_with, limit, value, verdict, said):
    with run_with(f"x.{limit}") as run:
        row = run.record("x", value)
    (stored,) = StoredRun(run.folder).rows()
    assert (row.verdict, said in row.message, stored.message) == (verdict, True, row.message)


@pytest.mark.parametrize(
    ("limit", "message"),
    [
        ("text = 1.10", "give text in quotes"),
        ("matches = '('", "is no regular expression"),
        ('equal = "1.4.2"', "write text = '1.4.2'"),
        ('text = "a", high = 1', "keep one kind"),
        ('high = ["0 s", "3 V"]', "a mask is 2 to 1000 pairs"),
        ('high = [["3 V", "0 s"], ["3 V", "1 s"]]', "is no time"),
        ('high = [["5 ms", 1], ["1 ms", 1]]', "times must rise"),
        ('high = [[0, 1], ["5 mS", 1]]', "did you mean '5 ms'"),
        ('high = [[0, "1 V"], [1, "1 A"]]', "mixes the units"),
    ],
)
def test_a_mistake_in_a_limit_for_text_or_a_mask_is_named(run_with, limit, message):
    with pytest.raises(ReportError, match=message):
        run_with(f"x = {{ {limit} }}")


def test_text_is_kept_as_typed(run_with):
    texts = ["007", "1.10", "=1+1", "'a", ' a, b; "c" ', "a\r\nb\x00", "", "NA", "µ" * 10_000]
    with run_with("x.matches = '(?s).*'", html=True) as run:
        for text in texts:
            run.record("x", text)
        with pytest.raises(ReportError, match="the limit is 10,000"):
            run.record("x", "a" * 10_001)
    assert list(load_runs("runs")["text"]) == texts
    assert "'=1+1" in (run.folder / "tables/glow.csv").read_text("utf-8")
    assert "007" in (run.folder / "report.html").read_text("utf-8")


@given(st.text(st.characters(max_codepoint=0x7F) | st.sampled_from("µ°漢")))
def test_any_text_survives_its_cell(text):
    (cell,) = next(csv_files.csv.reader([csv_files.text_cell(text)], skipinitialspace=True))
    assert csv_files.text_in(cell) == text


@given(st.floats(allow_nan=False))
def test_a_stored_number_reads_back_exactly(value):
    assert float(csv_files.decimal(value)) == value


@given(st.dictionaries(st.text(min_size=1), st.text()))
def test_any_conditions_survive_their_column(given_conditions):
    assert conditions.decode(conditions.encode(given_conditions)) == given_conditions


def test_a_condition_named_text_keeps_its_column(run_with):
    with run_with('x.text = "a"') as run:
        run.record("x", "a", text="mine")
    assert load_runs("runs").loc[0, ["text", "recorded_text"]].tolist() == ["mine", "a"]


def test_a_plan_records_text_and_attaches_a_file(run_plans, tmp_path):
    (tmp_path / "limits.toml").write_text('version = 1\n[identity]\nfirmware.text = "1.10"')
    (plan := tmp_path / "test_identity.py").write_text(
        "def test_it(record):\n record('firmware', '1.10')\n record.attach('boot.log', b'ok')"
    )
    result = run_plans("--junitxml=j.xml", plans=[plan])
    found = {p.get("name"): p.get("value") for p in ElementTree.parse("j.xml").iter("property")}
    assert (result.status, found["firmware"]) == (0, "1.10")
    assert (result.folder / "attachments/1-boot.log").read_bytes() == b"ok"


def start_up(spike=None, stop=5e-3, uncertainty=0.01, **options):
    """3.3 V after a ramp of 1 ms, sampled every 10 µs, with one sample replaced."""
    times = np.arange(round(stop / 1e-5)) * 1e-5
    volts = np.minimum(3.3, 3300 * times)
    if spike:
        volts[round(spike[0] / 1e-5)] = spike[1]
    return Waveform(times, volts, uncertainty, **options)


@pytest.mark.parametrize(
    ("waveform", "verdict", "margin", "said"),
    [
        (start_up(), "PASS", 0.1, "margin 100 mV ± 10 mV"),
        (start_up((3e-3, 3.5)), "FAIL", -0.05, "outside the high mask at 3 ms"),
        (start_up((1.5e-3, 1.4)), "FAIL", -0.1, "outside the low mask at 1.5 ms"),
        (start_up((2e-3, 3.1)), "FAIL", -0.1, "outside the low mask at 2 ms"),
        (start_up((0.5e-3, -9)), "PASS", 0.1, ""),
        (start_up((4e-3, 3.445)), "INCONCLUSIVE", 0.005, "tell from the high mask at 4 ms"),
        (start_up(clipped=np.arange(500) == 9), "INCONCLUSIVE", 3.153, "clipped"),
        (start_up(stop=3e-3), "ERROR", 0.1, "capture all of it"),
        (start_up((2.5e-3, 4), stop=3e-3), "FAIL", -0.55, ""),
        (start_up(unit="A"), "ERROR", math.nan, "the unit should be A, not V"),
        (Waveform([0, 0.5e-3, 4e-3, 5e-3], [3.3] * 4), "ERROR", 0.1, "no sample from 1 ms to 2 ms"),
        (Waveform(np.arange(6) * 1e-3, [3500] * 6, 1, "mV"), "FAIL", -0.05, ""),
        (Reading(3.3, 0.01, "V"), "ERROR", 3.3, "a mask is for a waveform"),
    ],
)
def test_a_waveform_is_held_to_its_mask(run_with, waveform, verdict, margin, said):
    with run_with(MASK) as run:
        row = run.record("v", waveform)
    assert (row.verdict, row.value) == (verdict, pytest.approx(margin, nan_ok=True))
    assert said in row.message
    assert [stored.message for stored in StoredRun(run.folder).rows()] == [row.message]


def test_a_waveform_is_stored_whole_with_its_masks(run_with):
    with run_with(f'{MASK}level.high = "3.2 V"', html=True) as run:
        masked, level, free = (run.record(name, start_up()) for name in ("v", "level", "free"))
    assert (level.verdict, free.verdict, free.shown) == ("FAIL", "INFO", "a waveform")
    trace = read_trace(run.folder, masked.waveform)
    assert (trace.values == start_up().values).all()
    assert (trace.high, trace.worst_margin().value) == (((0, 3.45), (5e-3, 3.45)), masked.value)


@pytest.mark.parametrize(
    ("new", "after"),
    [
        ('v.high = [[0, "3.2 V"], ["5 ms", "3.6 V"]]', "FAIL"),
        ('v.high = "3.35 V"', "PASS"),
        ('v.high = [[0, "3.6 V"], ["9 ms", "3.6 V"]]', "ERROR"),
        ('fw.text = "1.1"', "FAIL"),
        ('fw.text = ["1.1", "1.10"]', "PASS"),
        ("lot.matches = '0+7'", "PASS"),
        ("lot.low = 1", "ERROR"),
    ],
)
def test_text_and_waveforms_are_judged_again(run_with, toml, new, after):
    with run_with(f'{MASK}fw.text = "1.10"') as run:
        run.record("v", start_up()), run.record("fw", "1.10"), run.record("lot", "007")
    assert judge_again(RUNS, toml(f"[glow]\n{new}")).runs[0].after == after


def test_text_and_waveforms_in_compare_learn_and_trend(run_with, toml):
    folders = []
    for n, mac in enumerate(["a", "b", "c", "bad"]):
        with run_with(f"{MASK}mac.matches = '.'", serial=mac) as run:
            run.record("v", start_up()), run.record("fw", "1.10"), run.record("mac", mac)
            run.record("id", 2**60 + n)
        folders.append(run.folder)
    findings = {change.name: change.finding for change in compare_runs(*folders[:2]).changes}
    assert findings == {"v": "same", "fw": "same", "mac": "moved", "id": "moved"}
    proposal = learn_limits(RUNS, 0.99)
    assert [(limit.name, limit.text) for limit in proposal.limits] == [("fw", "1.10")]
    Path("new.toml").write_text(proposal.toml(), "utf-8")
    assert judge_again(folders[:3], Path("new.toml")).passed
    (population,) = trend_of(RUNS).populations
    assert (population.yields.first_pass, population.pareto[0].cause) == (0.75, "glow: mac")


def test_budgets_are_kept_for_all_that_did_not_pass_and_some_that_did(run_with):
    def volts(value):
        return Reading(value, 0.04, "V").named("meter; gain").widened("leads", 0.03)

    with run_with('x.high = "1 V"') as run:
        for _ in range(MAX_BUDGETS_A_QUANTITY + 5):
            run.record("x", volts(0.5))
        run.record("x", volts(2)), run.record("x", volts(1))
    rows = list(StoredRun(run.folder).rows())
    assert sum(bool(row.budget) for row in rows) == MAX_BUDGETS_A_QUANTITY + 2
    assert list(rows[-2].budget.items()) == [("meter; gain", 0.64), ("leads", 0.36)]
    assert "the largest source is meter; gain (64 %)" in rows[-1].message


def test_attachments_stay_in_the_run_under_any_name(open_run):
    Path("photo.jpg").write_bytes(b"one")
    run = open_run()
    names = ["board.jpg", "board.jpg", "../../x", "C:\\con", "é" * 300, ""]
    for name in names:
        run.attach(name, "photo.jpg")
    kept = StoredRun(run.folder).record.attachments  # of a run that is still going
    assert [each.name for each in kept] == names
    assert len(list((run.folder / "attachments").iterdir())) == len(names)
    assert {(run.folder / each.file).read_bytes() for each in kept} == {b"one"}
    assert kept[0].sha256 == hashlib.sha256(b"one").hexdigest()


def test_an_attachment_that_cannot_be_kept_is_refused(open_run, monkeypatch):
    run = open_run()
    monkeypatch.setattr(attachments, "MAX_FILES", 1)
    run.attach("first", b"")
    for content, message in [
        ("a log\n" * 1000, "give the content itself as bytes"),
        (Path(), "there is no file"),
        (5, "give a path or bytes"),
        (bytes(20_000_001), "over 20 MB"),
        (b"", "keeps up to 1 files"),
    ]:
        with pytest.raises(ReportError, match=message):
            run.attach("x", content)
