"""Yield, learned limits and judging again say nothing better than the runs do."""

import json
import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest

from reports.analysis.judging import judge_again
from reports.analysis.learning import learn_limits
from reports.analysis.trending import trend_of
from reports.errors import ReportError
from reports.history import History
from reports.limits import Limits
from reports.verdicts import Verdict
from rig import Reading, Waveform

RUNS = [Path("runs")]
V1 = Path(__file__).parents[1] / "formats/v1/run"
STOPPED = {"unchecked": ["glow: stopped by -x"]}


@pytest.fixture
def command(run_rig):
    def call(*words):
        done = run_rig(*words)
        said = done.stdout + done.stderr
        return SimpleNamespace(status=done.returncode, output=done.stdout, said=said)

    return call


def yields():
    return trend_of(RUNS).populations[0].yields


def test_a_failure_counts_however_its_run_ended(board, open_run):
    for n in range(4):
        board(f"good{n}")
    board("x", dark=2e-6, close=STOPPED), board("ctrl-c", dark=2e-6, close={"aborted": True})
    board("doubtful", dark=1e-6, close=STOPPED)
    open_run(serial="killed").record("current", 1.0)
    board("partial", close=STOPPED), board("x", close=STOPPED), board(dark=2e-6)
    found = yields()
    assert (found.first_pass, found.final) == (4 / 8, 4 / 8)
    assert found.not_counted == {"incomplete": 2, "without a serial that failed": 1}


@pytest.mark.parametrize(("close", "final"), [({}, 1), (STOPPED, 0)])
def test_first_pass_yield_counts_the_first_try(open_run, toml, close, final):
    run = open_run(serial="A", limits=toml("[glow.x]\nhigh = 1"))
    for again, value in ((False, 2.0), (True, 0.5)):
        run.begin_test("glow", "test_x", {}, again=again)
        run.end_test(run.record("x", value).verdict, 0)
    assert run.close(**close).verdict == "PASS"
    (population,) = trend_of(RUNS).populations
    assert (population.yields.first_pass, population.yields.final) == (0, final)
    assert [cause.cause for cause in population.pareto] == ["glow: x"]


def test_serials_that_differ_only_in_case_or_spaces_are_one_unit_everywhere(board):
    board("SN 1", dark=2e-6), board("sn1", dark=3e-6), board("Sn1 "), board("SN2"), board(lit=0)
    trend = trend_of(RUNS)
    (found,) = trend.populations
    assert "'SN 1' and 'sn1' differ only in case or spaces" in trend.notes[0]
    assert (found.yields.first_pass, found.yields.final, len(found.yields.units)) == (0.5, 1, 2)
    assert [each.n for each in found.characteristics] == [2]
    (history := History(RUNS[0])).refresh()
    shift = history.shift("", "measured")
    assert shift.yield_ == found.yields
    assert shift.failures == [(c.cause, c.units) for c in found.pareto] == [("glow: current", 1)]


@pytest.mark.parametrize(
    ("serials", "units", "failed", "said"),
    [("ABC", 3, [], "4 runs had no serial: none counts"), ([""] * 3, 7, [2], "of another unit")],
)
def test_a_run_with_no_serial_is_a_unit_only_if_none_has_one(board, serials, units, failed, said):
    for n, serial in enumerate(serials):
        board(serial, lit=(50 + n) * 1e-6)
    board(), board(), board(lit=1e-6), board(lit=1e-6)
    trend = trend_of(RUNS)
    (found,) = trend.populations
    assert [each.n for each in found.characteristics] == [units]
    assert [each.units for each in found.pareto] == failed
    assert said in trend.notes[0]
    assert learn_limits(RUNS, 0.9, include_failed=True).boards == units


