"""A Numato relay module. It echoes everything, and to a bad command gives only its prompt."""

import re
from collections.abc import Sequence

from rig.bench.tables import Table
from rig.sim.instruments.coils import Coils
from rig.sim.wire import Hear, Send
from rig.sim.world import World


class Numato:
    def __init__(self, world: World, tables: Sequence[Table]) -> None:
        self._coils = Coils(world, tables)
        self._unfinished = b"AT"  # a modem manager has had a look at the port

    def connect(self, send: Send) -> Hear:
        def hear(data: bytes) -> None:
            *lines, self._unfinished = (self._unfinished + data)[-256:].split(b"\r")
            for line in lines:
                send(line + b"\n\r" + self._obey(line) + b">", 0.005)

        return hear

    def _obey(self, line: bytes) -> bytes:
        if not (match := re.fullmatch(rb"relay (on|off|read) ([0-9A-V])", line)):
            return b""
        number = int(match[2], 32) + 1
        if match[1] != b"read":
            self._coils.switch(number, match[1] == b"on")
        elif number in self._coils.states:
            return b"on\n\r" if self._coils.states[number] else b"off\n\r"
        return b""
