"""Roles and devices declare themselves: the core names none, and one line adds or removes one."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path
from textwrap import dedent

import pytest

from rig.bench.device import devices

ROOT = Path(__file__).parents[1]
PACKAGES = ("drivers", "fixtures", "reports", "rig", "test_plans")
PLAN_FOLDERS = {"dice_o_matic": ["dice_o_matic", "camera"], "rig_itself": ["rig"]}
CORE_TESTS = [f"tests/rig/bench/test_{name}.py" for name in ("file", "guards", "bench", "stimulus")]
CORE_TESTS += ["tests/rig/bench/test_interlocks.py", "tests/fixtures/test_plugin.py"]


def homes_of(name, root=ROOT):
    plans = [f"test_plans/{folder}" for folder in PLAN_FOLDERS.get(name, [name])]
    homes = [f"rig/devices/{name}", f"rig/sim/{name}", f"fixtures/{name}.py", *plans]
    return [root / home for home in homes if (root / home).exists()]


def test_no_file_of_the_core_names_a_device_or_one_of_its_tables():
    names = {*devices(), *(table for device in devices().values() for table in device.tables)}
    words = {"die", "rolls", "mesh"}  # plain English too, so they count only when quoted or used
    pattern = re.compile(
        rf"\b({'|'.join(names - words)})\b|[\"'`\[.]({'|'.join(words)})\b|(?i:conveyor|rubik)"
    )
    theirs = [home for name in devices() for home in homes_of(name)] + [ROOT / "rig/devices"]
    core = [
        path
        for package in ("rig", "reports", "fixtures")
        for path in (ROOT / package).rglob("*")
        if path.suffix in (".py", ".toml", ".html")
        and not any(map(path.is_relative_to, [*theirs, ROOT / "reports/runs"]))
    ] + [ROOT / "rig/devices/diagnosis.py"]
    assert ROOT / "rig/sim/world.py" in core
    found = {str(p.relative_to(ROOT)): pattern.search(p.read_text("utf-8")) for p in core}
    assert not {path: match[0] for path, match in found.items() if match}


def test_a_plan_that_uses_no_device_loads_none(tmp_path, bench_file):
    (tmp_path / "test_a.py").write_text(PLAN_OF_IMPORTS)
    (tmp_path / "limits.toml").write_text("version = 1\n[a.loaded]\nhigh = 0")
    bench = bench_file(fan={"role": "relays", "driver": "lcus", "channels": {"fan": 1}})
    plugin = ("-p", "rig.plugin", "--disable-plugin-autoload")
    done = python(tmp_path, "-m", "pytest", *plugin, "--no-html", f"--bench={bench}")
    assert done.returncode == 0, done.stdout


PLAN_OF_IMPORTS = """
import re, sys
def test_a(record):
    loaded = [name for name in sys.modules if re.match(r"rig.devices.\\w+[.]", name)]
    print(loaded)
    record("loaded", len(loaded))
