"""A station of its own for each test, as a process, on a small project of a user's."""

from contextlib import ExitStack
from pathlib import Path

import pytest

from tests.rig.station.running import BENCH, running_station

LIMITS = """
version = 1
[lamp]
vcc = ["2 V", "2.5 V", "3 V"]
rail = { low = "1.9 V", high = "3.1 V" }
lit = { low = 1 }
"""
PLAN = '''
import time
from pathlib import Path

import pytest


@pytest.mark.sweep("vcc")
def test_rail(supply, record, vcc):
    """The rail follows the supply."""
    record("rail", supply.apply(vcc))


def test_lit(supply, operator, record, pytestconfig):
    """The lamp lights."""
    supply.apply(3)
    (serial,) = pytestconfig.option.serial
    while "SLOW" in serial and not Path("go").exists():
        time.sleep(0.02)
    if "TELL" in serial:
        operator.tell("press", "Press the button.")
    if serial == "0417":
        record("gap", operator.measure("gap", "How wide is the gap?", unit="mm"))
    if "ASK" in serial:
        record("lit", operator.confirm("lit", "Is the <b>lamp</b> lit?", picture="lamp.svg"))
    else:
        record("lit", not Path("dark").exists())
'''


@pytest.fixture
def lamp_project():
    files = {"bench.toml": BENCH, "limits.toml": LIMITS, "test_lamp.py": PLAN}
    files["lamp.svg"] = '<svg xmlns="http://www.w3.org/2000/svg" width="64" height="48"/>'
    for name, text in files.items():
        Path(name).write_text(text, encoding="utf-8")


@pytest.fixture
def start_station(monkeypatch, warm_python):
    """A test that signals or kills the station asks for a `fresh` one, which is no fork."""
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    monkeypatch.setenv("PYTEST_ADDOPTS", "")
    with ExitStack() as running:

        def start(*options, fresh=False):
            with monkeypatch.context() as patch:
                if fresh:
                    patch.delenv("WARM_PYTHON_PREFIX", raising=False)
                return running.enter_context(running_station(*options))

        yield start