def test_a_replay_is_no_attempt_and_no_sample(board, command):
    replay = {"facts": {"replay_of": "first"}}
    board("ZZ9", lit=1e-6, **replay)
    with pytest.raises(ReportError, match="left out 1 replay"):
        trend_of(RUNS)
    for n, serial in enumerate("ABC"):
        board(serial, lit=(50 + n) * 1e-6)
    board("A", dark=2e-6), board("A", **replay), board("ZZ8", **replay)
    trend = trend_of(RUNS)
    (found,) = trend.populations
    assert (found.yields.final, found.pareto[0].units, found.characteristics[0].n) == (2 / 3, 1, 3)
    assert trend.notes[0].startswith("left out 3 replays")
    assert learn_limits(RUNS, 0.9).boards == 3
    assert "PASS (replayed)" in command("history", "A", "runs").output.splitlines()[-1]
    shift = json.loads(command("history", "runs", "--json").output)
    assert (shift["yield"]["final"], shift["notes"][0][:18]) == (2 / 3, "left out 2 replays")
    assert History(RUNS[0]).latest("measured").outcome == "FAIL"


def test_a_failed_run_teaches_nothing_unless_asked(board, command):
    board("leaky", dark=19e-6), board("A1"), board("A2", dark=2.01e-9), board("A3", lit=57.1e-6)
    assert command("learn", "runs", "--output", "new.toml").status == 0
    assert Limits.load(Path("new.toml")).find("glow", "current", {"vcc": 2}).high < 1e-8
    # Asked for, it is too unlike the others to learn from.
    dark, _ = learn_limits(RUNS, 0.999, include_failed=True).limits
    assert dark.high == 1e-6


def test_each_loosened_limit_is_printed(board, command):
    for n in range(3):
        board(f"A{n}", dark=(2 + n / 100) * 1e-6)
    refused = command("learn", "runs")
    assert (refused.status, "--include-failed" in refused.said) == (2, True)
    for options in ([], ["--output", "new.toml"]):
        said = command("learn", "runs", "--include-failed", *options).said
        assert said.count("LOOSENED") == 1
        assert "LOOSENED glow: current at vcc=2 V: high was 1 µA, and is now 2.1" in said


@pytest.fixture
def boards(open_run, toml):
    def measure(limits, values):
        for value in values:
            serial = f"n{len(list(RUNS[0].glob('*')))}"
            with open_run(limits=toml(f"[glow]\nok.equal = 1\n{limits}"), serial=serial) as run:
                run.record("ok", 1), run.record("x", value)
        proposal = learn_limits(RUNS, 0.999)
        Path("new.toml").write_text(proposal.toml(), "utf-8")
        return proposal, Limits.load(Path("mine.toml"), override=Path("new.toml"))

    return measure


@pytest.mark.parametrize(("old", "high"), [('x.high = "10 V"', 10), ("", float("inf"))])
def test_too_few_boards_keep_the_old_limit_and_say_how_many_it_takes(boards, old, high):
    volts = [Reading(mv * 1e-3, 1e-6, "V") for mv in (0.4, 0.7, 1.1)]
    proposal, limits = boards(old, volts)
    assert limits.find("glow", "x", {})[:2] == (-float("inf"), high)
    (note,) = proposal.notes
    needed = int(note.partition("it takes about ")[2].split()[0])
    assert 5 < needed < 20
    proposal, limits = boards(old, (volts * 10)[: needed - 3])
    assert (proposal.notes, limits.find("glow", "x", {}).high < 0.012) == ([], True)


def test_a_count_gets_no_negative_limit(boards):
    low, high = boards("", [0, 1, 2, 1, 0, 3, 1, 2])[1].find("glow", "x", {})[:2]
    assert (low, high % 1, 3 < high < 15) == (0, 0, True)


@pytest.mark.parametrize("make", [float, lambda ratio: Reading(ratio, 0.001, "")])
def test_a_limit_in_per_cent_is_learned_in_per_cent(boards, make):
    _, limits = boards('x.low = "50 %"', map(make, [0.86, 0.861, 0.862, 0.859]))
    low, high = limits.find("glow", "x", {})[:2]
    assert 0.8 < low < 0.859 < 0.862 < high < 0.9


