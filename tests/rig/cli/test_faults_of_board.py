"""`rig faults` on a board of the user's own, and the runs that its dictionary then diagnoses."""

import json
import re
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from rig.starter import write_project

DIVIDER = {
    "conftest.py": 'pytest_plugins = ["rig.plugin"]',
    "board.cir": "a divider\nR1 in out 1k\nR2 out 0 1k\nC1 out 0 1u",
    "limits.toml": 'version = 1\nratio.vout = { low = "4.5 V", high = "5.5 V" }',
    "test_ratio.py": "def test_it(supply, meter, record):\n"
    "    supply.apply(10)\n    record('vout', meter.voltage())",
    "bench.toml": """version = 1
simulated = false
[supply]
driver = "rigol_dp800"
address = "TCPIP::127.0.0.1::PORT::SOCKET"
envelope = { volts = 10, amps = 0.1 }
[meter]
driver = "keysight_344xx"
address = "TCPIP::localhost::PORT::SOCKET"
[simulator]
board = "board.cir"
nodes = { supply = ["in", "0"], meter = ["out", "0"] }
accepted_escapes = ["C1_*"]
""",
}


@pytest.fixture
def divider(program):
    """A project whose bench file is real, and the port of its instruments."""
    program("ngspice")
    with socket.create_server(("127.0.0.1", 0)) as port:
        for name, text in DIVIDER.items():
            Path(name).write_text(text.replace("PORT", str(port.getsockname()[1])))
        Path("pytest.ini").write_text("[pytest]\naddopts = --bench bench.toml")
        port.setblocking(False)
        yield port


def test_a_real_bench_is_simulated_and_the_drift_is_the_dividers(divider, rig_command):
    done = rig_command("faults", "r2_high", "C1_open", "--json", "--output", "page.html")
    found = json.loads(done.stdout)
    high, capacitor = found["faults"]
    assert (high["caught_by"], high["quantities"]) == (["ratio"], ["ratio.vout"])
    assert 0.55 / 0.45 - 1.01 < high["smallest_caught"] < (0.55 / 0.45 - 0.99) * 1.1
    assert (capacitor["outcome"], found["escapes"], done.returncode) == ("escaped", ["C1_open"], 0)
    assert "escaped, accepted" in Path("page.html").read_text("utf-8")
    with pytest.raises(BlockingIOError):
        divider.accept()


def test_an_escape_that_is_not_accepted_fails_the_command(divider, rig_command):
    Path("bench.toml").write_text(Path("bench.toml").read_text().replace("C1_*", "C1_short"))
    done = rig_command("faults", "C1_open", "C1_short")
    assert done.returncode == 1
    assert re.search("C1_open +ESCAPED", done.stdout)
    assert "can leave accepted_escapes: C1_short" in done.stdout


def test_plans_that_ask_the_operator_take_a_file_of_answers(divider, rig_command):
    Path("test_look.py").write_text(
        "def test_it(operator, record):\n    record('ok', operator.confirm('ok', '?'))"
    )
    Path("answers.toml").write_text('version = 1\nok = "yes"')
    done = rig_command("faults", "R2_open", "--answers=answers.toml")
    assert "R2_open  caught by ratio.vout" in done.stdout, done.stderr


def test_a_broken_bench_file_is_no_bar_to_the_dice_but_is_named_beside_plans(run_rig):
    Path("bench.toml").write_text('[simulator]\nboard = "board.cir"', encoding="utf-16")
    assert "led4_open" in run_rig("faults", "--list").stdout
    Path("test_mine.py").touch()
    assert "not UTF-8" in run_rig("faults", "--list").stderr


@pytest.mark.parametrize(
    ("file", "old", "new", "words"),
    [
        ("bench.toml", "C1_*", "C1_opn", "no fault 'C1_opn'; did you mean 'C1_open'"),
        ("bench.toml", "simulated = false", "", "or for real instruments, simulated = false"),
        ("limits.toml", "5.5 V", "4.6 V", "with no fault at all the run is FAIL"),
    ],
)
def test_a_mistake_ends_it_with_the_cause(divider, rig_command, file, old, new, words):
    Path(file).write_text(Path(file).read_text().replace(old, new))
    done = rig_command("faults")
    assert (done.returncode, words in done.stderr) == (2, True), done.stderr


@pytest.fixture(scope="module")
def saved(tmp_path_factory, rig_command):
    """A new project, in which some sound boards draw too little; and what --save printed."""
    folder = tmp_path_factory.mktemp("saved")
    write_project(folder)
    limits = folder / "limits.toml"
    limits.write_text(limits.read_text().replace('"5 uA"', '"32 uA"'))
    done = rig_command("faults", "--save", "--units=10", "--json", cwd=folder)
    return folder, json.loads(done.stdout)


@pytest.fixture
def diagnosis(saved, warm_python):
    shutil.copytree(saved[0], ".", dirs_exist_ok=True)

    def of_a_run(*options):
        command = [sys.executable, "-m", "pytest", ".", "--no-html", "--report-dir=runs", *options]
        printed = subprocess.run(command, capture_output=True, encoding="utf-8").stdout
        found = json.loads(next(Path("runs").glob("*/run.json")).read_text("utf-8"))["diagnosis"]
        assert found["text"] in printed
        return found

    return of_a_run


def test_it_counts_the_sound_boards_that_the_limits_fail(saved):
    loss = saved[1]["yield_loss"]
    assert 0 < loss["failed"] < loss["units"] == 10  # 33 µA ± 20 %, against 32 µA
    assert [fault["candidates"] for fault in saved[1]["faults"]] == [["leak"], ["unplugged"]]


def test_a_bench_with_another_board_is_diagnosed_by_it(diagnosis, program):
    program("ngspice")
    bench = Path("bench.toml").read_text().partition("[simulator]")[0]
    nodes = 'nodes = { supply = ["in", "0"], meter = ["in", "vcc"] }'
    Path("other.cir").write_text("a leaky board\nC1 in 0 1u\nR1 vcc 0 700")
    Path("other.toml").write_text(f'{bench}[simulator]\nboard = "other.cir"\n{nodes}')
    assert diagnosis("--bench=other.toml", "--sim-seed=77")["candidates"] == ["leak"]


@pytest.mark.parametrize("file", ["my_board.py", "test_idle_current.py"])
def test_it_is_not_used_once_the_board_or_a_plan_has_changed(diagnosis, file):
    Path(file).write_text(f"{Path(file).read_text()}\nCHANGED = True")
    found = diagnosis("--fault=leak")
    assert (found["candidates"], f"{file} has changed" in found["text"]) == ([], True)