"""


@pytest.fixture
def copy(tmp_path):
    """A copy of the rig to change. Python finds it first when it runs there."""
    for name in (*PACKAGES, "tests"):
        shutil.copytree(
            ROOT / name, tmp_path / "copy" / name, ignore=shutil.ignore_patterns("runs")
        )
    for name in ("conftest.py", "pyproject.toml"):
        shutil.copy(ROOT / name, tmp_path / "copy")
    return tmp_path / "copy"


def python(folder, *arguments, **keywords):
    command = [sys.executable, *arguments]
    return subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8", **keywords)


def replace_once(path, old, new):
    text = path.read_text("utf-8")
    assert text.count(old) == 1
    path.write_text(text.replace(old, new), "utf-8")


@pytest.mark.study
@pytest.mark.parametrize("name", devices())
def test_the_rest_works_without_a_device(copy, name, study_size):
    for home in homes_of(name, copy):
        shutil.rmtree(home) if home.is_dir() else home.unlink()
    replace_once(copy / "rig/devices/__init__.py", f'    "{name}",\n', "")
    quick = (
        "-m",
        "pytest",
        "-q",
        "-p",
        "no:cacheprovider",
        "--no-html",
        "--disable-plugin-autoload",
    )
    for arguments in study_size(
        [(*quick, "test_plans", "-k", "faces or puzzle")],
        [(*quick, "test_plans"), (*quick, *CORE_TESTS), ("-m", "rig", "faults", "--list")],
    ):
        done = python(copy, *arguments)
        print(done.stdout[-300:])
        assert done.returncode == 0, done.stdout + done.stderr


NEW_FILES = {
    "rig/bench/roles/heater.py": """
        from drivers.errors import BenchError, InputError
        from drivers.settings import Settings
        from rig.bench.guard import Guard
        from rig.bench.safety import Rank, Step
        from rig.bench.tables import RoleSettings, Table

        class Element:
            Settings, identity = Settings, "a wire"
            def __init__(self, settings, connections):
                self.watts = 0

        class HeaterSettings(RoleSettings):
            max_watts: float

        class GuardedHeater(Guard):
            def __init__(self, table, driver):
                super().__init__(table.name, driver)
                self._driver, self._most = driver, table.role_settings.max_watts
            def heat(self, watts):
                if watts > self._most:
                    raise InputError("too hot")
                self._driver.watts = watts
            def glance(self):
                return f"it gives {self._driver.watts} W"
            def safe_steps(self, recheck):
                return [Step(self._name, lambda: setattr(self._driver, "watts", 0))]

        def gets_warm(heater):
            heater.heat(1)

        class HeaterTable(Table):
            settings_model, rank, contract = HeaterSettings, Rank.RELAYS, [gets_warm]
            drivers = {"wire": "rig.bench.roles.heater:Element"}
            def guard(self, driver, bench):
                return GuardedHeater(self, driver)
    """,
    "rig/devices/toaster/__init__.py": """
        from rig.bench.device import Command, Device, StandardTable

        DEVICE = Device(
            tables={"grill": StandardTable("heater", defaults={"max_watts": 800.0})},
            commands={"toast": Command("Toast.", "rig.devices.toaster.diagnosis:toast")},
            diagnosis="rig.devices.toaster.diagnosis:suspects",
        )
    """,
    "rig/devices/toaster/diagnosis.py": """
        from rig.devices.diagnosis import Sign

        def suspects(seen):
            assert not seen.rows("crumbs"), "a bug of the diagnosis"
            return seen.showing([Sign("brown", "high", "the timer sticks", "timer_stuck")])

        def toast():
            print("pop")
    """,
    "test_plans/toaster/limits.toml": 'version = 1\ndevice = "toaster"\n[toast.brown]\nhigh = 5',
    "test_plans/toaster/test_toast.py": """
        import pytest
        from rig import InputError

        def test_brown(grill, record):
            with pytest.raises(InputError, match="too hot"):
                grill.heat(900)
            grill.heat(700)
            record("brown", 9)

        def test_crumbs(grill, record):
            assert grill.glance() == "it gives 0 W"
            record("crumbs", 1)
    """,
    "bench.toml": 'version = 1\nsimulated = true\n[grill]\ndriver = "wire"',
}


def test_a_new_role_and_device_get_all_that_ours_get(copy):
    for name, text in NEW_FILES.items():
        (copy / name).parent.mkdir(exist_ok=True)
        (copy / name).write_text(dedent(text))
    line = '"heater": "rig.bench.roles.heater:HeaterTable",'
    replace_once(copy / "rig/bench/roles/__init__.py", "ROLES = {", "ROLES = {" + line)
    replace_once(copy / "rig/devices/__init__.py", "DEVICES = [", 'DEVICES = ["toaster",')

    def run(name, *options):
        plans = ("test_plans/toaster", "--disable-plugin-autoload", "--no-html", *options)
        done = python(copy, "-m", "pytest", *plans, f"--report-dir={name}")
        assert done.returncode == 1, done.stdout + done.stderr
        return json.loads(next(copy.glob(f"{name}/*/run.json")).read_text("utf-8")), done.stdout

    record, _ = run("alone", "-k", "brown")
    assert record["diagnosis"] == {"text": "the timer sticks", "candidates": ["timer_stuck"]}
    assert record["safe_state"] == {"grill": "off as commanded"}
    record, said = run("both")
    assert "1 failed, 1 passed" in said
    assert (record["verdict"], record["finished"]) == ("FAIL", True)
    assert "the diagnosis failed" in record["diagnosis"]["text"]
    doctor = python(copy, "-m", "rig", "doctor", "--contract", input="yes\n").stdout
    assert "grill: a wire; it gives 0 W" in doctor
    assert "ok    grill: it gets warm" in doctor
    assert python(copy, "-m", "rig", "toast").stdout == "pop\n"


@pytest.mark.parametrize("name", ["lit_current", "imbalance", "pictures_missing"])
def test_a_users_plan_gets_no_word_of_dice(run_plans, tmp_path, name):
    side = "low = 2" if name == "lit_current" else "high = 0"
    (tmp_path / "limits.toml").write_text(f"version = 1\n[wiring_{name}.{name}]\n{side}")
    plan = tmp_path / f"test_wiring_{name}.py"
    plan.write_text(f"def test_it(record):\n    record('{name}', 1)")
    result = run_plans(plans=[plan])
    assert (result.record["verdict"], result.record["finished"]) == ("FAIL", True)
    assert "Likely fault" not in result.output