def learned_alone():
    """The learned file in place of the old one. It must do as an override of that too."""
    Path("new.toml").write_text(learn_limits(RUNS, 0.999).toml(), "utf-8")
    assert judge_again(RUNS, Path("new.toml")).passed
    return Limits.load(Path("new.toml"))


def test_what_is_not_learned_is_kept_from_the_old_limits(open_run, toml):
    old = toml("""
        [glow]
        fw.text = "1.10"
        mac.matches = "02:.."
        v.high = [["0 s", "2 V"], ["1 s", "3 V"]]
        shown.equal = "face"
        x = { high = 9, acceptance = "simple", "n=1.0" = { low = 1, acceptance = "guarded" } }
        [other]
        vin = ["5 V"]
        y.low = "1 mA"
    """)
    for n in range(5):
        with open_run(limits=old, serial=f"n{n}") as run:
            run.record("fw", "1.10"), run.record("mac", f"02:0{n}"), run.record("shown", 1, face=1)
            run.record("v", Waveform([0, 0.5, 1], [0, 1, 1], 0.01, "V"))
            run.record("x", 5 + n / 100, n=1), run.record("x", 5, n=2 + n)
    was, now = Limits.load(old), learned_alone()
    for name in ("fw", "mac", "v"):
        assert now.describe()["glow"][name] == was.describe()["glow"][name]
    assert now.describe()["other"] == was.describe()["other"]
    assert now.find("glow", "shown", {"face": 6})[:2] == (6, 6)
    assert now.find("glow", "x", {"n": 2})[:3] == (-float("inf"), 9, True)
    low, high, simple = now.find("glow", "x", {"n": 1})[:3]
    assert (4 < low < 5 < high < 6, simple) == (True, False)


@pytest.mark.parametrize("unit", ["%", "mA", "V", ""])
def test_a_bare_limit_that_is_kept_keeps_its_meaning(open_run, toml, unit):
    def verdict(limits, value, n, serial=""):
        with open_run(limits=limits, serial=serial) as run:
            return run.record("x", Reading(value, 0.01, unit), n=n).verdict

    old = toml("[glow]\nx.high = 90")
    for n in range(5):
        verdict(old, 80 + n / 100, 1, f"n{n}")
    new = learned_alone()
    cases = [(80, 1), (85, 1), (85, 2), (95, 2)]
    assert [verdict(new, *case) for case in cases] == ["PASS", "FAIL", "PASS", "FAIL"]


@pytest.mark.parametrize("sweep", ['["2.2 V", "3.3 V"]', '["3.3 V"]'])
def test_a_new_sweep_forgives_no_failure(board, toml, sweep):
    board(dark=2e-6)
    assert judge_again(RUNS, toml(f"[glow]\nvcc = {sweep}")).runs[0].after == "FAIL"


def test_a_tighter_limit_that_misses_a_point_gives_no_complete_pass(open_run, toml):
    with open_run(limits=toml('[glow.x]\nhigh = 2\n"n=2".high = 9'), plan="glow") as run:
        run.record("x", 5, n=2)
    (again,) = judge_again(RUNS, toml("[glow.x]\nhigh = 1")).runs
    assert (run.close().complete, again.after, again.complete) == (True, "PASS", False)
    assert "does not hold at n=2" in again.changes[0]


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ('vcc = ["2 V", "3.3 V", "5 V"]\ncurrent."vcc=5".high = 1', "not measured with vcc=5 V"),
        ('dark = "2 uA"', "not measured with dark=2 µA"),
        ('vcc = [3.3, "2000 mV"]\ndark = "1000 nA"', ""),
    ],
)
def test_what_was_not_measured_cannot_pass(board, toml, change, said):
    board()
    judgement = judge_again(RUNS, toml(f"[glow]\n{change}"))
    assert judgement.runs[0].after == ("INCONCLUSIVE" if said else "PASS")
    assert said in "\n".join(judgement.lines())


