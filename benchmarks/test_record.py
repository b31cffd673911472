"""The cost of one judged, flushed row, beside an OpenHTF named measurement."""

import sys

import pytest

from drivers.reading import Reading
from reports.run import Run

ROWS = 10_000
LIMITS = """
version = 1
[glow]
vcc = ["2 V", "3.3 V"]
[glow.current]
high = "5 mA"
[glow.current."vcc=2"]
high = "1 uA"
[glow.current."vcc=3.3"]
low = "10 uA"
"""

# Each prints the processor time of one value. Imports are not timed, and both count their rows.
OURS = """
import sys, time
from drivers.reading import Reading
from reports.run import Run

rows = int(sys.argv[1])
readings = [Reading(57e-6 + n * 1.1e-10, 1e-6 + n * 1.3e-12, "A") for n in range(10_000)]
started = time.process_time()
run = Run(None, limits="limits.toml", plan="glow")
run.begin_test("glow", "test_current", {"vcc": 3.3})
if "counted" in sys.argv:
    for n in range(rows):
        run.record("current", readings[n % 10_000], n=n)
else:
    for n in range(rows):
        run.record("current", readings[n % 10_000])
run.end_test("PASS", 0, "")
print((time.process_time() - started) / rows)
with (run.folder / "measurements.csv").open() as file:
    assert sum(",PASS," in line for line in file) == rows
if "close" in sys.argv:
    run.record("current", Reading(2e-9, 1e-10, "A"), vcc=2)  # so the last row uses the last limit
    started = time.process_time()
    run.close(whole_plans=["glow"])
    print((time.process_time() - started) / rows)
    assert (run.folder / "report.html").exists()
"""
OPENHTF = """
import json, sys, time
import openhtf
from openhtf.output.callbacks import json_factory

rows = int(sys.argv.pop())
values = {f"current_{n}": 57e-6 + n * 1.1e-10 for n in range(rows)}
started = time.process_time()

@openhtf.measures(*[openhtf.Measurement(name).in_range(10e-6, 5e-3) for name in values])
def measure(test):
    for name, value in values.items():
        test.measurements[name] = value

test = openhtf.Test(measure)
test.add_output_callbacks(json_factory.OutputToJSON("record.json"))
assert test.execute(test_start=lambda: "unit")
print((time.process_time() - started) / rows)
assert len(json.load(open("record.json"))["phases"][-1]["measurements"]) == rows
"""


def test_one_record(benchmark, tmp_path):
    (tmp_path / "limits.toml").write_text(LIMITS)
    run, reading = Run(None, limits="limits.toml", plan="glow"), Reading(57.1e-6, 1.2e-6, "A")
    assert benchmark(run.record, "current", reading, vcc=3.3).verdict == "PASS"


def test_record_beside_openhtf(process, peer_python, target, tmp_path, monkeypatch, pytestconfig):
    monkeypatch.setenv("PYTHONPATH", str(pytestconfig.rootpath))
    (tmp_path / "limits.toml").write_text(LIMITS)
    (tmp_path / "peer.py").write_text(OPENHTF)  # OpenHTF reads its tests' source
    commands = [[sys.executable, "-c", OURS, ROWS], [peer_python, "peer.py", ROWS]]
    rounds = [[process(command, repeat=1) for command in commands] for _ in range(5)]
    ours, theirs = (
        sorted(float(cost.stdout.split()[-1]) for cost in costs)[2]
        for costs in zip(*rounds, strict=True)
    )
    peer = f"{ours * 1e6:.1f} µs against {theirs * 1e6:.0f} µs"
    target("record, of an OpenHTF named measurement", ours / theirs, at_most=0.2, peer=peer)


@pytest.mark.parametrize("shape", ["alike", "counted"])
def test_closing_beside_recording(process, target, tmp_path, monkeypatch, pytestconfig, shape):
    """Closing checks that each limit was used, and writes the table and the page.

    Rows are `alike` in their conditions, or `counted`, so that no two share them.
    """
    monkeypatch.setenv("PYTHONPATH", str(pytestconfig.rootpath))
    (tmp_path / "limits.toml").write_text(LIMITS)
    cost = process([sys.executable, "-c", OURS, 100 * ROWS, "close", shape], repeat=1)
    recording, closing = map(float, cost.stdout.split())
    peer = f"{closing * 1e6:.1f} µs a row against {recording * 1e6:.1f} µs"
    name = f"closing a million rows, {shape}, of recording them"
    target(name, closing / recording, at_most=1, peer=peer)


def test_memory_is_flat(process, target, tmp_path, monkeypatch, pytestconfig):
    """Of a whole run, with its tables and its page."""
    monkeypatch.setenv("PYTHONPATH", str(pytestconfig.rootpath))
    (tmp_path / "limits.toml").write_text(LIMITS)
    few, many = (
        process([sys.executable, "-c", OURS, rows, "close"], repeat=1).megabytes
        for rows in (3 * ROWS, 30 * ROWS)
    )
    peer = f"{many:.0f} MB for 300,000 against {few:.0f} MB"
    target("memory for ten times the rows", many / few, at_most=1.05, peer=peer)
