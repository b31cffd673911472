"""Each fault in the catalogue fails the plan that is meant for it, and is then named."""

import json
import re
import subprocess
import sys

import pytest
import typer

from rig.cli import faults
from rig.sim.coverage.trials import Trial
from rig.sim.faults import DEVICE_FAULTS, Home, find_fault

MEANT_FOR = {
    r"led\d_.*|p\d_(p\d_bridged|stuck_.*|dead)|card_absent|brown_out|pins_pulled_up": "wiring",
    r"p\d_pulled_up": "wiring ghost_glow",
    r"vcc_joint|(high|low)_pairs_open": "wiring",
    r"leaky_led": "ghost_glow",
    r"(slow|fast)_clock|channels_overlap": "multiplex_timing",
    r"face_table_wrong": "faces",
    r"shuffle_.*|face_lingers": "shuffle",
    r"spin_too_fast|pi_leaky": "spin",
    r"padding_missing": "flicker",
    r"pi_open|pi_pulled_up|rest_rewinds": "roll",
    r"po_level_off|servo_span_short": "bynase",
    r"disc_.*|sync_.*|motor_hunting|chain_stiff_link": "trigger_jitter",
    r"clutch_slipping|conveyor_jam": "trigger_jitter",
    r"motor_runs_on": "jam_stop",
    r"lights_relay_stuck": "relay_switching",
    r"lights_(failed|dim)|frames_dropped|trigger_late|exposure_long|hopper_starved": "frame_sync",
    r"flaps_worn|paint_worn": "pip_reading",
    r"dice_loaded": "roll_fairness",
    r"puzzle_.*": "puzzle_fit",
    r"clock_.*": "clock_twin",
}
OF_OTHER_PLANS = (
    *("face_table_wrong", "shuffle_loaded", "spin_too_fast", "padding_missing", "pi_open"),
    *("po_level_off", "sync_bounce", "trigger_late", "puzzle_mirrored", "clock_backlash"),
)


@pytest.mark.slow(but=OF_OTHER_PLANS)
@pytest.mark.parametrize("name", [fault.name for fault in DEVICE_FAULTS])
def test_it_is_caught_and_named(run_plans, name):
    (plans,) = [plans.split() for names, plans in MEANT_FOR.items() if re.fullmatch(names, name)]
    result = run_plans(f"--fault={name}", plans=plans)
    catch = Trial.of(result.folder)
    assert plans[0] in catch.plans, result.output
    assert name in catch.candidates, result.output
    assert len(catch.candidates) <= 4
    assert f"Likely fault: {catch.diagnosis}." in result.output


@pytest.fixture
def unattended(monkeypatch):
    monkeypatch.setattr("rig.sim.hosts.SimulatedHost.simulates_operator", False)
    monkeypatch.setattr("sys.stdin", None)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "tables", "diagnosis"),
    [
        ("led4_open", ["meter"], "LED 4 or 6 is open or reversed"),
        ("led9_reversed", ["meter"], "LED 1 or 9 is open or reversed"),
        ("led2_open", [], "LED 2 or 8 is open or reversed"),
        ("led5_open", ["meter", "die_probe"], "LED 5 is open, reversed, or"),
        ("p2_dead", ["meter", "die_probe"], "p2 is stuck low or never drives"),
        ("p0_p1_bridged", ["meter"], "p0 is bridged to p1"),
        ("high_pairs_open", ["meter"], "LED 1 or 9 and LED 3 or 7 are open or reversed"),
        ("low_pairs_open", ["meter"], "LED 2 or 8 and LED 4 or 6 are open or reversed"),
    ],
)
def test_with_no_operator_the_instruments_narrow_it_to_a_pair(
    run_plans, bench_file, unattended, name, tables, diagnosis
):
    file = bench_file("supply", "die", *tables)
    result = run_plans(f"--fault={name}", f"--bench={file}", plans=["wiring", "faces"])
    assert not result.rows(name="seen_lit")
    assert Trial.of(result.folder).diagnosis.startswith(diagnosis)


def test_a_run_that_only_errs_gets_no_diagnosis(run_plans):
    result = run_plans("--fault=uart_backfeed", plans=["ghost_glow"])
    assert result.status
    assert "Likely fault" not in result.output


def test_the_command_ignores_the_user_s_bench(rig_command, monkeypatch, tmp_path):
    (tmp_path / "bench.toml").write_text("not a bench")
    monkeypatch.setenv("RIG_BENCH", "missing.toml")
    done = rig_command("faults", "puzzle_mirrored", "--json")
    (fault,) = json.loads(done.stdout)["faults"]
    assert (done.returncode, fault["name"], fault["caught_by"]) == (
        0,
        "puzzle_mirrored",
        ["puzzle_fit"],
    )


def test_a_fault_that_escapes_fails_the_command(monkeypatch, capsys):
    elsewhere = Home("puzzle_die", ["rubiks_clock"])
    monkeypatch.setitem(DEVICE_FAULTS, find_fault("puzzle_pip_proud"), elsewhere)
    with pytest.raises(typer.Exit) as ended:
        faults.faults(["puzzle_pip_proud"])
    assert ended.value.exit_code == 1
    assert "ESCAPED" in capsys.readouterr().out


def test_the_command_is_not_misled_by_a_package_in_the_working_folder(tmp_path):
    (tmp_path / "fixtures").mkdir()
    (tmp_path / "fixtures/__init__.py").touch()
    command = [sys.executable, "-P", "-m", "rig", "faults", "clock_pin_stuck"]
    assert "1 of 1 caught" in subprocess.run(command, capture_output=True, text=True).stdout


def test_a_misspelt_fault_gets_a_suggestion(run_rig):
    done = run_rig("faults", "led4_opne")
    assert done.returncode == 2
    assert "did you mean 'led4_open'?" in done.stderr
