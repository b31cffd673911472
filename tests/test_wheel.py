"""The package as a user gets it: a wheel, in an empty environment, far from this checkout."""

import json
import subprocess
import sys
import venv
import zipfile
from pathlib import Path

import pytest


def test_rig_run_works_from_a_wheel_in_another_folder(pytestconfig):
    root = pytestconfig.rootpath
    subprocess.run(
        [sys.executable, "-m", "build", "-qq", "--wheel", "-o", "dist", root], check=True
    )
    (wheel,) = Path("dist").glob("*.whl")
    names = zipfile.ZipFile(wheel).namelist()
    assert "test_plans/limits.toml" in names
    assert not [name for name in names if name.startswith(("reports/runs", "tests/"))]

    venv.create("empty")
    scripts = Path("empty", "Scripts" if sys.platform == "win32" else "bin").absolute()
    pip = [sys.executable, "-m", "pip", "--python", "empty", "install", "--quiet", "--no-compile"]
    subprocess.run([*pip, "--constraint", root / "constraints.txt", wheel], check=True)

    for decoy in ("fixtures", "reports", "test_plans"):  # a user's own must not shadow ours
        Path("lab", decoy).mkdir(parents=True)
        Path("lab", decoy, "__init__.py").write_text("raise SystemExit('shadowed')")
    result = subprocess.run([scripts / "rig", "run"], cwd="lab", capture_output=True, text=True)
    assert result.returncode == pytest.ExitCode.OK, result.stdout + result.stderr
    assert "SIMULATED" in result.stdout
    (folder,) = Path("lab/reports/runs").iterdir()
    record = json.loads((folder / "run.json").read_text(encoding="utf-8"))
    assert (record["verdict"], record["complete"]) == ("PASS", True)
    assert (folder / "tables/ghost_glow.csv").is_file()
    assert (folder / "report.html").is_file()
