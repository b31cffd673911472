"""Runs made by hand, with no bench."""

from pathlib import Path
from types import SimpleNamespace

import pytest

from drivers.clock import VirtualClock
from reports.batch import Batch
from reports.run import Run

LIMITS = """
version = 1

[glow]
vcc = ["2 V", "3.3 V"]
dark = "1 uA"

[glow.current]
high = "5 mA"

[glow.current."vcc=2.0"]
high = "1 uA"

[glow.current."vcc=3.3"]
low = "10 uA"
"""


@pytest.fixture(scope="session")
def reading():
    def make(value, uncertainty, unit="A", advice=""):
        return SimpleNamespace(value=value, uncertainty=uncertainty, unit=unit, advice=advice)

    return make


@pytest.fixture
def toml(tmp_path):
    def write(text, name="mine.toml"):
        (tmp_path / name).write_text(f"version = 1\n{text}", encoding="utf-8")
        return Path(name)

    return write


@pytest.fixture
def limits_path(tmp_path):
    (tmp_path / "limits.toml").write_text(LIMITS)
    return tmp_path / "limits.toml"


@pytest.fixture
def clock():
    return VirtualClock()


@pytest.fixture
def open_run(limits_path, clock):
    def open_(source="measured", facts=None, problems=(), **options):
        bench = SimpleNamespace(
            source=source,
            clock=clock,
            describe=lambda: facts or {},
            problems=lambda: problems,
            log_to=lambda *_: None,
            batch=lambda **_: Batch(),
        )
        defaults = {"limits": limits_path, "plan": "glow", "report_dir": "runs", "html": False}
        return Run(bench, **defaults | options)

    return open_


@pytest.fixture
def run_with(open_run, toml):
    """Opens a run whose plan has these lines of limits, in run.toml."""
    return lambda text, **options: open_run(limits=toml(f"[glow]\n{text}", "run.toml"), **options)


@pytest.fixture
def board(open_run, reading):
    """Records one board's two currents, and returns the run's folder."""

    def measure(serial="", dark=2e-9, lit=57e-6, close=None, **options):
        run = open_run(serial=serial, **options)
        run.record("current", reading(dark, 1e-10), vcc=2.0)
        run.record("current", reading(lit, 1e-6), vcc=3.3)
        run.close(**close or {})
        return run.folder

    return measure
