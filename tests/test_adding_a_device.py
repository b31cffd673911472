"""Follows docs/adding-a-device.md, from the page's own text, in a folder outside the checkout."""

import csv
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]
PAGE = (ROOT / "docs/adding-a-device.md").read_text(encoding="utf-8")
STEP = re.compile(r"(?:(Save as|Add to) `(\S+)`:\n\n)?```(\w+)\n(.*?)```", re.DOTALL)


def run(command, folder):
    program, *arguments = shlex.split(command)
    return subprocess.run(
        [Path(sys.executable).with_name(program), *arguments],
        cwd=folder,
        env={name: value for name, value in os.environ.items() if "PYTEST" not in name},
        capture_output=True,
        encoding="utf-8",
    )


def follow_the_page(folder):
    for verb, file, language, text in STEP.findall(PAGE):
        if language != "sh":
            with (folder / file).open("x" if verb == "Save as" else "a", encoding="utf-8") as out:
                out.write(text)
            continue
        for command in text.splitlines():
            if command.startswith("cd "):
                folder /= command.removeprefix("cd ")
            else:
                result = run(command, folder)
                assert result.returncode == 0, result.stdout + result.stderr
    return folder


def last_rows(project):
    newest = max(project.glob("reports/runs/*/measurements.csv"), key=lambda p: p.stat().st_mtime)
    with newest.open(encoding="utf-8-sig") as file:
        return [row for row in csv.DictReader(file) if row["name"] == "wrong_dials"]


def test_the_steps_give_a_plan_that_passes_and_can_fail(tmp_path, warm_python):
    assert not tmp_path.is_relative_to(ROOT)
    project = follow_the_page(tmp_path)
    assert [(row["verdict"], row["source"]) for row in last_rows(project)] == [
        ("PASS", "simulated")
    ] * 64

    file, old, new = re.search(r"In `(\S+)`, change `(\S+)` to\s`(\S+)`", PAGE).groups()
    (project / file).write_text((project / file).read_text("utf-8").replace(old, new), "utf-8")
    assert run("pytest --no-html", project).returncode == 1
    for row in last_rows(project):
        pins = re.search("up=([^;]*)", row["conditions"])[1]
        assert (row["verdict"] == "PASS") == ("UR" in pins)


def test_the_reader_imports_only_the_public_names():
    imported = set(re.findall(r"^(?:from|import) ([\w.]+)", PAGE, re.MULTILINE))
    ours = {name for name in imported if (ROOT / name.split(".")[0]).is_dir()}
    assert ours == {"rig.driver_kit"}
