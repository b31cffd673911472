"""The files in v1/ are as version 1 wrote or took them. Never change one: change the code.

The run is a simulated one, of a small plan of its own, on that bench file with those limits and
answers.
"""

import json
import math
import shutil
from contextlib import closing
from datetime import date
from pathlib import Path

import pytest

import rig
from drivers.links.wire_log import read_wire_log
from drivers.recordings import read_recording
from reports.limits import Limits
from reports.rebuilding import rebuild
from reports.stored_run import StoredRun
from rig.bench.answers import Answers
from rig.bench.file import BenchFile
from rig.devices.dice_o_matic.bank.file import BankFile
from rig.devices.dice_o_matic.bank.spool import Spool
from rig.devices.dice_o_matic.bank.terms import Block, Take
from rig.devices.dice_o_matic.vision.palette import Palette
from rig.station.after import PendingFile

INF = math.inf
ROWS = [
    ("current", "vcc=2", 0, 3.586814886601911e-8, "A", -INF, 1e-6, "PASS"),
    ("current", "vcc=3.3", 5.46219154e-5, 6.040349101932426e-8, "A", 5e-6, 5e-3, "PASS"),
    ("pulses", "", 6, 0, "", 1, INF, "PASS"),
    ("width", "turn=1", 0.0159, 3e-5, "m", 0.0158, 0.016, "PASS"),
    ("width", "turn=2", 0.0157, 3e-5, "m", 0.0158, 0.016, "FAIL"),
    ("smooth", "label=a%3Db%3Bc", 1, 0, "", -INF, INF, "INFO"),
    ("face_shown", "face=5", 5, 0, "", 5, 5, "PASS"),
    ("duty", "", 0.199, 0.002, "", -INF, 0.2, "INCONCLUSIVE"),
    ("bare", "", 1.5, -1, "", -INF, INF, "INFO"),
]


@pytest.fixture
def v1(tmp_path):
    """A copy, since opening a file may write to it."""
    return shutil.copytree(Path(__file__).with_name("v1"), tmp_path / "v1")


def test_the_values_of_a_run(v1):
    frame = rig.load_runs(v1 / "run").fillna({"low": -INF, "high": INF, "uncertainty": -1})
    columns = ["name", "conditions", "value", "uncertainty", "unit", "low", "high", "verdict"]
    for found, row in zip(frame[columns].itertuples(index=False), ROWS, strict=True):
        assert list(found) == [
            cell if isinstance(cell, str) else pytest.approx(cell, rel=1e-7, abs=0) for cell in row
        ]
    assert frame["label"].dropna().tolist() == ["a=b;c"]
    assert frame["time"].min().isoformat() == "2026-12-25T18:18:42.557000+00:00"
    of_the_run = frame[["run_id", "serial", "operator", "plan", "source", "run_verdict"]]
    assert set(of_the_run.itertuples(index=False)) == {
        ("20261225T181842Z", "007", "Bench 1", "sample", "simulated", "FAIL")
    }


def test_the_record_and_the_tests_of_a_run(v1):
    run = StoredRun(v1 / "run")
    stored = json.loads((v1 / "run/run.json").read_text(encoding="utf-8"))
    assert stored.items() <= run.record.model_dump(mode="json").items()
    assert [(test.test, test.conditions, test.outcome) for test in run.tests()] == [
        ("test_current", "vcc=2", "PASS"),
        ("test_current", "vcc=3.3", "PASS"),
        ("test_pulses", "", "PASS"),
        ("test_by_hand", "", "FAIL"),
        ("test_doubtful", "", "INCONCLUSIVE"),
        ("test_absent", "", "SKIPPED"),
    ]


def test_a_runs_tables_and_page_can_be_rebuilt(v1):
    shutil.rmtree(v1 / "run/tables")
    rebuild(v1 / "run")
    assert "0.0157" in (v1 / "run/tables/sample.csv").read_text(encoding="utf-8-sig")
    page = (v1 / "run/report.html").read_text(encoding="utf-8")
    for text in ("007", "DP832", "A finding in words.", "periods"):
        assert text in page


def test_the_wire_log_and_its_captures(v1):
    entries = [entry[1:] for entry in read_wire_log(v1 / "run/wire.log")]
    assert len(entries) == 270
    assert entries[1] == ("relays", ">", b"\xa0\x01\x00\xa1")
    assert entries[-1] == ("supply", "<", b'0,"No error"\n')
    files = [v1 / "run" / data.decode() for _, event, data in entries if event == "@"]
    captures = [read_recording(file)["sync"] for file in files]
    assert [len(edges.rising) for edges in captures] == [0, 1, 6, 1, 0]
    edges = captures[2]
    assert (edges.seconds, edges.stamp_error, edges.timebase_error) == (2, 2e-5, 1e-4)
    assert (edges.start, edges.rising[0] - edges.start) == (3_808_000_000, 165_557_950)


