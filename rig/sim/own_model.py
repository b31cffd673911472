"""A user's own simulated device, which a bench file names as `models.TABLE = "module:Class"`."""

from pathlib import Path

from drivers.errors import InputError
from rig.bench.own_driver import import_own
from rig.sim.wire import Hear, Send

REPLY_SECONDS = 0.001


class OwnModel:
    """The class takes no arguments. Its `hear(data)` gives the bytes to send back, if any."""

    def __init__(self, name: str, table: str, origin: str) -> None:
        key = f"{origin}: simulator.models.{table}"
        model = import_own(key, name, Path(origin).parent)
        if not hasattr(model, "hear"):
            raise InputError(f"{key}: {name} needs a method hear(data), which gives the reply")
        self._device = model()

    def connect(self, send: Send) -> Hear:
        def hear(data: bytes) -> None:
            if reply := self._device.hear(data):
                send(reply, REPLY_SECONDS)

        return hear
