"""Programs that we did not write, against our simulator and our Modbus driver."""

import json
import socket
import subprocess
import tomllib
from dataclasses import astuple
from pathlib import Path

import pytest

import rig
from drivers.errors import BenchError
from rig.bench.file import BenchFile
from rig.bench.host import Host
from rig.bench.instruments import Instruments
from rig.sim.elements import Open
from rig.sim.tap import Ripple

PEERS = Path(__file__).parents[4] / ".venv-peers/bin/python"

PYMEASURE = """
import json, sys, time
from pymeasure.instruments.hp import HP34401A
from pymeasure.instruments.keysight import KeysightE36312A
from pymeasure.instruments.rohdeschwarz.hmp import HMP4040

options = dict(visa_library="@py", read_termination="\\n", write_termination="\\n", timeout=30000)
keysight, hmp = KeysightE36312A(sys.argv[1], **options), HMP4040(sys.argv[2], **options)
meter = HP34401A(sys.argv[3], **options)

channel = keysight.ch_2
channel.current_limit, channel.voltage_setpoint, channel.output_enabled = 0.1, 3.3, True
hmp.selected_channel = 3
hmp.voltage, hmp.current, hmp.selected_channel_active = 1.5, 0.02, True
armed_only = hmp.measured_voltage
hmp.output_enabled = True
while channel.voltage < 3.29 or hmp.measured_voltage < 1.49:
    time.sleep(0.1)
time.sleep(0.2)
meter.function_, meter.range_, meter.nplc = "DCI", 0.01, 1
print(json.dumps({
    "keysight": [channel.voltage_setpoint, channel.current_limit, channel.voltage],
    "other_channel_on": keysight.ch_1.output_enabled,
    "hmp": [hmp.voltage, hmp.current, armed_only, hmp.measured_voltage],
    "meter": [meter.range_, meter.nplc, meter.reading],
    "errors": [each.check_errors() for each in (keysight, hmp, meter)],
}))
"""

PYMODBUS = """
import sys
from pymodbus import FramerType
from pymodbus.datastore import ModbusSequentialDataBlock, ModbusServerContext, ModbusSlaveContext
from pymodbus.server import StartTcpServer

class Coils(ModbusSequentialDataBlock):
    def setValues(self, address, values):
        super().setValues(address, values)
        print("".join("01"[bool(each)] for each in self.values), flush=True)

board = ModbusSlaveContext(di=Coils(1, [0]), co=Coils(1, [0, 0, 0, 0, 0, 0, 0, 1]))
StartTcpServer(
    ModbusServerContext({7: board}, single=False),
    address=("127.0.0.1", int(sys.argv[1])),
    framer=FramerType.RTU,
)
"""


@pytest.fixture
def peers(missing):
    return PEERS if PEERS.exists() else missing("needs the peers: make .venv-peers/installed")


def addresses(served):
    tables = tomllib.loads(served.file.read_text()).items()
    return {name: keys["address"] for name, keys in tables if isinstance(keys, dict)}


def test_sigrok_drives_the_dp832(program, serve, bench_of, choices, wait_until):
    served = serve("--bench", bench_of(supply=choices["a_supply"]["DP832"] | {"channel": 2}))
    port = addresses(served)["supply"].split("::")[2]

    def sigrok(*arguments):
        command = [program("sigrok-cli"), "-D", "-d", f"scpi-pps:conn=tcp-raw/127.0.0.1/{port}"]
        return subprocess.run([*command, *arguments], capture_output=True, text=True, timeout=60)

    for setting in ("current_limit=0.05", "voltage_target=3.3", "enabled=on"):
        assert sigrok("-g", "2", "--config", setting, "--set").returncode == 0
    wait_until(lambda: served.switched_on() == {"supply"})
    wait_until(lambda: abs(float(sigrok("-g", "2", "--get", "voltage").stdout) - 3.3) < 0.04)
    keys = ("current_limit", "regulation", "enabled")
    said = [sigrok("-g", "2", "--get", key).stdout.strip("'\n") for key in keys]
    assert [float(said[0]), *said[1:]] == [0.05, "CV", "true"]
    assert sigrok("-g", "1", "--get", "enabled").stdout.strip() == "false"
    with socket.create_connection(("127.0.0.1", port)) as connection:
        connection.sendall(b"SYST:ERR?\n")
        assert connection.makefile().readline() == '0,"No error"\n'


