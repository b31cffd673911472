"""A PyMeasure class as a table's driver, against the simulated E36312A and a user's own device."""

import subprocess
import sys
from itertools import count
from pathlib import Path
from subprocess import PIPE

import pytest
import tomli_w

import rig
from rig import BenchError, InputError
from rig.bench.file import BenchFile

PSU = {
    "driver": "pymeasure.instruments.keysight:KeysightE36312A",
    "safe": {"ch_1": {"output_enabled": False}},
}
OVEN = """
from pymeasure.instruments import Instrument


class Oven(Instrument):
    celsius = Instrument.control("T?", "T%d", "Control it.", cast=int)
    fan = Instrument.setting("F%d", "Set it.")

    def __init__(self, adapter, zone=1, **keywords):
        line = {"baud_rate": 2400, "parity": 2, "stop_bits": 20}
        ends = {"read_termination": "\\r", "write_termination": "\\r"}
        super().__init__(adapter, "oven", includeSCPI=False, asrl=line, **ends, **keywords)
        self.zone = zone

    def vent(self):
        self.write("V")

    def status_byte(self):
        return self.adapter.connection.read_stb()


class Loner(Instrument):
    def __init__(self, adapter):
        super().__init__("somewhere else", "loner")


class Model:
    celsius, heard = b"0", []

    def hear(self, data):
        self.heard.append(data)
        if data == b"T?\\r":
            return self.celsius + b"\\r"
        if data.startswith(b"T"):
            self.celsius = data[1:-1]
"""


def bench_file(model="E36312A", **keys):
    document = {"version": 1, "simulated": True, "simulator": {"models": {"psu": model}}}
    keys = {key: value for key, value in (PSU | keys).items() if value is not None}
    Path("bench.toml").write_text(tomli_w.dumps(document | {"psu": keys}))
    return Path("bench.toml")


@pytest.fixture
def bench():
    with rig.sim.bench(bench_file()) as opened:
        yield opened


@pytest.fixture
def oven(monkeypatch):
    """Writes the bench file of an instrument that knows no SCPI, and ends its lines with CR."""
    Path("my_oven.py").write_text(OVEN)
    monkeypatch.syspath_prepend(Path.cwd())
    yield lambda **keys: bench_file("my_oven:Model", **{"driver": "my_oven:Oven"} | keys)
    sys.modules.pop("my_oven", None)


def world_of(bench):
    return bench._host.simulation.world


def is_live(bench):
    bench.clock.sleep(0.5)
    world_of(bench).catch_up()
    return world_of(bench).outputs["psu"].on


def test_it_is_used_as_pymeasure_says_and_is_confirmed_off_afterwards(bench):
    channel = bench["psu"].channels[1]
    channel.voltage_setpoint = 3.3
    channel.output_enabled = True
    assert is_live(bench)
    assert bench["psu"].ch_1.voltage == pytest.approx(3.3, abs=0.01)
    bench.close()
    assert not is_live(bench)
    assert bench.describe()["safe_state"] == {"psu.ch_1.output_enabled": "confirmed off"}


def test_a_misspelt_property_is_an_error_on_the_instrument_and_on_its_channels(bench):
    psu = bench["psu"]
    for owner in (psu.ch_1, psu.channels[2]):
        with pytest.raises(InputError, match="has no output_enable; did you mean 'output_enabled'"):
            owner.output_enable = True
    with pytest.raises(InputError, match="psu has no voltage_setpoint"):
        psu.voltage_setpoint = 1
    with pytest.raises(InputError, match="reset is a method"):
        psu.reset = True
    assert not hasattr(psu, "nonsense")


def test_a_setting_that_the_instrument_refuses_is_an_error_and_not_held_against_the_next(bench):
    world_of(bench).chances = {"setpoint_refused": 1}
    with pytest.raises(BenchError, match=r"psu refused voltage_setpoint = 2: -221"):
        bench["psu"].ch_1.voltage_setpoint = 2
    world_of(bench).chances = {}
    assert bench["psu"].ch_1.voltage_setpoint == 0


def test_a_query_may_be_written_and_read_in_two_steps(bench):
    bench["psu"].write("*IDN?")
    assert "E36312A" in bench["psu"].read()


@pytest.mark.parametrize("kind", ["late", "partial", "garbled", "doubled", "missing"])
def test_after_a_mishap_a_value_is_its_own_querys_or_an_error(bench, kind):
    psu, errors = bench["psu"], 0
    psu.ch_1.voltage_setpoint, psu.ch_2.voltage_setpoint = 1, 2
    for moment in range(4):
        chances = count()
        world_of(bench).strikes = lambda name: name == f"reply_{kind}" and next(chances) == moment  # noqa: B023
        for n in (1, 2, 1, 2):
            try:
                assert psu.channels[n].voltage_setpoint == n
            except BenchError:
                errors += 1
    assert 0 < errors <= 4


