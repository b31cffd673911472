"""One write and one query over loopback, through our transport and through PyMeasure's.

The far end answers at once, so only the host's share is timed. Ours asks the error queue after
both, and so makes three round trips to PyMeasure's one.
"""

import subprocess
import sys

import pytest

from drivers.clock import SystemClock
from drivers.links.link import Link
from drivers.links.scpi import Scpi
from drivers.links.wire_log import WireLog
from drivers.settings import VisaSettings

INSTRUMENT = r"""
import socket
replies = {b"*IDN?": b"ECHO\n", b"VOLT?": b"3.300\n", b"SYST:ERR?": b'0,"No error"\n'}
with socket.create_server(("127.0.0.1", 0)) as listener:
    print(listener.getsockname()[1], flush=True)
    while True:
        with listener.accept()[0] as connection:
            for line in connection.makefile("rb"):
                connection.sendall(replies.get(line.strip(), b""))
"""
PYMEASURE = r"""
import statistics, sys, time
from pymeasure.adapters import VISAAdapter
from pymeasure.instruments import Instrument

class Supply(Instrument):
    volts = Instrument.control("VOLT?", "VOLT %g", "Control the voltage.")

ends = {"read_termination": "\n", "write_termination": "\n"}
supply = Supply(VISAAdapter(sys.argv[1], visa_library="@py", **ends), "psu", includeSCPI=False)
times = []
for _ in range(40):
    began = time.perf_counter()
    supply.volts = 3.3
    assert supply.volts == 3.3
    times.append(time.perf_counter() - began)
print(statistics.median(times))
"""


@pytest.fixture
def address():
    with subprocess.Popen([sys.executable, "-c", INSTRUMENT], stdout=subprocess.PIPE) as far_end:
        yield f"TCPIP::127.0.0.1::{int(far_end.stdout.readline())}::SOCKET"
        far_end.terminate()


def test_a_write_and_a_query(address, benchmark, peer_python, process, target, tmp_path):
    theirs = float(process([peer_python, "-c", PYMEASURE, address], repeat=1).stdout)
    clock = SystemClock()
    log = WireLog(clock)
    log.write_to(tmp_path / "wire.log")
    link = Link("psu", VisaSettings(address=address).open_port, 2.0, clock, log)
    scpi = Scpi(link, identity="ECHO", kind="the echo")

    def write_and_query():
        scpi.write("VOLT 3.3")
        return scpi.number("VOLT?")

    assert benchmark(write_and_query) == 3.3
    link.close()
    log.close()
    ours = benchmark.stats["median"]
    peer = f"{ours * 1e3:.2f} ms; PyMeasure, {theirs * 1e3:.1f} ms"
    target("write and query, times faster", theirs / ours, at_least=20, peer=peer)
