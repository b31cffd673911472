"""The commands that work on finished runs, given runs of the real plans on the simulated bench."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

MAIN_PLANS = [
    str(next(Path(__file__).parents[3].glob(f"test_plans/*/test_{plan}.py")))
    for plan in ("ghost_glow", "multiplex_timing", "trigger_jitter")
]
IN_TURN = """
import json, sys, pytest
for options in json.load(sys.stdin):
    assert pytest.main(options) in (0, 1)
"""


@pytest.fixture(scope="module")
def new_boards(study_size):
    return study_size(2, 100)


@pytest.fixture(scope="module")
def runs(tmp_path_factory, study_size, new_boards):
    """Each board has its own serial, and each run a bench with its own errors."""
    root = tmp_path_factory.mktemp("runs")
    boards = [("good", f"good{n}") for n in range(study_size(5, 30))]
    boards += [(kind, f"new{n}") for kind in ("new", "again") for n in range(new_boards)]
    boards += [("leaky", "new0", "--fault=leaky_led")]
    plans = [*MAIN_PLANS, "--bench=sim", "--no-html"]
    jobs = [
        [*plans, f"--report-dir={root / kind}", f"--serial={serial}", f"--sim-seed={seed}", *fault]
        for seed, (kind, serial, *fault) in enumerate(boards)
    ]
    command = [sys.executable, "-c", IN_TURN]
    done = subprocess.run(command, input=json.dumps(jobs), cwd=root, text=True, capture_output=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return root


@pytest.fixture
def rig(run_rig):
    """The exit status, and what was printed."""

    def call(*words):
        done = run_rig(*words)
        return done.returncode, done.stdout + done.stderr

    return call


def strict(text):
    return json.loads(text, parse_constant=pytest.fail)


@pytest.mark.study
def test_learned_limits_pass_new_boards_and_catch_a_leak(rig, runs, new_boards):
    assert rig("learn", runs / "good", "--output", "learned.toml")[0] == 0
    _, text = rig("judge", runs / "new", "--limits", "learned.toml", "--json")
    assert [run["after"] for run in strict(text)["runs"]].count("PASS") >= 0.99 * new_boards
    assert rig("judge", runs / "leaky", "--limits", "learned.toml")[0] == 1
    assert rig("learn", runs / "good", "--output", "learned.toml")[0] == 2


def test_a_live_run_takes_the_learned_file(rig, runs, run_plans):
    assert rig("learn", runs / "good", "--output", "learned.toml")[0] == 0
    result = run_plans("--limits=learned.toml", "--serial=good0")
    assert result.status == 0, result.output
    assert result.rows(name="vcc_card")[0]["verdict"] == "PASS"  # the defaults leave it INFO


@pytest.mark.study
def test_one_unit_measured_twice_has_not_moved(rig, runs, new_boards):
    pairs = zip(sorted((runs / "new").iterdir()), sorted((runs / "again").iterdir()), strict=True)
    assert [rig("compare", *pair)[0] for pair in pairs].count(0) >= 0.95 * new_boards


def test_compare_finds_the_leak(rig, runs):
    status, text = rig(
        "compare", min((runs / "new").iterdir()), *(runs / "leaky").iterdir(), "--json"
    )
    moved = {change["name"] for change in strict(text)["changes"] if change["finding"] == "moved"}
    assert status == 1
    assert moved == {"floating_current", "ghost_current", "ghost_ratio", "glow_onset"}


def test_report_rebuilds_the_tables_and_the_page(rig, runs):
    run = Path(shutil.copytree(*(runs / "leaky").iterdir(), "run"))
    table = (run / "tables/ghost_glow.csv").read_bytes()
    shutil.rmtree(run / "tables")
    status, text = rig("report", run, "--json")
    assert (status, strict(text)["verdict"]) == (1, "FAIL")
    assert (run / "tables/ghost_glow.csv").read_bytes() == table
    assert "ghost_current against vcc" in (run / "report.html").read_text("utf-8")


def test_trend(rig, runs):
    status, text = rig("trend", runs, "--output", "out", "--json")
    (population,) = strict(text)["populations"]
    assert (status, population["source"]) == (0, "simulated")
    assert {each["cause"] for each in population["pareto"]} == {
        "ghost_glow: ghost_current",
        "ghost_glow: glow_onset",
    }
    assert len(list(Path("out").iterdir())) == 4


def test_gauge(rig, runs, new_boards):
    status, text = rig("gauge", runs / "new", runs / "again", "--json")
    assert status == 0
    sizes = {(each["parts"], each["trials"]) for each in strict(text)["results"]}
    assert sizes == {(new_boards, 2)}


@pytest.mark.parametrize(
    "words",
    ["report x", "judge x --limits y", "compare x y", "learn x", "trend x", "gauge x", "gauge ."],
)
def test_bad_input_is_one_line(rig, words):
    status, text = rig(*words.split())
    assert (status, text.count("\n")) == (2, 1)
