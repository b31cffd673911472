"""What the station does when things go wrong, asked of its routes with no browser."""

import json
import os
import re
import shutil
import signal
import sys
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import pytest

import rig
from drivers.errors import InputError
from rig.station.after import AfterCommand
from rig.station.progress import Progress
from rig.station.setup import Setup
from rig.station.station import Station
from rig.station.verdict import ending_of

ROOT = Path(__file__).parents[3]


def reasons(state):
    return " ".join(each["text"] for each in state["verdict"]["reasons"])


def test_with_nothing_set_up_it_tests_the_simulated_die_with_a_chosen_fault(start_station):
    station = start_station()
    state = station.at("ready")
    assert state["simulated"]
    assert "leaky_led" in state["faults"]
    station.do("choose", fault="leaky_led", stop_at_failure=True)
    station.begin("D1")
    state = station.at("verdict")
    assert (state["verdict"]["word"], state["fault"]) == ("FAIL", "")
    assert "µA" in reasons(state)
    found = station.runs()[0]["diagnosis"]
    heading = "Likely fault" if found["candidates"] else "Diagnosis"
    assert state["verdict"]["diagnosis"] == f"{heading}: {found['text']}."
    station.do("retest")
    station.do("scan", text="d1")
    state = station.at("verdict")
    assert (state["verdict"]["word"], state["failed_before"]) == ("FAIL", 1)


def test_the_regulator_passes_and_a_faulty_one_fails(start_station, program):
    program("ngspice")
    shutil.copytree(ROOT / "examples/regulator", "regulator")
    station = start_station("regulator")
    station.begin("R1")
    state = station.at("verdict")
    assert state["verdict"]["word"] == "PASS", state
    station.do("choose", fault=next(name for name in state["faults"] if name.startswith("Q")))
    station.do("scan", text="R2")
    assert station.at("verdict")["verdict"]["word"] == "FAIL"


@pytest.mark.usefixtures("lamp_project")
def test_a_small_bench_or_a_broken_plan_is_explained_and_the_station_stays_up(start_station):
    Path("test_idle.py").write_text("def test_idle(meter, record):\n    record('idle', 1)\n")
    station = start_station()
    assert "meter" in station.at("blocked")["problems"][0]
    station.do("sign-in", text="Kim")
    station.do("scan", text="A1")
    Path("test_idle.py").write_text("def test_idle(record)\n")
    station.do("check")
    (problem,) = station.at("blocked")["problems"]
    assert "test_idle.py cannot be loaded: line 1, SyntaxError" in problem
    Path("test_idle.py").unlink()
    station.do("check")
    station.at("ready")
    Path("test_lamp.py").write_text("import nothing_of_this_name\n")
    station.begin("A1")
    state = station.at("verdict")
    assert state["verdict"]["word"] == "ERROR"
    assert "No module named 'nothing_of_this_name'" in reasons(state)
    assert station.runs() == []


@pytest.mark.usefixtures("lamp_project")
def test_a_bench_in_use_and_one_that_cannot_be_switched_off(serve, start_station, wait_until):
    served = serve("--bench", "bench.toml")
    station = start_station("--bench", served.file)
    with rig.Bench.open(served.file):
        station.begin("A1")
        state = station.at("verdict")
    assert (state["verdict"]["word"], state["verdict"]["folder"]) == ("ERROR", None)
    assert "in use" in reasons(state)

    station.do("scan", text="SLOW1")
    station.until(lambda state: state["run"] and state["run"]["step"].get("number") == 4)
    wait_until(served.switched_on)
    served.process.kill()
    Path("go").touch()
    assert station.at("verdict")["power"]["maybe_on"] == ["supply"]
    station.do("scan", text="A2")
    assert "Nothing starts" in station.until(bool)["notice"]
    assert len(station.runs()) == 1


@pytest.mark.usefixtures("lamp_project")
def test_each_run_is_handed_on_and_a_failure_can_be_tried_again(start_station):
    script = "import sys; open('printer'); open('labels', 'w').write(repr(sys.argv[1:]))"
    Path("print label.py").write_text(script)
    station = start_station("--after", f"'{sys.executable}' 'print label.py' $HOME")
    station.begin("-x; A1")
    (failure,) = station.until(lambda state: state["after"])["after"]
    assert failure["serial"] == "-x; A1"
    assert "printer" in failure["cause"]
    Path("printer").touch()
    station.do("after")
    state = station.until(lambda _: Path("labels").exists() and Path("labels").read_text())
    (folder,) = Path("reports/runs").absolute().glob("2*")
    assert (Path("labels").read_text(), state["after"]) == (repr(["$HOME", str(folder)]), [])

    get, run = station.client.get, f"/runs/{folder.name}"
    for name, has_origin in (("report.html", True), ("run.json", False)):
        sandbox = get(f"{run}/{name}").headers["content-security-policy"].split("sandbox")[1]
        assert ("allow-scripts" in sandbox, "allow-same-origin" in sandbox) == (False, has_origin)
    (folder / "link").symlink_to(Path("bench.toml").absolute())
    for outside in (
        f"{run}/link",
        f"{run}/%2e%2e/%2e%2e/%2e%2e/bench.toml",
        "/runs/.history-2.sqlite",
    ):
        assert get(outside).status_code == 404
    assert get("/", headers={"Host": "station.example"}).status_code == 403
    assert get("/history?serial=A", headers={"Origin": "null"}).status_code == 403
    assert get("/do/retest").status_code in (404, 405)
    del station.client.headers["Origin"]
    assert station.client.post("/do/retest", json={}).status_code == 403
    tunnel = {"Host": "localhost:9000", "Origin": "http://localhost:9000"}
    assert station.client.post("/do/next", json={}, headers=tunnel).status_code == 204
    assert [each["serial"] for each in json.loads(get("/history?serial=a1").text)] == ["-x; A1"]


