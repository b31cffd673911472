import subprocess
import sys
import tomllib

import pytest

from drivers.errors import InputError
from rig.bench.file import table_kind
from rig.starter import write_project


def test_a_new_project_passes_under_plain_pytest(rig_command, tmp_path):
    folder = tmp_path / "my boards" / "first"
    assert "pytest" in rig_command("init", folder).stdout
    done = subprocess.run(
        [sys.executable, "-P", "-m", "pytest", "--no-html"], cwd=folder, capture_output=True
    )
    assert done.returncode == 0, done.stdout
    assert b"Verdict: PASS (SIMULATED" in done.stdout


def test_its_bench_file_is_simulated_and_names_every_choice_of_driver(tmp_path):
    text = write_project(tmp_path)[0].read_text()
    assert tomllib.loads(text)["simulated"]
    assert [
        name
        for role in ("supply", "meter", "relays")
        for name in table_kind(role).drivers
        if name not in text
    ] == []


def test_nothing_is_overwritten(tmp_path):
    (tmp_path / "limits.toml").write_text("mine")
    with pytest.raises(InputError, match=r"already has limits\.toml"):
        write_project(tmp_path)
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [
        ("limits.toml", "mine")
    ]


def test_a_repository_keeps_its_own_gitignore(tmp_path):
    (tmp_path / ".gitignore").write_text("mine")
    assert len(write_project(tmp_path)) == 5
    assert (tmp_path / ".gitignore").read_text() == "mine"


def test_a_file_in_the_folders_place(tmp_path):
    (tmp_path / "taken").touch()
    with pytest.raises(InputError, match="cannot write to"):
        write_project(tmp_path / "taken")


def test_rig_run_says_that_it_passes_over_a_projects_own_files(rig_command, tmp_path):
    write_project(tmp_path)
    assert "`pytest .` runs them" in rig_command("run", "--version").stdout
    (tmp_path / "test_idle_current.py").unlink()
    assert "give it to --limits" in rig_command("run", "--version").stdout
    assert "Note" not in rig_command("run", "--version", "--limits=limits.toml").stdout


def test_run_finds_the_limits_file_that_a_diagnosis_names_from_any_folder(rig_command):
    limits = "--limits=test_plans/led_die/cards/red.toml"
    listed = rig_command("run", limits, "--collect-only", "-k", "ghost_current", "-v").stdout
    assert "vcc=3.3" in listed
    assert "vcc=3.6" not in listed  # which only the default limits sweep
