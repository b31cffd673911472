"""A station as a process, which the tests and the benchmarks reach through its routes."""

import json
import re
import subprocess
import sys
from contextlib import contextmanager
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


@contextmanager
def running(*arguments):
    """A command of the rig's, which is ended with the block."""
    command = [sys.executable, "-m", "rig", *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8") as process:
        try:
            yield process
        finally:
            process.terminate()


@contextmanager
def running_station(*options):
    with running("station", "--port=0", *options) as process:
        (address,) = re.findall(r"http://\S+", process.stdout.readline())
        own = {"base_url": address, "headers": {"Origin": address}}
        with httpx.Client(**own, timeout=60, trust_env=False) as client:
            yield RunningStation(process, address, client)
