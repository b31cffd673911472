"""The real pyserial and pyvisa, against a pty and a loopback socket."""

import os
import socket
from unittest.mock import MagicMock

import pytest

from drivers.links.serial_port import SerialPort
from drivers.links.visa_port import VisaPort
from drivers.settings import VisaSettings


@pytest.fixture
def pty():
    ours, theirs = os.openpty()
    yield ours, os.ttyname(theirs)
    os.close(theirs)


@pytest.fixture
def visa():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = VisaPort(f"TCPIP::127.0.0.1::{listener.getsockname()[1]}::SOCKET", "@py", 5)
        with listener.accept()[0] as far:
            yield port, far
        port.close()


def test_a_serial_port_has_one_user(pty):
    first = SerialPort(pty[1], 9600, 1)
    with pytest.raises(OSError, match="exclusively lock"):
        SerialPort(pty[1], 9600, 1)
    first.close()
    os.close(pty[0])


def test_a_serial_read_times_out_and_an_unplugged_port_raises(pty):
    port = SerialPort(pty[1], 9600, 1)
    assert port.read(0.01) == b""
    os.close(pty[0])
    with pytest.raises(OSError):  # noqa: PT011
        port.read(1)
    port.close()


def test_visa_adds_no_cr_and_needs_no_end_marker_and_takes_any_byte(visa):
    port, far = visa
    port.write(b"*IDN?\n")
    assert far.recv(100) == b"*IDN?\n"
    assert port.read(0.01) == b""
    far.sendall(b"\xfe1\n")
    assert port.read(5) == b"\xfe1\n"


def test_visa_keeps_the_first_part_of_a_long_reply(visa):
    port, far = visa
    far.sendall(b"x" * 20_000)
    assert port.read(2).startswith(b"x" * 16_000)


def test_visa_has_nagle_off(visa):
    resource = visa[0]._resource
    connection = resource.visalib.sessions[resource.session].interface
    assert connection.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)


def test_the_bench_files_back_end_and_timeout_reach_pyvisa(monkeypatch):
    monkeypatch.setattr("pyvisa.ResourceManager", manager := MagicMock())
    VisaSettings(address="TCPIP::192.0.2.10::INSTR", backend="@ivi", timeout=7).open_port()
    manager.assert_called_once_with("@ivi")
    # By default, pyvisa-py gives a VXI-11 handshake only 100 ms.
    assert manager.return_value.open_resource.call_args.kwargs["open_timeout"] == 7000
