"""The conveyor with its lights and camera: buckets go in, and rolls come out."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from itertools import islice

from drivers.cameras.role import Camera, Frame, Image
from drivers.reading import Reading
from rig.bench.bench import Bench
from rig.devices.dice_o_matic import LIGHTS, TRIGGER
from rig.devices.dice_o_matic.controller import Controller
from rig.devices.dice_o_matic.drive import Drive
from rig.devices.dice_o_matic.pairing import Pairing
from rig.devices.dice_o_matic.vision.frame_result import FrameResult, Reader
from rig.devices.dice_o_matic.vision.tally import Tally
from rig.signals import mean_of

MAX_FRAMES = 10  # at one turn, or a camera that ignores its trigger could hold up the watch


@dataclass
class Figures:
    """What a stretch of rolling gave."""

    seconds: float = 0.0
    dropped: int = 0
    tally: Tally = field(default_factory=Tally)
    yields: Counter[int] = field(default_factory=Counter)
    """Buckets, by how many rolls each gave."""

    def add(self, frame_result: FrameResult | None) -> None:
        self.yields[len(frame_result.faces) if frame_result else 0] += 1
        if frame_result:
            self.tally.add(frame_result)
        else:
            self.dropped += 1

    @property
    def buckets(self) -> int:
        return self.yields.total()

    @property
    def rate(self) -> Reading:
        """Rolls a second. The ends of the stretch may cut off a bucket."""
        each = mean_of(list(self.yields.elements()), "")
        spread = each.uncertainty * self.buckets + each.value
        return Reading(self.tally.rolls / self.seconds, spread / self.seconds, "Hz", each.advice)


class Roller:
    def __init__(self, bench: Bench, controller: Controller, camera: Camera, read: Reader) -> None:
        self._bench, self._controller = bench, controller
        self._camera, self._read = camera, read
        self._drive = Drive(bench, controller)
        self._pairing = Pairing(controller.specification.period)
        self.figures = Figures()
        self.on_picture: Callable[[Image, FrameResult], None] = lambda *_: None
        """It is called with every picture that is read, and must be quick."""

    @contextmanager
    def rolling(self) -> Iterator[None]:
        """Runs the machine for the block. The motor is the last thing on and the first off."""
        self._pairing = Pairing(self._controller.specification.period)
        try:
            self._bench.relays.on(LIGHTS)
            self._bench.relays.on(TRIGGER)
            self._frames()  # any that are left from the last time take up the camera's buffers
            with self._drive.running(keep=False):
                yield
        except BaseException:
            self._bench.make_safe()
            raise
        self._bench.relays.off(TRIGGER)
        self._bench.relays.off(LIGHTS)

    def turn(self) -> list[int]:
        """The rolls of the next quarter of a second, in order."""
        before = self._drive.now
        pulses = self._drive.look()
        self.figures.seconds += (self._drive.now - before) / 1e9
        if self._controller.trouble:
            return []  # the motor must not wait for the reader
        self._pairing.add(pulses, self._frames())
        return [roll for each in self._pairing.settle(self._drive.now) for roll in self._see(each)]

    def _frames(self) -> list[Frame]:
        return list(islice(iter(partial(self._camera.read, 0), None), MAX_FRAMES))

    def _see(self, frame: Frame | None) -> list[int]:
        frame_result = self._read(frame.image) if frame else None
        self._controller.see_bucket(frame_result)
        self.figures.add(frame_result)
        if not (frame and frame_result):
            return []
        self.on_picture(frame.image, frame_result)
        return frame_result.faces
