"""The package as a user gets it: in an empty environment, with no extras, far from here."""

import json
import subprocess
import sys
import venv
import zipfile
from pathlib import Path

import pytest

SCRIPTS = Path("empty", "Scripts" if sys.platform == "win32" else "bin")
SHIPPED = {".py", ".html", ".css", ".js", ".svg", ".toml", ".txt", ".csv", ".c"}


def install(*arguments):
    pip = [sys.executable, "-m", "pip", "--python", "empty", "install", "--quiet", "--no-compile"]
    subprocess.run([*pip, *arguments], check=True)


def passed_run(folder, program, *arguments):
    command = [SCRIPTS.absolute() / program, *arguments]
    result = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8")
    assert result.returncode == pytest.ExitCode.OK, result.stdout + result.stderr
    assert "SIMULATED" in result.stdout
    (run,) = Path(folder, "reports/runs").iterdir()
    assert (run / "report.html").is_file()
    return json.loads((run / "run.json").read_text(encoding="utf-8"))


@pytest.fixture(scope="module")
def wheel(pytestconfig, tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    build = [sys.executable, "-m", "build", "-qq", "--wheel", "-o", folder]
    subprocess.run([*build, pytestconfig.rootpath], check=True)
    (built,) = folder.glob("*.whl")
    return built


def test_the_wheel_holds_all_that_the_packages_need(pytestconfig, wheel):
    root = pytestconfig.rootpath
    names = zipfile.ZipFile(wheel).namelist()
    packages = (root / name for name in ("drivers", "fixtures", "reports", "rig", "test_plans"))
    data = {
        path.relative_to(root).as_posix()
        for package in packages
        for path in package.rglob("*.*")
        if path.suffix in SHIPPED and root / "reports/runs" not in path.parents
    }
    assert data <= set(names)  # the pages' templates, the limits and the simulators' bench files
    assert not [name for name in names if name.startswith(("reports/runs", "tests/"))]


@pytest.mark.slow
def test_it_works_from_a_wheel_and_from_a_git_url(pytestconfig, monkeypatch, wheel):
    monkeypatch.delenv("PYTEST_ADDOPTS")
    root = pytestconfig.rootpath
    venv.create("empty")
    install("--constraint", root / "constraints.txt", wheel)

    for decoy in ("fixtures", "reports", "test_plans"):  # a user's own must not shadow ours
        Path("lab", decoy).mkdir(parents=True)
        Path("lab", decoy, "__init__.py").write_text("raise SystemExit('shadowed')")
    record = passed_run("lab", "rig", "run")
    assert (record["verdict"], record["complete"]) == ("PASS", False)
    unchecked = {line.partition(":")[0] for line in record["unchecked"]}
    assert unchecked == {"relay_switching", "roll_fairness", "throughput"}  # they need the camera
    for plan in {"pip_reading", *unchecked}:
        assert "pip install '.[vision]'" in record["skipped"][plan][0]

    subprocess.run([SCRIPTS / "rig", "init", "first"], check=True)
    assert passed_run("first", "pytest")["verdict"] == "PASS"

    if (root / ".git").exists():  # an unpacked archive has no URL
        install("--force-reinstall", "--no-deps", f"git+{root.as_uri()}")
        subprocess.run([SCRIPTS / "rig", "init", "second"], check=True)
        assert passed_run("second", "pytest")["verdict"] == "PASS"