@pytest.mark.parametrize("origin", ["bench.toml", "run"])
def test_the_bench_file(v1, origin):
    if origin == "run":
        file = BenchFile.of(StoredRun(v1 / "run").record.model_dump()["bench"], "run.json")
    else:
        file = BenchFile.read(v1 / origin)
    assert {name: table.role for name, table in file.tables.items()} == {
        **{"supply": "supply", "second_supply": "supply", "meter": "meter"},
        **{"relays": "relays", "ir_sync": "capture"},
    }
    supply = file.tables["supply"]
    assert (supply.role_settings.envelope.volts, supply.role_settings.envelope.amps) == (3.6, 0.1)
    assert supply.role_settings.calibration_due == date(2027, 3, 1)
    assert (supply.settings.channel, supply.settings.timeout) == (1, 2.5)
    assert supply.settings.address == "TCPIP::192.0.2.10::5555::SOCKET"
    assert file.tables["relays"].settings.channels == {"motor": 1, "lights": 2, "camera_trigger": 3}
    assert file.tables["ir_sync"].settings.channels == {"sync": 17}
    assert (file.options.simulated, file.options.simulator.models) == (True, {"supply": "DP832"})


def test_the_bench_file_gives_a_bench(v1):
    with rig.sim.bench(v1 / "bench.toml") as bench:
        assert bench.supply.apply(3.3).value == pytest.approx(3.3, abs=0.05)
        with pytest.raises(rig.RigError, match=r"3\.3 V"):
            bench.second_supply.apply(3.4)


def test_the_limits_file_judges_as_it_did(v1):
    limits = {"limits": v1 / "limits.toml", "plan": "sample"}
    with rig.Run(None, **limits, report_dir="again", html=False) as run:
        for old in StoredRun(v1 / "run").rows():
            reading = rig.Reading(old.value, old.uncertainty or 0, old.unit)
            new = run.record(old.name, reading, **dict(old.conditions))
            scale = 100 if new.unit == "%" else 1
            ends = (new.low / scale, new.high / scale)
            assert (*ends, new.verdict) == (old.low, old.high, old.verdict)
        assert run.record("width", rig.Reading(0.016, 0.001, "m")).verdict == "PASS"


def test_sweeps_and_settings_in_the_limits_file_and_in_a_run(v1):
    stored = Limits.restore(StoredRun(v1 / "run").record.limits, "run.json")
    for limits in (Limits.load(v1 / "limits.toml"), stored):
        assert limits.sweep("sample", "vcc") == [2, 3.3]
        assert limits.setting("sample", "watch_time") == 2
    assert stored.describe() == Limits.load(v1 / "limits.toml").describe()


@pytest.mark.parametrize("file", ["answers.toml", "run/answers.toml"])
def test_the_answers(v1, file):
    answers = Answers.load(v1 / file)
    assert [answers.take("width", {"bar": 2}) for _ in range(3)] == ["15.9", "15.7 mm", None]
    assert answers.take("smooth", {}) == "yes"


def test_the_palette(v1):
    palette = Palette.load(v1 / "palette.toml")
    assert (palette.white, palette.face_width, palette.pip_area) == (215, 0.14, 0.03)
    assert palette.colours == {
        **{1: (0.8, 0.15, 0.15), 2: (0.95, 0.85, 0.2), 3: (0.15, 0.6, 0.3)},
        **{4: (0.15, 0.3, 0.75), 5: (0.5, 0.2, 0.6), 6: (0.15, 0.15, 0.15)},
    }


def test_the_bank_remembers_its_blocks_and_takes(v1):
    with closing(BankFile(v1 / "bank.sqlite")) as bank:
        level = bank.add(Block(id="first", simulated=True, rolls="12345" * 200))
        assert (level.simulated, level.level, level.dealt) == (True, 1997, 3)
        assert bank.take(Take(id="game-1", count=3)).rolls == [1, 2, 3]
        rest = bank.take(Take(id="game-2", count=1997)).rolls
    assert rest == [4, 5] + [1, 2, 3, 4, 5] * 199 + [6, 5, 4, 3] * 250


def test_the_spool_remembers_its_rolls_and_its_halt(v1):
    with closing(Spool(v1 / "spool.sqlite", simulated=True)) as spool:
        assert (spool.halt, spool.count(), spool.count(held=True)) == ("a jam", 1, 1)
        assert spool.oldest().rolls == "24" * 500
        spool.add([5] * 997)
        assert spool.unsealed() == [1, 2, 3] + [5] * 997


def test_the_runs_that_after_has_yet_to_get():
    stored = PendingFile.model_validate_json((Path(__file__).parent / "v1/after.json").read_bytes())
    assert [(run.serial, run.cause) for run in stored.runs.values()] == [
        ("SN000001", "exit status 1")
    ]
