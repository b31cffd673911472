import re
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from reports.analysis.comparing import compare_runs
from reports.analysis.gauging import gauge_runs, gauge_table
from reports.analysis.judging import judge_again
from reports.analysis.learning import learn_limits
from reports.analysis.trend_files import write_trend
from reports.analysis.trending import trend_of
from reports.errors import ReportError
from reports.limits import Limits
from reports.verdicts import Verdict

RUNS = [Path("runs")]


def test_judge_lists_the_units_that_flip_and_changes_nothing(board, toml):
    board("steady"), board("bright", lit=90e-6), board("leaky", dark=2e-6)
    board("stopped", dark=2e-6, close={"aborted": True})
    files = {path: path.read_bytes() for path in RUNS[0].rglob("*.*")}
    new = toml('[glow.current]\nhigh = "80 uA"\n[glow.current."vcc=2"]\nhigh = "3 uA"')
    judgement = judge_again(RUNS, new)
    assert [(run.after, run.flipped) for run in judgement.runs] == [
        *[("PASS", False), ("FAIL", True), ("PASS", True), ("ABORTED", False)]
    ]
    assert "above 80 µA (was PASS)" in "\n".join(judgement.lines())
    assert {path: path.read_bytes() for path in RUNS[0].rglob("*.*")} == files


def test_no_limit_forgives_a_test_that_failed_for_its_own_reason(open_run, toml):
    run = open_run()
    run.begin_test("glow", "test_dark", {})
    run.record("current", 1.0)
    run.end_test(Verdict.FAIL, 0, "the supply is in its current limit")
    run.close()
    assert judge_again(RUNS, toml("[glow.current]\nhigh = 2")).runs[0].after == "FAIL"


def test_judge_notices_a_misspelt_limit(board, toml):
    board()
    judgement = judge_again(RUNS, toml("[glow.curent]\nhigh = 1e-9"))
    assert not judgement.passed
    assert "did you mean 'current'" in judgement.notes[0]


def test_judge_forgives_a_run_whose_misspelt_limit_is_lifted(board, toml):
    board(limits=toml("[glow.curent]\nhigh = 1", "old.toml"))
    assert not judge_again(RUNS, toml("[glow.current]\nhigh = 1")).passed
    assert judge_again(RUNS, toml('[glow]\ncurrent.high = 1\ncurent.high = "none"')).passed


def test_compare_finds_what_moved_beyond_both_uncertainties(board):
    first = board(lit=57e-6)
    assert not compare_runs(first, board(lit=58.9e-6)).differs  # 2.7 σ of the 2.8 allowed
    comparison = compare_runs(first, board(lit=59.1e-6))
    assert [change.finding for change in comparison.changes] == ["same", "moved"]
    assert "+2.1 µA" in comparison.lines()[1]


@pytest.mark.parametrize(
    ("before", "after", "finding"),
    [
        ([0], [1], "moved"),
        ([1e-3], [2e-3], "no uncertainty"),
        ([1e-3], [1.0], "moved"),
        ([1e-3], [None], "moved"),
        ([1e-3], [], "missing"),
    ],
)
def test_compare_without_uncertainties(open_run, before, after, finding):
    runs = [open_run(), open_run()]
    for run, values in zip(runs, (before, after), strict=True):
        run.record("shared", 1)
        for value in values:
            run.record("current", value)
    comparison = compare_runs(runs[0].folder, runs[1].folder)
    assert comparison.changes[1].finding == finding
    assert comparison.differs == (finding != "no uncertainty")


@pytest.mark.parametrize(
    ("count", "finding"), [(16, "within chance"), (90, "moved"), (15, "moved")]
)
def test_a_passing_count_may_differ_by_chance(open_run, toml, count, finding):
    runs = [open_run(limits=toml("[glow.dice]\nlow = 16")) for _ in range(2)]
    runs[0].record("dice", 26), runs[1].record("dice", count)
    assert compare_runs(runs[0].folder, runs[1].folder).changes[0].finding == finding


def test_many_values_raise_no_false_alarm(open_run, reading):
    runs = [open_run() for _ in range(60)]
    for run, noise in zip(runs, np.random.default_rng(0).normal(size=(60, 100)), strict=True):
        for n, value in enumerate(noise):
            run.record("x", reading(value, 2), n=n)
    alarms = [compare_runs(a.folder, b.folder).differs for a, b in zip(runs, runs[30:])]  # noqa: B905
    assert sum(alarms) <= 1


def learned(limits_path, **options):
    proposal = learn_limits(RUNS, 0.999, **options)
    Path("learned.toml").write_text(proposal.toml(), "utf-8")
    return proposal, Limits.load(limits_path, override=Path("learned.toml"))


