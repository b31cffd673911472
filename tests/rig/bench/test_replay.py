from pathlib import Path

import pytest

from rig.bench.choice import choose_file


def results(run):
    columns = ("plan", "name", "conditions", "value", "uncertainty", "verdict", "source")
    rows = [[row[column] for column in columns] for row in run.rows()]
    return rows, [test["outcome"] for test in run.tests()], run.record["verdict"]


@pytest.mark.slow
@pytest.mark.parametrize(
    "faults",
    [
        [],
        ["leaky_led", "sync_bounce"],
        ["reply_late", "reply_partial", "reply_doubled", "connection_dropped"],
        ["gpio_events_lost", "port_unplugged"],
    ],
)
def test_a_replay_gives_the_same_values_and_verdicts(run_plans, faults):
    original = run_plans("--serial=A7", *(f"--fault={fault}" for fault in faults))
    replay = run_plans(f"--replay={original.folder}")
    assert results(replay) == results(original), replay.output
    assert replay.record["replay_of"] == original.record["run_id"]
    assert replay.record["serial"] == "A7"


@pytest.mark.slow
def test_every_plan_replays_that_needs_no_camera(run_plans, bench_file, pytestconfig):
    plans = [pytestconfig.rootpath / "test_plans"]
    tables = choose_file("sim").tables.keys() - {"camera"}
    original = run_plans(f"--bench={bench_file(*sorted(tables))}", plans=plans)
    replay = run_plans(f"--replay={original.folder}", plans=plans)
    assert results(replay) == results(original), replay.output


def test_a_run_in_real_time_on_the_served_bench_replays(run_plans, serve, bench_file):
    served = serve("--bench", bench_file("supply", "meter"))
    options = {"plans": ["ghost_glow"]}
    original = run_plans(f"--bench={served.file}", "-k", "3.3", **options)
    served.process.terminate()
    assert original.rows(name="ghost_current", verdict="PASS", source="simulated")
    assert results(run_plans(f"--replay={original.folder}", "-k", "3.3", **options)) == results(
        original
    )


def test_the_originals_limits_hold_unless_others_are_given(run_plans):
    Path("one.toml").write_text("version = 1\n[ghost_glow]\nvcc = [3.1]\nglow_onset.high = 2.5")
    original = run_plans("--limits=one.toml", plans=["ghost_glow"])
    assert original.record["verdict"] == "FAIL"
    assert results(run_plans(f"--replay={original.folder}", plans=["ghost_glow"])) == results(
        original
    )
    Path("two.toml").write_text("version = 1\nghost_glow.glow_onset.high = 3.3")
    assert (
        run_plans(f"--replay={original.folder}", "--limits=two.toml", plans=["ghost_glow"]).status
        == 0
    )


def test_it_says_where_the_conversation_first_differs(run_plans):
    original = run_plans(plans=["ghost_glow"])
    log = original.folder / "wire.log"
    lines = log.read_text().splitlines(keepends=True)
    at = next(n for n, line in enumerate(lines) if ":SOUR1:VOLT 2.500" in line)
    lines[at] = lines[at].replace("2.500", "2.5")
    log.write_text("".join(lines))
    replay = run_plans(f"--replay={original.folder}", plans=["ghost_glow"])
    assert f"first differs at line {at + 1} of" in replay.output
    assert "now it sends ':SOUR1:VOLT 2.500\\n'" in replay.output
    assert "NOT KNOWN TO BE SAFE" not in replay.output
    assert "MAY STILL" not in replay.output + (replay.folder / "run.json").read_text()
    assert replay.record["verdict"] == "ERROR"


def test_a_replay_of_a_real_run_is_never_called_measured(run_plans):
    original = run_plans(plans=["trigger_jitter"])
    record = original.folder / "run.json"
    record.write_text(record.read_text().replace('"source": "simulated"', '"source": "measured"'))
    replay = run_plans(f"--replay={original.folder}", plans=["trigger_jitter"])
    assert {row["source"] for row in replay.rows()} == {"recorded"}


def test_a_folder_that_is_no_run_is_refused(run_plans, tmp_path):
    result = run_plans(f"--replay={tmp_path}")
    assert result.status == pytest.ExitCode.USAGE_ERROR
    assert "run.json" in result.output


@pytest.mark.parametrize("plan", ["ghost_glow", "trigger_jitter"])
def test_one_plan_of_a_run_replays_alone(run_plans, plan):
    original = run_plans(plans=["ghost_glow", "trigger_jitter"])
    replay = run_plans(f"--replay={original.folder}", plans=[plan])
    is_of_die = {"wiring": True, "ghost_glow": True, "trigger_jitter": False}
    rows = [row for row in results(original)[0] if is_of_die[row[0]] == is_of_die[plan]]
    assert (results(replay)[0], replay.record["errors"]) == (rows, []), replay.output


def test_a_plan_that_another_set_up_for_says_so_and_cries_no_wolf(run_plans):
    original = run_plans("--point=face=1", plans=["faces", "multiplex_timing"])
    replay = run_plans(f"--replay={original.folder}", "--point=face=1", plans=["multiplex_timing"])
    assert "a test that is left out may have set it up" in replay.output
    assert "MAY STILL" not in replay.output
