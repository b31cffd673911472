"""A port through pyserial: a device such as /dev/ttyUSB0 or COM3, or a socket:// URL."""

import serial

from drivers.links.port import keep_from_children, send_at_once


class SerialPort:
    def __init__(self, address: str, baud: int, timeout: float) -> None:
        try:
            # Without `exclusive`, two programs can open one port and steal each other's bytes.
            self._serial = serial.serial_for_url(
                address, baudrate=baud, write_timeout=timeout, exclusive=True
            )
        except ValueError as error:
            raise OSError(str(error)) from error
        self._socket = getattr(self._serial, "_socket", None)
        keep_from_children(self._socket or self._serial)
        if self._socket:
            send_at_once(self._socket)

    def write(self, data: bytes) -> None:
        self._serial.write(data)

    def read(self, timeout: float) -> bytes:
        self._serial.timeout = timeout
        first = self._serial.read(1)
        self._serial.timeout = 0
        return first + self._serial.read(4096) if first else b""

    def close(self) -> None:
        if self._socket:  # pyserial's own close() of a socket sleeps for 0.3 s
            self._socket.close()
            self._serial.is_open = False
        self._serial.close()