def test_learned_limits_pass_good_boards_and_catch_a_leak(board, limits_path):
    spread = np.random.default_rng(0).lognormal(0, 0.25, 1030)
    for n, factor in enumerate(spread[:30]):
        board(f"n{n}", dark=2e-9 * factor, lit=57e-6 * factor)
    proposal, limits = learned(limits_path)
    lit, dark = (limits.find("glow", "current", {"vcc": vcc}) for vcc in (3.3, 2))
    assert sum(lit.judge(57e-6 * factor, 1e-6) == "PASS" for factor in spread[30:]) >= 998
    assert dark.judge(50e-9, 1e-10) == "FAIL"  # which the old limit of 1 µA lets through
    assert proposal.toml().startswith("# Learned from 30 boards. With 95 % confidence, 99.9 %")


def test_learning_loosens_only_a_limit_that_a_board_missed_and_says_so(board, limits_path):
    for n in (1, 2, 3):
        board(f"n{n}", dark=(3 + n / 50) * 1e-6, lit=n * 20e-6)
    proposal, limits = learned(limits_path, include_failed=True)
    assert limits.find("glow", "current", {"vcc": 3.3})[:2] == (10e-6, 5e-3)
    assert limits.find("glow", "current", {"vcc": 2}).high > 3e-6
    assert "CHECK: high was 1 µA" in proposal.toml()


def test_learning_counts_boards_not_runs_and_never_pools_sources(board):
    for _ in range(4):
        board("same")
    with pytest.raises(ReportError, match="3 or more boards"):
        learn_limits(RUNS, 0.99)
    board("other", source="simulated")
    with pytest.raises(ReportError, match="never pooled"):
        learn_limits(RUNS, 0.99)


def test_yield_and_pareto(board):
    board("007"), board("7", dark=2e-6), board("7", dark=2e-6), board("7"), board("NA", lit=1e-6)
    board("=1+1"), board("partial", close={"unchecked": ["glow: not selected"]}), board()
    board("bench", dark=9.9e37), board("sim", source="simulated")
    (board("damaged") / "run.json").unlink()
    trend = trend_of(RUNS)
    real, simulated = trend.populations
    assert (real.yields.first_pass, real.yields.final) == (2 / 4, 3 / 4)
    assert list(real.yields.not_counted.values()) == [1, 1, 1]
    assert [(cause.cause, cause.units) for cause in real.pareto] == [("glow: current", 2)]
    assert (simulated.runs, len(trend.notes)) == (1, 2)
    write_trend(trend, Path("out"))
    units = pd.read_csv("out/units.csv", dtype=str, keep_default_na=False)
    assert list(units["serial"]) == ["007", "7", "NA", "'=1+1", "sim"]


def test_the_piston_rings_as_runs(open_run, toml, outside_data):
    rings = pd.read_csv(outside_data / "statistics/pistonrings.txt", sep=r"\s+")
    limits = toml("[ring.diameter]\nlow = 73.95\nhigh = 74.05")
    for n, diameter in enumerate(rings["diameter"][:125]):
        with open_run(limits=limits, plan="ring", serial=str(n)) as run:
            run.record("diameter", diameter)
    (found,) = trend_of(RUNS, subgroup=5).populations[0].characteristics
    indices = [round(index.value, 3) for index in (found.cp, found.cpk, found.pp, found.ppk)]
    assert indices == [1.703, 1.663, 1.655, 1.616]


def test_drift_is_told_from_noise(board):
    for n, (a, b) in enumerate(np.random.default_rng(0).normal(size=(30, 2))):
        board(f"n{n}", dark=(20 + a) * 1e-9, lit=(50 + b + n / 5) * 1e-6)
    found = trend_of(RUNS).populations[0].characteristics
    assert {each.conditions: each.drifting for each in found} == {"vcc=2": False, "vcc=3.3": True}


STUDY = [("P1", "Ann", 1.5), ("P1", "Ann", 1.75), ("P2", "Ann", 4.0), ("P2", "Ann", 4.25)]
STUDY += [(part, "Bo", value + 0.5) for part, _, value in STUDY]
TABLE = "part,operator,value\n" + "".join(f"{p},{o},{v}\n" for p, o, v in STUDY)


def from_table(text):
    Path("study.csv").write_text(text, "utf-8")
    return gauge_table(Path("study.csv"), None).results[0]


def test_a_gauge_study_from_runs_equals_one_from_a_table(board):
    for part, operator, value in STUDY:
        board(part, operator=operator, lit=value)
    study = gauge_runs(RUNS)
    assert study.results[0].anova == from_table(TABLE).anova
    assert "every value is the same" in study.notes[0]


def test_a_gauge_study_takes_no_replay_and_no_stray_run_for_a_trial(board):
    for n, (part, operator, value) in enumerate(STUDY):
        board(part.lower() if n % 2 else part, operator=operator, lit=value)
    board("P1", operator="Ann", facts={"replay_of": "first"}), board(operator="Ann")
    assert gauge_runs(RUNS).results[0].anova == from_table(TABLE).anova