def test_pymeasure_drives_two_supplies_and_a_meter(peers, serve, bench_of, choices):
    supplies = choices["a_supply"]
    file = bench_of(
        supply=supplies["E36312A"] | {"channel": 2},
        spare=supplies["HMP4040"] | {"channel": 3, "role": "supply"},
        meter=choices["a_meter"]["34401A"],
    )
    at = addresses(serve("--bench", file))
    command = [peers, "-c", PYMEASURE, at["supply"], at["spare"], at["meter"]]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert not done.returncode, done.stderr
    assert json.loads(done.stdout) == {
        "keysight": pytest.approx([3.3, 0.1, 3.3], abs=0.015),
        "other_channel_on": False,
        "hmp": pytest.approx([1.5, 0.02, 0, 1.5], abs=0.01),
        "meter": [0.01, 1, pytest.approx(57e-6, rel=0.6)],
        "errors": [[], [], []],
    }


@pytest.mark.parametrize(
    ("model", "name"), [("33220A", "Agilent33220A"), ("33522B", "Agilent33500")]
)
def test_pymeasure_drives_each_generator(bench_of, model, name):
    """Set for 50 Ω, as it starts, it gives an open circuit twice what PyMeasure asks for."""
    keys = {"driver": f"pymeasure.instruments.agilent:{name}", "safe": {"output": False}}
    with rig.sim.bench(bench_of(source=keys | {"model": model})) as bench:
        source, tap = bench["source"], bench._host.simulation.world.taps["source"]
        source.shape, source.frequency, source.amplitude, source.offset = "SQU", 440, 1.5, -0.25
        source.output = True
        said = [source.shape, source.frequency, source.amplitude, source.offset, source.output]
        assert said == ["SQU", 440, 1.5, -0.25, True]
        assert tap.element.shape == "square"
        assert astuple(tap.element)[1:4] == pytest.approx((440, 3, -0.5), rel=0.02)
    assert tap.element == Open()


def test_pymeasure_reads_ohms_ac_volts_and_hertz(bench_of):
    keys = {"driver": "pymeasure.instruments.hp:HP34401A", "safe": {}, "model": "34401A"}
    with rig.sim.bench(bench_of(dmm=keys)) as bench:
        meter, tap = bench["dmm"], bench._host.simulation.world.taps["dmm"]
        tap.resistance, tap.ripple = lambda: 4700, lambda: Ripple(0.7, 120)
        for function, full_scale, truth in [("R2W", 1e4, 4700), ("ACV", 1, 0.7), ("FREQ", 0, 120)]:
            meter.function_ = function
            if full_scale:
                meter.range_ = full_scale
            assert (meter.function_, meter.reading) == (function, pytest.approx(truth, rel=2e-3))


def accepts(port):
    with socket.socket() as connection:
        return not connection.connect_ex(("127.0.0.1", port))


def test_our_modbus_driver_switches_a_pymodbus_server(peers, wait_until):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    table = {"driver": "modbus_rtu", "address": f"socket://127.0.0.1:{port}", "unit": 7}
    table |= {"timeout": 2, "channels": {"lights": 3, "spare": 8, "absent": 20}}
    instruments = Instruments(BenchFile.of({"version": 1, "relays": table}, "test"), Host())
    with subprocess.Popen([peers, "-c", PYMODBUS, str(port)], stdout=subprocess.PIPE) as server:
        try:
            wait_until(lambda: accepts(port))
            relays = instruments.guard("relays")
            assert (relays.is_on("lights"), relays.is_on("spare")) == (False, True)
            relays.on("lights")
            relays.off("spare")
            assert [server.stdout.readline() for _ in "12"] == [b"00100001\n", b"00100000\n"]
            with pytest.raises(BenchError, match="check `unit`, `baud` and `channels`"):
                relays.is_on("absent")
        finally:
            instruments.close()
            server.terminate()
