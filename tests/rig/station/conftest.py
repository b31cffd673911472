"""A station of its own for each test, as a process, on a small project of a user's."""

import json
import re
import subprocess
import sys
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import httpx
import pytest

BENCH = """
version = 1
simulated = true
[supply]
driver = "rigol_dp800"
envelope = { volts = 3.6, amps = 0.1 }
"""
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


@dataclass
class RunningStation:
    process: subprocess.Popen
    address: str
    client: httpx.Client

    def do(self, command, **content):
        self.client.post(f"/do/{command}", json=content).raise_for_status()

    def until(self, condition):
        """The first state for which it holds. Its patience is for a busy machine."""
        with self.client.stream("GET", "/events") as stream:
            state, beats = None, 0
            for line in filter(lambda line: line.startswith("data: "), stream.iter_lines()):
                state, beats = json.loads(line[6:]) or state, beats + (line == "data: null")
                if condition(state):
                    return state
                assert beats < 120, state
        pytest.fail("the station ended")

    def at(self, phase):
        return self.until(lambda state: state["phase"] == phase)

    def begin(self, serial):
        self.at("ready")
        self.do("sign-in", text="Kim")
        self.do("scan", text=serial)

    def runs(self):
        files = Path("reports/runs").glob("*/run.json")
        records = (json.loads(file.read_text(encoding="utf-8")) for file in files)
        return sorted(records, key=lambda record: record["started"])


@pytest.fixture
def lamp_project():
    files = {"bench.toml": BENCH, "limits.toml": LIMITS, "test_lamp.py": PLAN}
    files["lamp.svg"] = '<svg xmlns="http://www.w3.org/2000/svg" width="64" height="48"/>'
    for name, text in files.items():
        Path(name).write_text(text, encoding="utf-8")


@pytest.fixture
def start_station(monkeypatch):
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    monkeypatch.setenv("PYTEST_ADDOPTS", "")
    with ExitStack() as running:

        def start(*options):
            command = [sys.executable, "-m", "rig", "station", "--port=0", *map(str, options)]
            process = subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8")
            running.enter_context(process)
            running.callback(process.terminate)
            (address,) = re.findall(r"http://\S+", process.stdout.readline())
            own = {"base_url": address, "headers": {"Origin": address}}
            client = running.enter_context(httpx.Client(**own, timeout=60, trust_env=False))
            return RunningStation(process, address, client)

        yield start