def test_a_gauge_study_names_the_run_and_the_quantity_that_stop_it(open_run):
    for part, operator, value in [*STUDY[:-1], ("P2", "Bo", None)]:
        with open_run(serial=part, operator=operator) as run:
            run.record("fw", "1.10"), run.record("steady", 1), run.record("x", value)
    with pytest.raises(ReportError, match=f"^glow: x: no number in run {run.folder.name}; move"):
        gauge_runs(RUNS)
    shutil.rmtree(run.folder)
    with pytest.raises(
        ReportError, match="steady and 1 more: part 'P2' has 1 trial by operator 'Bo'"
    ):
        gauge_runs(RUNS)


BY_PART = "Ann,P1,1.5,1.75\nAnn,P2,4,4.25\nBo,P1,2,2.25\nBo,P2,4.5,4.75\n"
BY_TRIAL = "Ann,Trial 1,1.5,4\nAnn,Trial 2,1.75,4.25\nBo,Trial 1,2,4.5\nBo,Trial 2,2.25,4.75\n"


@pytest.mark.parametrize(
    "text",
    [
        TABLE.replace(",", ";").replace(".", ","),
        TABLE.replace(",", "\t"),
        "\ufeffGauge study, May\n\n" + TABLE.replace("\n", "\r\n,,\r\n"),
        TABLE.replace("part,operator,value", " Part , APPRAISER ,Value (mm)"),
        TABLE.replace("Ann", "ann ", 1),
        "Operator,Part,Trial 1,Trial 2,Range\nAnn,P1,1.5,1.75,0.25\nAnn,P2,4,4.25,0.25\n"
        "Bo,P1,2,2.25,0.25\nBo,P2,4.5,4.75,0.25\n",
        "Part;Appraiser;1;2\nP1;Ann;1,5;1,75\nP2;Ann;4;4,25\nP1;Bo;2;2,25\nP2;Bo;4,5;4,75\n",
        "Appraiser,Part No.,1st,2nd,3rd\nAnn,P1,1.5,1.75,\n,P2,4,4.25,\n,Average,2.75,3,\n"
        "Bo,P1,2,2.25,\n,P2,4.5,4.75,\n,Average,3.25,3.5,\n",
        "Appraiser,Trial #,1,2,Result\nAnn,1,1.5,4,2.75\n,2,1.75,4.25,3\n,Xbar,1.625,4.125,\n"
        "Bo,1,2,4.5,3.25\n,2,2.25,4.75,3.5\n,Xbar,2.125,4.625,\n",
        "Operator,Part,1st,Second\n" + BY_PART,
        "Operator,Trial,1,2\n" + BY_TRIAL.replace("Trial 2", "Second"),
        "Operator,Part,1,2,Celsius\n" + BY_PART.replace("\n", ",23\n"),
    ],
)
def test_a_table_as_people_save_it(text):
    assert from_table(text).anova == from_table(TABLE).anova


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (TABLE.replace(".", ","), "line 2 has more cells"),
        (TABLE.replace("1.75", ""), "line 3 has no value"),
        (TABLE.replace("1.75", "n/a"), "line 3: cannot read"),
        (TABLE.replace("1.75", '"1,750"'), "use one decimal mark"),
        ('part,operator,value\na,b,"1,750"\na,b,990', "thousands mark"),
        (TABLE + "P1,Bo,2", "3 trials by operator 'bo'"),
        (TABLE.replace("P1,Bo", "P1,", 1), "line 6 has no operator"),
        ("part,operator,T1 (mm),T2 (um)\na,b,1,1000", "headings differ in unit"),
        ("Operator,Part,Trial 1,Again\n" + BY_PART, "column 4, 'Again', seems to hold readings"),
        ("Operator,Trial,1,2,Spare\n" + BY_TRIAL.replace("\n", ",3\n"), "'Spare', seems to hold"),
        ("Operator,Part,1,2\n" + BY_TRIAL, "'Part' holds 'Trial 1'.*head it Trial"),
        ("Operator,Trial,1,2\n" + BY_PART, "'Trial' holds 'P1'.*head it Part"),
        ("a,b\n1,2", "needs a line of headings"),
    ],
)
def test_a_doubtful_table_is_refused(text, message):
    with pytest.raises(ReportError, match=message):
        from_table(text)


def test_a_tolerance_is_in_the_unit_of_the_cells():
    def study(unit, tolerance):
        trials = [(p, o, 10 + p + 0.01 * t) for p in (1, 2) for o in "ab" for t in (1, 3)]
        rows = [f"{part},{operator},{value} {unit}" for part, operator, value in trials]
        Path("study.csv").write_text("\n".join(["part,operator,value", *rows]))
        return re.findall(r"[\d.]+ %", "".join(gauge_table(Path("study.csv"), tolerance).lines()))

    assert study("mA", "2 mA") == study("mA", "0.002 A") == study("", "2") != study("", "4")
    for unit, tolerance in [("mA", "2"), ("mA", "2 mV"), ("", "2 mA"), ("", "0")]:
        with pytest.raises(ReportError, match="give --tolerance as a positive number"):
            study(unit, tolerance)