@pytest.mark.usefixtures("lamp_project")
def test_a_run_that_ctrl_c_stops_is_handed_on_and_is_in_the_history(start_station, run_rig):
    station = start_station("--after", f"'{sys.executable}' -c \"open('labels', 'w')\"", fresh=True)
    station.begin("SLOW1")
    station.until(lambda state: state["run"] and state["run"]["step"].get("number") == 4)
    station.process.send_signal(signal.SIGINT)
    station.process.wait()
    assert Path("labels").exists()
    assert re.search("SLOW1 +Kim +STOPPED", run_rig("history", "reports/runs").stdout)


@pytest.mark.usefixtures("lamp_project")
def test_what_a_killed_station_had_not_handed_on_is_not_forgotten(start_station):
    script = "import sys; open('printer'); print(sys.argv[1], file=open('labels', 'a'))"
    after = "--after", f"'{sys.executable}' -c \"{script}\""
    station = start_station(*after, fresh=True)
    station.begin("A1")
    station.until(lambda state: state["after"])
    station.do("scan", text="SLOW2")
    station.until(lambda state: state["run"] and state["run"]["step"].get("number") == 4)
    station.process.kill()
    Path("printer").touch()

    station = start_station(*after)
    state = station.until(lambda _: Path("labels").exists() and Path("labels").read_text())
    assert [each["serial"] for each in state["after"]] == ["A1"]
    station.do("give-up")
    station.process.send_signal(signal.SIGINT)
    station.process.wait()
    (folder,) = Path("labels").read_text().splitlines()
    record = json.loads(Path(folder, "run.json").read_text("utf-8"))
    assert (record["serial"], record["aborted"]) == ("SLOW2", True)
    again = AfterCommand(sys.executable + " -c 1/0", Path("reports/runs"), "bench.toml")
    again.resume()
    again.finish()
    assert again.failures == []


@pytest.mark.parametrize(
    ("serial", "pattern", "labels", "numbers"),
    [
        ("SN1", None, ["4006381333931", "0000007", "07"], ["7", "0", "0.7", "32768", "123456.0"]),
        ("1417", None, ["1418"], ["141", "1418.0", "1418 mm"]),
        ("26E001", None, ["26e002"], ["26e2"]),
        ("26.0417", None, ["26.0418"], ["26.04", "26.0418 mm"]),
        ("999", r"\S+", ["1000"], ["1000.0", "7,2", "1000 mm"]),
    ],
)
def test_a_label_is_told_from_a_measurement(serial, pattern, labels, numbers):
    setup = Setup("lamp", [], "sim", None, Path("runs"), pattern and re.compile(pattern))
    for number in numbers:
        setup.check_number(number, serial)
    for label in labels:
        with pytest.raises(InputError, match="looks like a label"):
            setup.check_number(label, serial)


@pytest.mark.usefixtures("lamp_project")
def test_an_error_in_the_station_itself_is_told_and_leaves_a_way_on(monkeypatch, wait_until):
    def broken(*_):
        raise ValueError("broken")

    Path("site").mkdir()
    Path("site/sitecustomize.py").write_text("print('hello', end=' ', flush=True)")
    monkeypatch.setenv("PYTHONPATH", str(Path("site").absolute()), prepend=os.pathsep)
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    monkeypatch.setenv("PYTEST_ADDOPTS", "")
    for name in ("ending_of", "power_after"):
        monkeypatch.setattr(f"rig.station.station.{name}", broken)
    with closing(Station(Setup("lamp", ["."], "bench.toml", None, Path("runs")))) as station:
        station.open()
        wait_until(lambda: station.shown()["phase"] == "ready")
        station.sign_in("Kim")
        station.scan("A1")
        wait_until(lambda: station.shown()["phase"] == "verdict")
        state = station.shown()
        assert (state["verdict"]["word"], state["power"]["maybe_on"]) == ("ERROR", ["the bench"])
        assert "broken" in state["notice"]
        station.switch_off()
        wait_until(lambda: not station.shown()["power"]["maybe_on"])


def test_an_error_does_not_clear_a_board_that_failed_a_check():
    progress = Progress("A1")
    progress.take({"kind": "step ended", "outcome": "ERROR", "reason": "meter is overloaded"})
    assert "not the board" in ending_of(progress, 1, "").meaning
    progress.take({"kind": "step ended", "outcome": "FAIL", "reason": "no output"})
    ending = ending_of(progress, 1, "")
    assert [each["text"] for each in ending.reasons] == ["meter is overloaded", "no output"]
    assert "either may be the cause" in ending.meaning


def test_a_full_disk_is_told_before_anything_starts(monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=4096))
    with pytest.raises(InputError, match="The disk is full"):
        Setup("lamp", [], "sim", None, Path("runs")).check_disk()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["nowhere"], "there is no nowhere"),
        (["--serial-pattern", "SN["], "write a regular expression"),
        (["--after", "no-such-printer -x"], "there is no program 'no-such-printer'"),
    ],
)
def test_a_wrong_option_is_named(run_rig, options, cause):
    done = run_rig("station", "--port=0", *options)
    assert done.returncode == 2
    assert cause in done.stderr
