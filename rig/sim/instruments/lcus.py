"""An LCUS relay board. It loses a frame that follows another too closely, and never complains."""

from collections.abc import Sequence

from rig.bench.tables import Table
from rig.sim.wire import Hear, Send
from rig.sim.world import World


class Lcus:
    def __init__(self, world: World, tables: Sequence[Table]) -> None:
        self._world, self._variant = world, tables[0].settings.variant
        self._wired = {n: name for table in tables for name, n in table.channels.items()}
        self._coils = dict.fromkeys(range(1, max(4, *self._wired) + 1), False)
        self._busy_until_ns = 0

    def connect(self, send: Send) -> Hear:
        frame = bytearray()

        def hear(data: bytes) -> None:
            for byte in data:
                if frame or byte == 0xA0:
                    frame.append(byte)
                elif byte == 0xFF and self._variant == "text":
                    send(self._states(), 0.01)
                if len(frame) == 4:
                    self._obey(*frame)
                    frame.clear()

        return hear

    def _obey(self, start: int, channel: int, operation: int, checksum: int) -> None:
        sound = (start + channel + operation) % 256 == checksum and operation in (0, 1)
        if sound and channel in self._coils and self._world.now_ns >= self._busy_until_ns:
            self._busy_until_ns = self._world.now_ns + 10_000_000
            self._coils[channel] = bool(operation)
            if channel in self._wired:
                self._world.move_contact(self._wired[channel], bool(operation))

    def _states(self) -> bytes:
        lines = (f"CH{n}:{' ON' if on else 'OFF'} \r\n" for n, on in self._coils.items())
        return "".join(lines).encode()