def test_nothing_is_sent_after_a_stop_even_through_a_channel_that_was_kept(bench):
    channel = bench["psu"].ch_1
    channel.output_enabled = True
    bench._instruments.latch.set("stopped")
    bench.make_safe()
    with pytest.raises(BenchError, match="stays off"):
        channel.output_enabled = True
    assert not is_live(bench)


def test_a_safe_setting_that_does_not_read_back_is_not_called_safe(bench):
    bench["psu"].ch_1.output_enabled = True
    channel = bench._host.simulation.rear_ports["psu"].instrument.channels["1"]
    channel.switch = lambda on: None
    (outcome,) = bench.make_safe()
    assert "MAY STILL BE ON: psu says that its ch_1.output_enabled is True" in str(outcome)
    del channel.switch


def test_the_guardian_applies_the_safe_settings_and_reads_them_back(serve, wait_until):
    served = serve("--bench", bench_file())
    script = (
        "import rig, sys; bench = rig.Bench.open(sys.argv[1]); "
        "channel = bench['psu'].ch_1; channel.voltage_setpoint = 2; "
        "channel.output_enabled = True; print(flush=True); input()"
    )
    command = [sys.executable, "-c", script, served.file]
    with subprocess.Popen(command, stdin=PIPE, stdout=PIPE, stderr=PIPE) as run:
        run.stdout.readline()
        wait_until(lambda: served.header.truth()["psu"])
        run.kill()
        assert "psu.ch_1.output_enabled confirmed off" in run.stderr.read().decode()
    wait_until(lambda: not served.header.truth()["psu"])


def test_a_plan_that_uses_it_replays(warm_python):
    bench_file()
    Path("conftest.py").write_text('pytest_plugins = ["fixtures.plugin"]')
    Path("limits.toml").write_text('version = 1\nrail.volts = { low = "2.9 V", high = "3.1 V" }')
    Path("test_rail.py").write_text(
        "def test_it(psu, bench, record):\n"
        "    psu.ch_1.voltage_setpoint = 3\n"
        "    psu.ch_1.output_enabled = True\n"
        "    bench.clock.sleep(1)\n"
        "    record('volts', psu.ch_1.voltage)\n"
    )
    for options in (["--bench=bench.toml"], None):
        options = options or ["--replay", *Path("reports/runs").glob("2*")]
        command = [sys.executable, "-m", "pytest", "--no-html", *options]
        done = subprocess.run(command, capture_output=True, encoding="utf-8")
        assert (done.returncode, "Verdict: PASS" in done.stdout) == (0, True), done.stdout


def test_a_users_class_gets_its_terminations_its_framing_and_its_options(oven):
    safe = {"celsius": 20, "fan": 0, "vent": []}
    file = oven(safe=safe, options={"zone": 2}, address="ASRL9::INSTR", baud=4800)
    with rig.sim.bench(file) as bench:
        bench["psu"].celsius = 85
        assert (bench["psu"].celsius, bench["psu"].zone) == (85, 2)
        used = bench._instruments._drivers["psu"]._adapter.settings
        assert (used.baud, used.parity, used.stop_bits) == (4800, "even", 2)
        with pytest.raises(InputError, match="needs pyvisa's read_stb"):
            bench["psu"].status_byte()
    assert sys.modules["my_oven"].Model.heard[-4:] == [b"T20\r", b"F0\r", b"V\r", b"T?\r"]
    assert list(bench.describe()["safe_state"].values()) == [
        "confirmed off",
        "off as commanded",
        "off as commanded",
    ]


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"driver": "my_oven:Loner"}, "Loner cannot be opened .* a connection of its own"),
        ({"driver": "pymeasure.instruments.fakes:FakeInstrument"}, "a connection of its own"),
        ({"driver": "pymeasure.instruments.attocube:ANC300Controller"}, "psu: "),
    ],
)
def test_a_class_that_cannot_use_the_link_is_refused(oven, keys, words):
    with rig.sim.bench(oven(safe={}, **keys)) as bench, pytest.raises(rig.RigError, match=words):
        bench["psu"]


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"safe": None}, r"psu.safe: missing; write safe = \{ output = false \}"),
        ({"safe": {"rest": []}}, "has no rest; did you mean 'reset'"),
        ({"safe": {"reset": True}}, r"write reset = \[\]"),
        ({"driver": "pymeasure.adapters:SerialAdapter"}, "no class derived from PyMeasure's"),
        ({"driver": "pymeasure.instruments.keysight:E36312"}, "cannot load"),
    ],
)
def test_a_mistake_in_its_table_is_named(keys, words):
    with pytest.raises(InputError, match=words):
        BenchFile.read(bench_file(**keys))


def test_without_pymeasure_the_extra_is_named(monkeypatch):
    monkeypatch.setattr("rig.bench.own_driver.find_spec", lambda name: None)
    with pytest.raises(InputError, match=r"pip install '\.\[pymeasure\]'"):
        BenchFile.read(bench_file())
