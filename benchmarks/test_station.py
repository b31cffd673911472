"""The station, through its routes as its page uses them."""

import json
import shutil
import socket
import statistics
import sys
import threading
import time
import tomllib
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
import tomli_w

from tests.rig.station.running import BENCH, running, running_station

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")

PLAN = """
import time

def test_rail(supply, record):
    record("rail", supply.apply(3))
    for _ in range({rows}):
        time.sleep(0.13)
        record("sent", str(time.time()))
"""


def write_project(rows=0):
    Path("bench.toml").write_text(BENCH)
    Path("limits.toml").write_text('version = 1\n[rail]\nrail = { low = "2.9 V" }\n')
    Path("test_rail.py").write_text(PLAN.format(rows=rows))


@contextmanager
def signed_in(*options):
    with running_station(*options) as station:
        station.at("ready")
        station.do("sign-in", text="Kim")
        yield station


def scan(station, serial):
    station.do("scan", text=serial)
    assert station.at("verdict")["verdict"]["word"] == "PASS"


def tap(port, heard):
    """Stands in the supply's cable, and notes when each byte passes towards it."""
    listener = socket.create_server(("127.0.0.1", 0))

    def carry(source, sink, times):
        with source, sink:
            while data := source.recv(4096):
                times.append(time.perf_counter())
                sink.sendall(data)
            sink.shutdown(socket.SHUT_RDWR)

    def accept():
        while True:
            near, far = listener.accept()[0], socket.create_connection(("127.0.0.1", port))
            for ends in (near, far.dup(), heard), (far, near.dup(), []):
                threading.Thread(target=carry, args=ends, daemon=True).start()

    threading.Thread(target=accept, daemon=True).start()
    return listener.getsockname()[1]


@pytest.mark.filterwarnings("ignore::pytest.PytestUnhandledThreadExceptionWarning")
def test_from_enter_to_the_first_byte(process, target):
    Path("empty").mkdir()
    Path("empty/test_empty.py").write_text("def test_nothing(): pass")
    empty = process([sys.executable, "-m", "pytest", "-q", "."], cwd="empty", repeat=5).seconds
    shutil.rmtree("empty")
    write_project()
    with running("sim", "--bench=bench.toml", "--write-bench=served.toml"):
        while not Path("served.toml").exists():
            time.sleep(0.1)
        served, heard, delays = tomllib.loads(Path("served.toml").read_text()), [], []
        *start, port, kind = served["supply"]["address"].split("::")
        served["supply"]["address"] = "::".join([*start, str(tap(int(port), heard)), kind])
        Path("tapped.toml").write_text(tomli_w.dumps(served))
        with signed_in("--bench=tapped.toml") as station:
            for serial in "ABCDE":
                time.sleep(3)  # the next board is being put in
                heard.clear()
                entered = time.perf_counter()
                scan(station, serial)
                delays.append(heard[0] - entered)
    delay = statistics.median(delays)
    peer = f"{delay:.2f} s against {empty:.2f} s for an empty pytest"
    target("From Enter to an instrument's first byte", delay / empty, at_most=3, peer=peer)


def test_from_a_row_to_the_screen(target):
    from playwright.sync_api import sync_playwright

    write_project(rows=25)
    chromium = shutil.which("chromium") or pytest.skip("needs chromium")
    with signed_in() as station, sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        page.goto(station.address)
        page.evaluate(
            """() => { window.seen = {}; new MutationObserver(() => {
                for (const cell of rows.querySelectorAll("b")) seen[cell.textContent] ??= Date.now()
            }).observe(rows, { childList: true }) }"""
        )
        scan(station, "A")
        seen = page.evaluate("() => seen")
    delays = [at / 1e3 - float(text.strip("'")) for text, at in seen.items() if text[0] == "'"]
    assert len(delays) >= 24
    target("From a row to the page, at worst", max(delays), at_most=0.25, unit="s")


def test_memory_over_500_units(target, monkeypatch):
    """The runs' pages are left out, since the station's process does not write them."""
    monkeypatch.setenv("PYTEST_ADDOPTS", "--no-html")
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    write_project()
    megabytes = []
    with signed_in() as station:
        for number in range(500):
            scan(station, f"SN{number}")
            pages = int(Path(f"/proc/{station.process.pid}/statm").read_text().split()[1])
            megabytes.append(pages * 4096 / 1e6)
    peer = f"{megabytes[49]:.0f} MB after 50 units, {megabytes[-1]:.0f} MB after 500"
    target("The station's memory", megabytes[-1] / megabytes[49], at_most=1.1, peer=peer)


def test_20000_stored_runs(target):
    write_project()
    with signed_in() as station:
        scan(station, "SN0")
    (first,) = Path("reports/runs").glob("2*")
    record, now = json.loads((first / "run.json").read_text()), datetime.now(UTC)
    for number in range(1, 20_000):
        (folder := first.with_name(f"run{number}")).mkdir()
        facts = {"serial": f"SN{number}", "started": (now - timedelta(minutes=number)).isoformat()}
        (folder / "run.json").write_text(json.dumps(record | facts))
    with signed_in() as station:
        started = time.perf_counter()
        station.client.get("/").raise_for_status()
        assert station.at("ready")["shift"]["units"] > 1000
        opened = time.perf_counter()
        assert len(station.client.get("/history?serial=sn1234").json()) == 11
        target("The page, with 20,000 runs", opened - started, at_most=1, unit="s")
        target("A search in 20,000 runs", time.perf_counter() - opened, at_most=1, unit="s")
