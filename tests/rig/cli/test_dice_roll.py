import json
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing
from importlib.util import find_spec
from pathlib import Path

import pytest
import typer
from filelock import FileLock
from typer.testing import CliRunner

from drivers.errors import InputError
from rig.devices.dice_o_matic.bank.file import BankFile
from rig.devices.dice_o_matic.commands.roll import dice_roll


@pytest.fixture(autouse=True)
def _opencv(missing):
    if not find_spec("cv2"):
        missing("needs the vision extra")


def roll(*arguments):
    app = typer.Typer()
    app.command()(dice_roll)
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def test_it_fills_a_bank_from_rendered_pictures():
    result = roll("--full", 1000, "--hours", 0.03, "--json")
    report = json.loads(result.stdout)
    figures = {each["name"]: each["most"] for each in report["quantities"]}
    assert (result.exit_code, report["source"], report["halt"]) == (0, "simulated", None)
    assert 60 < figures["running_time"] < 70
    assert "SIMULATED" in result.stderr
    with closing(BankFile(Path("simulated-bank.sqlite"))) as bank:
        assert bank.level().level == figures["bank_level"] == 1000


def test_a_jam_is_latched_from_any_folder_until_it_is_cleared(bench_file, monkeypatch, tmp_path):
    bench = ("--bench", bench_file("relays", "ir_sync", "camera"), "--hours", 0.004)
    jammed = roll(*bench, "--fault", "conveyor_jam")
    assert (jammed.exit_code, "jam" in jammed.stdout) == (1, True)
    (elsewhere := tmp_path / "elsewhere").mkdir()
    monkeypatch.chdir(elsewhere)
    refused = roll(*bench)
    assert (refused.exit_code, refused.stdout[:13]) == (1, "HALTED by jam")
    assert roll(*bench, "--clear").stdout.startswith("Cleared: jam")
    assert not list(elsewhere.iterdir())
    assert roll(*bench).exit_code == 0


def test_a_simulator_is_refused_a_real_bank():
    BankFile(Path("real"), simulated=False).close()
    with pytest.raises(InputError, match="for real rolls"):
        roll("--bank", "real")


def test_a_second_start_throws_other_rolls():
    def spooled():
        roll("--spool", "spool", "--hours", 0.001)
        with closing(sqlite3.connect("spool")) as db:
            return db.execute("SELECT loose FROM machine").fetchone()[0]

    first, both = spooled(), spooled()
    assert len(both) - 15 > len(first) > 15
    assert first[:15] not in both.removeprefix(first)


def test_a_fault_that_the_machine_cannot_have_is_refused():
    with pytest.raises(InputError, match=r"choose from: disc_slot_misaligned, .*conveyor_jam"):
        roll("--fault", "x")
    with pytest.raises(InputError, match="the machine has no fault 'leaky_led'"):
        roll("--fault", "leaky_led")


def test_one_spool_serves_one_program():
    with FileLock("mine.lock"), pytest.raises(InputError, match="stop it first"):
        roll("--spool", "mine")


def test_a_bench_without_the_machine_is_named(bench_file):
    with pytest.raises(InputError, match=r"needs \[ir_sync\], \[camera\]"):
        roll("--bench", bench_file("relays"))


def test_sigterm_ends_it_as_a_finished_run_with_everything_off():
    command = [sys.executable, "-m", "rig", "dice", "roll"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        next(line for line in process.stderr if b"rolling" in line)
        process.send_signal(signal.SIGTERM)
        process.communicate()
    record = json.loads(next(Path().glob("reports/runs/*/run.json")).read_text())
    assert (process.returncode, record["finished"]) == (0, True)
    # A signal that comes before the first pulse leaves the sensor unproven.
    assert record["safe_state"]["relays.motor"] in ("confirmed off", "off as commanded")


def test_a_halt_leaves_its_pictures_and_its_cause_on_the_page():
    assert roll("--fault", "lights_failed", "--hours", 0.01).exit_code == 1
    (folder,) = Path().glob("reports/runs/*")
    page = (folder / "report.html").read_text(encoding="utf-8")
    assert "Halted by failed lights" in page
    assert "Refused: too dark" in page
    assert "refresh" not in page
    assert len(list(folder.glob("pictures/*-dark.jpg"))) == 5


@pytest.mark.usefixtures("warm_python")
def test_a_served_machine_with_ordinary_dice_shows_them_as_it_rolls(bench_file, wait_until):
    machine = {"period": 0.6, "read_by": "pips"}
    bench = bench_file("relays", "ir_sync", "camera", dice_o_matic=machine)
    rig = [sys.executable, "-m", "rig"]

    def page():
        return "".join(p.read_text("utf-8") for p in Path().glob("reports/runs/*/report.html"))

    with subprocess.Popen([*rig, "sim", "--bench", bench, "--write-bench", "served.toml"]) as sim:
        try:
            wait_until(Path("served.toml").exists)
            with subprocess.Popen([*rig, "dice", "roll", "--bench", "served.toml"]) as rolling:
                try:
                    wait_until(lambda: "Read in full" in page())
                    live = page()
                finally:
                    rolling.terminate()
        finally:
            sim.terminate()
    assert 'http-equiv="refresh"' in live
    assert "<dd>rolling</dd>" in live
    assert "<dd>stopped</dd>" in page()
