"""Does what the manual says, page by page, in a copy of the checkout with no real bench.

An `sh` block must succeed, and a `console` block must print what it shows, but for its numbers.
`python` is run and `toml` is loaded; test_manual_benches.py runs the bench files. Commands in a
plain block need hardware, the network or minutes, so only their words are checked.
"""

import os
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import cv2
import numpy as np
import pytest

from reports.limits import Limits
from reports.project import LimitsFile
from rig.bench.answers import Answers
from rig.sim.dice_o_matic.buckets import Cube
from rig.sim.dice_o_matic.render import render
from rig.sim.dice_o_matic.shot import Shot
from rig.starter import write_project
from tests import api_page

ROOT = Path(__file__).parents[1]
PAGES = {path.stem: path for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}
HAVE_THEIR_OWN_TESTS = ("adding-a-device", "tutorial")
RUN_MANY_PLANS = ("analysis", "firmware", "led-die", "your-own-ci")
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.DOTALL | re.MULTILINE)


def text_of(page):
    return PAGES[page].read_text(encoding="utf-8")


def blocks_of(page, *languages):
    return [block for block in BLOCK.findall(text_of(page)) if block[0] in languages]


def pages_with(*languages):
    return [
        page for page in PAGES if page not in HAVE_THEIR_OWN_TESTS and blocks_of(page, *languages)
    ]


def is_bench(text):
    return "driver =" in text or tomllib.loads(text).keys() & {"supply", "meter", "simulator"}


def shell(command, statuses=(0,)):
    env = {name: value for name, value in os.environ.items() if "PYTEST" not in name}
    env["PYTEST_ADDOPTS"] = os.environ["PYTEST_ADDOPTS"]  # a user has none of our tools' plugins
    env["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{env['PATH']}"
    done = subprocess.run(command, shell=True, env=env, capture_output=True, encoding="utf-8")
    assert done.returncode in statuses, f"{command}\n{done.stdout}{done.stderr}"
    return done.stdout + done.stderr


def run_commands(text):
    for command in text.replace("\\\n", "").splitlines():
        if command.startswith("cd "):
            os.chdir(command.removeprefix("cd "))
        else:
            shell(command)


def run_session(text):
    def form(line):
        return " ".join(re.sub(r"[\d.,]*\d[\dTZe-]*", "0", line).split())

    for command, shown in re.findall(r"^\$ (.*)\n((?:[^$].*\n|\n)*)", text, re.MULTILINE):
        printed = shell(command, statuses=(0, 1))
        rest = iter(map(form, printed.splitlines()))
        for line in map(form, shown.splitlines()):
            start = line.partition("…")[0]
            found = (each == line or (start != line and each.startswith(start)) for each in rest)
            assert not line or any(found), f"{line!r} is not in:\n{printed}"


def run_python(text):
    if "def test_" not in text:
        Path("example.py").write_text(text, encoding="utf-8")
        shell("python example.py")
        return
    shutil.rmtree("project", ignore_errors=True)  # a page may have several plans
    write_project(Path("project"))
    Path("project/test_example.py").write_text(text, encoding="utf-8")
    names = re.findall(r'record\("(\w+)"', text)
    limits = ["version = 1", "[example]", "vcc = [3.0]", *(f"{name}.high = 1" for name in names)]
    Path("project/limits.toml").write_text("\n".join(limits))
    Path("project/answers.toml").write_text('version = 1\n"width bar=2" = "16"\nsmooth = "yes"')
    shell("cd project && pytest test_example.py --no-html --answers answers.toml")


def give_pictures():
    for number in range(20):
        row = tuple(Cube(1 + (number + place) % 6) for place in range(6))
        Path("samples").mkdir(exist_ok=True)
        cv2.imwrite(f"samples/{number}.png", render(Shot(rows=((0.0, row),))))


def give_rolls():
    np.savetxt("rolls.csv", np.random.default_rng(1).integers(1, 21, 2000), "%d")
    Path("d20.toml").write_text(blocks_of("fair-dice", "toml")[0][1])


def give_pulses():
    """A slot out of place, a hunting motor and one missed pulse."""
    beats = np.arange(600)
    periods = 0.3125 + 1e-3 * (-1) ** beats + 8e-4 * np.sin(beats * np.pi / 4)
    times = np.cumsum(periods + np.random.default_rng(1).normal(0, 3e-4, 600))
    np.savetxt("pulses.csv", np.delete(times, 300), "%.6f", header="time_s", comments="")


GIVEN = {
    "dice-reader": give_pictures,
    "fair-dice": give_rolls,
    "timing": give_pulses,
    "plans": lambda: Path("limits.toml").write_text("version = 1\nidle.current.high = 1e-3"),
    "fairness": lambda: Path("wolf_red.csv").write_text(
        "face,count\n1,3407\n2,3631\n3,3176\n4,2916\n5,3448\n6,3422\n"
    ),
}


@pytest.fixture
def checkout():
    for name in ("conftest.py", "pyproject.toml", "Makefile"):
        shutil.copy(ROOT / name, name)
    for name in ("test_plans", "firmware"):
        shutil.copytree(ROOT / name, name, ignore=shutil.ignore_patterns("build", "__pycache__"))
    Path("rig").symlink_to(ROOT / "rig")


@pytest.mark.slow(but=PAGES.keys() - set(RUN_MANY_PLANS))
@pytest.mark.parametrize("page", pages_with("sh", "console", "python"))
@pytest.mark.usefixtures("warm_python")
def test_the_commands_and_programs_of_a_page(page, checkout, program, monkeypatch, tmp_path):
    if page == "firmware":
        program("avr-gcc"), program("simavr")
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    GIVEN.get(page, lambda: None)()
    for language, text in blocks_of(page, "sh", "console", "python"):
        {"sh": run_commands, "console": run_session, "python": run_python}[language](text)


@pytest.mark.parametrize("page", pages_with("toml"))
def test_the_files_of_a_page_load(page):
    for text in (text for _, text in blocks_of(page, "toml") if not is_bench(text)):
        document = tomllib.loads(text)
        Path("example.toml").write_text(text, encoding="utf-8")
        if "smooth" in document:
            assert Answers.load(Path("example.toml")).take("smooth", {}) == "yes"
        elif "scripts" in document:
            assert LimitsFile.read(Path("example.toml")).optional
        else:
            defaults = sorted(ROOT.glob("test_plans/**/limits.toml"))
            others = ("identity", "start_up")  # plans of the reader's own
            limits = Limits.load(*defaults, plans=others, override=Path("example.toml"))
            assert limits.describe() != Limits.load(*defaults).describe()


@pytest.mark.parametrize("page", PAGES)
def test_every_option_that_a_page_names_is_public(page):
    public = set(re.findall(r"--[a-z-]+", text_of("public-surface")))
    of_pytest = {"--junitxml", "--tx", "--tb", "--help", "--collect-only", "--pdb", "--reruns"}
    commands = re.findall(r"(?:\brig |pytest |`(?=--))[^`\n#]*", text_of(page))
    assert set(re.findall(r"--[a-z][a-z-]*", " ".join(commands))) <= public | of_pytest


@pytest.mark.parametrize("page", PAGES)
def test_every_link_and_path_leads_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", text_of(page)):
        path = PAGES[page].parent / target if target else PAGES[page]
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]
    ours = r"(?<![\w/.])(?:tests|test_plans|drivers|rig|benchmarks)/[\w/.]*[\w/]"
    for path in re.findall(ours, text_of(page)):
        assert (ROOT / path).exists(), path


def test_the_generated_reference_is_current():
    assert text_of("api") == api_page.page(), "a docstring or help text changed: run `make docs`"
