"""A port through pyvisa: raw TCP, VXI-11, USBTMC, GPIB or RS-232."""

import socket
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import pyvisa
from pyvisa.constants import StatusCode

from drivers.links.port import keep_from_children, send_at_once

CHUNK = 16384  # a long reply comes in parts, for on a timeout pyvisa throws away what it had


class VisaPort:
    def __init__(self, address: str, backend: str, timeout: float) -> None:
        self._write_timeout_ms = round(timeout * 1000)
        with _as_os_error():
            self._resource: Any = pyvisa.ResourceManager(backend).open_resource(
                address, open_timeout=self._write_timeout_ms, read_termination="\n"
            )
            # pyvisa-py refuses VI_ATTR_TCPIP_NODELAY, so reach for its own socket.
            sessions = getattr(self._resource.visalib, "sessions", {})
            connection = getattr(sessions.get(self._resource.session), "interface", None)
            if isinstance(connection, socket.socket):
                send_at_once(connection)
                keep_from_children(connection)

    def write(self, data: bytes) -> None:
        with _as_os_error():
            self._resource.timeout = self._write_timeout_ms
            self._resource.write_raw(data)

    def read(self, timeout: float) -> bytes:
        with _as_os_error():
            self._resource.timeout = timeout * 1000
            try:
                return bytes(self._resource.read_bytes(CHUNK, break_on_termchar=True))
            except pyvisa.VisaIOError as error:
                if error.error_code == StatusCode.error_timeout:
                    return b""
                raise

    def close(self) -> None:
        with _as_os_error():
            self._resource.close()


@contextmanager
def _as_os_error() -> Iterator[None]:
    try:
        yield
    except OSError:
        raise
    except Exception as error:  # pyvisa-py raises a bare Exception when it cannot connect
        raise OSError(str(error)) from error