def test_a_stopped_run_that_now_passes_is_no_pass_of_its_unit(board, toml):
    board(dark=2e-6, close=STOPPED)
    judgement = judge_again(RUNS, toml('[glow.current."vcc=2"]\nhigh = "3 uA"'))
    assert "1 not complete, and so no pass of a unit" in judgement.lines()[-1]


@pytest.mark.parametrize(("new", "after"), [("y.high = 5", "ERROR"), ('x.high = "5 mA"', "FAIL")])
def test_a_misspelt_unit_stays_an_error_until_it_is_mended(open_run, toml, new, after):
    with open_run(limits=toml('[glow]\nx.high = "5 ma"', "old.toml")) as run:
        run.record("x", 0.5), run.record("y", 1.0)
    assert judge_again(RUNS, toml(f"[glow]\n{new}")).runs[0].after == after


def test_judging_again_matches_text_conditions_as_text(open_run, toml):
    with open_run(limits=toml("[glow.x]\nhigh = 2", "old.toml")) as run:
        run.record("x", 1.5, fw="1.1"), run.record("x", 0.5, fw="1.10")
    assert judge_again(RUNS, toml('[glow.x."fw=1.10"]\nhigh = 1')).passed
    assert not judge_again(RUNS, toml('[glow.x."fw=1.1"]\nhigh = 1')).passed


def test_a_run_of_version_1_opens_whole_in_every_command(command, toml):
    for n in range(3):
        folder = shutil.copytree(V1, Path("runs", str(n)))
        record = json.loads((folder / "run.json").read_text("utf-8"))
        (folder / "run.json").write_text(json.dumps(record | {"run_id": f"{n}", "serial": f"{n}"}))

    def result(*words):
        return json.loads(command(*words, "--json").output)

    assert sum(each["n"] for each in result("report", "runs/0")["quantities"]) == 9
    assert result("compare", "runs/0", "runs/1")["compared"] == 9
    assert len(result("learn", "runs", "--include-failed")["limits"]) == 8  # "a=b;c" is no key
    (population,) = result("trend", "runs")["populations"]
    assert (population["yields"]["first_pass"], len(population["pareto"])) == (0, 2)
    same = result("judge", "runs/0", "--limits", toml(""))["runs"][0]
    assert (same["after"], same["changes"]) == (Verdict.FAIL, [])
    wider = toml('[sample]\nwidth.low = "15 mm"\nduty.high = "25 %"')
    assert result("judge", "runs/0", "--limits", wider)["runs"][0]["after"] == "PASS"
    for n in range(3):  # a second trial of each part
        folder = shutil.copytree(f"runs/{n}", Path("runs", f"again{n}"))
        for file, old, new in [
            (folder / "run.json", '"run_id": "', '"run_id": "again'),
            (folder / "measurements.csv", ",0.0159,", f",0.0159{n + 1},"),
        ]:
            file.write_text(file.read_text("utf-8").replace(old, new), "utf-8")
    assert [(each["parts"], each["trials"]) for each in result("gauge", "runs")["results"]] == [
        (3, 2)
    ]


def test_a_ratio_of_version_1_is_the_same_quantity_in_per_cent(open_run, command):
    shutil.copytree(V1, "runs/old")
    with open_run(
        "simulated", limits=V1.parent / "limits.toml", plan="sample", serial="new"
    ) as run:
        assert run.record("duty", Reading(0.198, 0.002, "")).unit == "%"
    changes = json.loads(command("compare", "runs/old", run.folder, "--json").output)["changes"]
    assert [change["finding"] for change in changes if change["name"] == "duty"] == ["same"]
    (duty,) = trend_of(RUNS).populations[0].characteristics
    assert (duty.n, duty.mean, duty.unit) == (2, pytest.approx(19.85), "%")
