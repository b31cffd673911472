"""What each relay really switches. No board senses its contacts, so the loads are the witnesses."""

from collections.abc import Iterator
from contextlib import contextmanager

from rig.bench.bench import Bench
from rig.devices.dice_o_matic.specification import specification_of
from rig.devices.dice_o_matic.vision.frame_result import Doubt, Reader

LOOK_PERIODS = 4.8
MAX_FRAMES = 50


class Switching:
    def __init__(self, bench: Bench) -> None:
        self._bench = bench
        self._look = LOOK_PERIODS * specification_of(bench).period

    @contextmanager
    def on(self, *relays: str) -> Iterator[None]:
        """Closes these relays for the block. After an exception, the safe state opens them."""
        for relay in relays:
            self._bench.relays.on(relay)
        yield
        for relay in reversed(relays):
            self._bench.relays.off(relay)

    def pulses(self) -> int:
        """How many sync pulses come during one look."""
        return len(self._bench.ir_sync.capture(self._look)["sync"].rising)

    def pictures(self, read: Reader) -> tuple[int, int]:
        """How many pictures come during one look, and how many of those are lit."""
        camera, since = self._bench.camera, self._bench.clock.now_ns()
        self.pulses()
        frames = [camera.read(0) for _ in range(MAX_FRAMES)]
        fresh = [frame for frame in frames if frame and frame.arrived_ns > since]
        return len(fresh), sum(read(frame.image).refusal is not Doubt.DARK for frame in fresh)
