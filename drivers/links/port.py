"""The least that a transport has to do."""

import socket
from typing import Protocol


class Port(Protocol):
    """An open connection. Whatever goes wrong with it is raised as `OSError`."""

    def write(self, data: bytes) -> None: ...

    def read(self, timeout: float) -> bytes:
        """The next bytes to arrive, or none if the time runs out."""

    def close(self) -> None: ...


def send_at_once(connection: socket.socket) -> None:
    """Switch Nagle's algorithm off. It stalls a write that follows a write for 40 ms."""
    connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
