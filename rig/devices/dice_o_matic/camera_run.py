"""Runs the conveyor past the camera for a plan, and reads each picture as it comes."""

import math
import statistics
from collections.abc import Callable, Iterator

from drivers.cameras.role import Frame, Image
from drivers.edges import NANOSECOND
from drivers.errors import BenchError, BoardFault
from rig.bench.bench import Bench
from rig.devices.dice_o_matic import LIGHTS, MOTOR, TRIGGER
from rig.devices.dice_o_matic.conveyor import Conveyor
from rig.devices.dice_o_matic.pairing import FrameSync
from rig.devices.dice_o_matic.readers import brightness
from rig.devices.dice_o_matic.vision.agreement import Agreement
from rig.devices.dice_o_matic.vision.frame_result import Doubt, FrameResult, Reader
from rig.devices.dice_o_matic.vision.framing import Framing
from rig.devices.dice_o_matic.vision.tally import Tally

LOOK_PERIODS = 6.4  # the camera queues ten frames, and at most that many come in this time
SECOND_READINGS = 6


class CameraRun:
    def __init__(self, bench: Bench, reader: Reader) -> None:
        self._bench, self._reader = bench, reader
        self._camera, self._conveyor = bench.camera, Conveyor(bench)
        self._look = LOOK_PERIODS * self._conveyor.specification.period
        self._levels: list[float] = []

    @property
    def brightness(self) -> float:
        """How bright the dice are in the median picture, as a share of full scale."""
        return statistics.median(self._levels)

    def check_framing(self, seconds: float, die_width: float) -> tuple[FrameSync, Framing]:
        """Watches how the pictures follow the pulses, and where they show the row. In metres."""
        framing = Framing(die_width)
        return self._survey(seconds, framing.add)[0], framing

    def check_reading(self, seconds: float) -> tuple[Tally, Agreement]:
        """Counts what the reader makes of the pictures, and reads a few again by pips."""
        kept: list[tuple[Image, FrameResult]] = []

        def keep(image: Image, frame_result: FrameResult) -> None:
            if frame_result.faces and len(kept) < SECOND_READINGS:
                kept.append((image, frame_result))

        (_, tally), agreement = self._survey(seconds, keep), Agreement()
        for image, frame_result in kept:  # too slow to be done while the motor needs watching
            agreement.add(image, frame_result)
        return tally, agreement

    def _survey(
        self, seconds: float, look_at: Callable[[Image, FrameResult], None]
    ) -> tuple[FrameSync, Tally]:
        sync, tally = FrameSync(), Tally(places=self._conveyor.specification.dice_per_bucket)
        for pulses, frames in self._run(seconds):
            sync.add(pulses, [frame.arrived_ns for frame in frames])
            for frame in frames:
                tally.add(frame_result := self._reader(frame.image))
                self._levels.append(brightness(frame.image))
                look_at(frame.image, frame_result)
        if not tally.rolls:
            raise _why_no_rolls(tally)
        return sync, tally

    def _run(self, seconds: float) -> Iterator[tuple[list[int], list[Frame]]]:
        relays = self._bench.relays
        relays.on(LIGHTS)
        self._conveyor.run_up()
        self._frames()  # those of an earlier plan
        relays.on(TRIGGER)
        self._bench.clock.sleep(0.05)  # for the contact to close
        for _ in range(math.ceil(seconds / self._look)):
            yield self._pulses(), self._frames()
        relays.off(MOTOR)

    def _pulses(self) -> list[int]:
        began_ns = self._bench.clock.now_ns()
        edges = self._conveyor.watch(self._look)
        if edges.tick != NANOSECOND or edges.start < began_ns:
            raise BenchError('ir_sync keeps a time of its own; to pair pictures, use "gpiod"')
        return list(edges.rising.tolist())

    def _frames(self) -> list[Frame]:
        """The frames that had arrived by now: a camera that runs free would never stop."""
        frames, now_ns = [], self._bench.clock.now_ns()
        while frame := self._camera.read(0):
            frames.append(frame)
            if frame.arrived_ns > now_ns:
                break
        return frames


def _why_no_rolls(tally: Tally) -> BoardFault:
    if not tally.pictures:
        return BoardFault(
            "the camera took no picture; check its trigger's wire and relay", code="no_pictures"
        )
    if tally.refusals[Doubt.DARK] * 2 > tally.pictures:
        return BoardFault("the pictures are too dark; check the lights", code="dark")
    if tally.empty * 2 > tally.pictures:
        return BoardFault(
            "the buckets are empty; look for dice stalled on the ramp", code="starved"
        )
    ((doubt, _),) = (tally.doubts + tally.refusals).most_common(1)
    return BoardFault(
        f"no die can be read ({doubt}); check the framing, and calibrate a palette",
        code="unreadable",
    )
