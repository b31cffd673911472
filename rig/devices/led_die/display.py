"""The die as its probe sees it, while the controller scans."""

import math
from collections.abc import Callable
from dataclasses import replace
from itertools import groupby

import numpy as np

from drivers.edges import Edges, Level, Traces
from drivers.errors import BoardFault
from drivers.reading import Reading
from rig.bench.bench import Bench
from rig.devices.led_die.cycle import dwells, entries_of
from rig.devices.led_die.faces import FACES, face_of, pattern_of
from rig.devices.led_die.frames import Frames, repeating
from rig.devices.led_die.probe import history
from rig.devices.led_die.roller import GLANCE, Roller

FRAME_SECONDS = 0.005
PADDED_FROM = 128
FOUR_FRAMES_AN_ENTRY = 64
CYCLE_SECONDS = (1.7, 8, 48)  # the last holds two cycles of the longest table at speed 112
OVERLAP_FRAMES = 40  # by which a cycle of known length is seen to begin again
SLOW_ENTRIES = (14, 8, 24, 96)  # in each look, until all six faces have been seen whole
MAX_LOOKS = 8
SPEED_DOUBT = 4  # steps, when a supply on pi sets the speed
PARADE_SPEED, PARADE_SECONDS = 8, 6.5  # the usual table once, at 32 frames an entry


class Display(Roller):
    """The die with a test port. `spins` holds the captures by speed, for other tests to share."""

    def __init__(self, bench: Bench, vcc: float, spins: dict[int, Frames]) -> None:
        super().__init__(bench, vcc)
        self._spins = spins

    def watch_face(self, face: int, seconds: float, turned: bool = False) -> Traces:
        """The probe's channels while one face is shown."""
        return self.while_doing(
            lambda: self._bench.die.show(face, turned), lambda: self._capture(seconds)
        )

    def watch_spin(self, speed: int, seconds: float) -> Frames:
        """Watches a spin for at least so many seconds, at exactly this speed."""
        return self.watch_near(speed, seconds)

    def watch_near(self, speed: int, seconds: float) -> Frames:
        """The same, where a speed that is a few steps off will do."""
        seen = self._spins.get(speed)
        if not seen or (len(seen.patterns) + 4) * seen.period < seconds:
            seen = self._spins[speed] = self._spin(speed, seconds)
        return seen

    def watch_stop(self, seconds: float) -> Frames:
        """The die at speed 0, straight after a padded spin."""
        self._spin(255, GLANCE)
        return self._spin(0, seconds)

    def read_table(self) -> list[int]:
        """The faces of the die's table in turn, however long it is."""
        for seconds in CYCLE_SECONDS:
            stays = self.watch_near(FOUR_FRAMES_AN_ENTRY, seconds).stays()
            if not stays:
                raise BoardFault(
                    "the die should spin, but its face does not change", code="no_spin"
                )
            if table := repeating(entries_of(stays)):
                return [face_of(pattern)[0] for pattern in table]
        raise BoardFault(f"the faces do not come round twice in {seconds} s", code="no_cycle")

    def watch_cycle(self, speed: int) -> list[str]:
        """The pattern in each frame of one whole cycle."""
        steps = 256 * len(self.read_table()) * (2 if speed >= PADDED_FROM else 1)
        frames = steps // math.gcd(steps, speed)
        expected = (frames + OVERLAP_FRAMES) * self._spins[FOUR_FRAMES_AN_ENTRY].period
        if cycle := self.watch_spin(speed, expected).cycle(frames):
            return cycle
        for seconds in CYCLE_SECONDS:
            if cycle := self.watch_spin(speed, seconds).cycle():
                return cycle
        raise BoardFault(
            f"at speed {speed} the faces do not come round twice in {seconds} s", code="no_cycle"
        )

    def watch_dwells(self, speed: int) -> dict[int, Reading]:
        """How long each face stays at a low speed, as a share of what is usual. 0 is never."""
        stays: list[tuple[str, int]] = []
        for entries in SLOW_ENTRIES:
            stays += self._spin(speed, entries * FRAME_SECONDS * 256 / speed).stays()
            if len(dwells(stays)) == len(FACES):
                break
        found = dwells(stays)  # a bare number over 10 would be taken for a mistaken per cent
        return {face: Reading(found.get(face, 0.0), 0, "") for face in FACES}

    def _spin(self, speed: int, seconds: float) -> Frames:
        return self.while_doing(lambda: self._bench.die.spin(speed), lambda: self._watch(seconds))


class PortlessDisplay(Display):
    """The die as it was first built, which only pi can move.

    `needs` is given a table without which a test cannot be done, and does not return if it is
    missing. `faces` holds the captures by pattern.
    """

    def __init__(
        self,
        bench: Bench,
        vcc: float,
        spins: dict[int, Frames],
        faces: dict[str, Traces],
        needs: Callable[[str], object],
    ) -> None:
        super().__init__(bench, vcc, spins)
        self._faces, self._needs = faces, needs

    def watch_face(self, face: int, seconds: float, turned: bool = False) -> Traces:
        """The face where the die rests or, with pi, as it passes in a slow spin."""
        pattern = pattern_of(face, turned)
        if "die_input" not in self._bench:
            traces = self._following_pi(lambda: self._capture(seconds))
            if not (frames := Frames.of(traces)).held_face:
                raise BoardFault(
                    "the die does not rest on a face; is pi held at 0 V?", code="restless"
                )
            if frames.patterns[0] != pattern:
                self._needs("die_input")
            return traces
        for _ in range(MAX_LOOKS):
            if pattern in self._faces:
                return self._faces[pattern]
            self._faces.update(_by_pattern(self._capture_at(PARADE_SPEED, PARADE_SECONDS)))
        raise BoardFault(
            f"the spinning die never shows {'a turned' if turned else 'a'} {face}",
            code="face_missing",
        )

    def watch_spin(self, speed: int, seconds: float) -> Frames:
        """Only the port can set an exact speed."""
        self._needs("die")
        return super().watch_spin(speed, seconds)

    def watch_stop(self, seconds: float) -> Frames:
        """The die with nothing on pi, after a padded spin if pi can give one."""
        if "die_input" in self._bench:
            return self.press(GLANCE, seconds)[1]
        return self._following_pi(lambda: self._watch(seconds))

    def _spin(self, speed: int, seconds: float) -> Frames:
        if abs(speed - PADDED_FROM) <= SPEED_DOUBT:  # it might be padded, or might not
            self._needs("die")
        return Frames.of(self._capture_at(speed, seconds))

    def _capture_at(self, speed: int, seconds: float) -> Traces:
        def measure() -> Traces:
            self._set_pi(round(self._vcc * (speed + 0.5) / 256, 2))
            return self._capture(seconds)

        self._needs("die_input")
        return self._following_pi(measure)


class RecordedDisplay:
    """Hands over the recording, whatever face it shows."""

    def __init__(self, bench: Bench) -> None:
        self._bench = bench

    def watch_face(self, face: int, seconds: float, turned: bool = False) -> Traces:
        """The whole recording."""
        traces: Traces = self._bench.die_probe.capture(seconds)
        return traces


def _by_pattern(traces: Traces) -> dict[str, Traces]:
    """The stretch of a slow spin in which each pattern is shown, less a margin at each end."""
    frames, found, first = Frames.of(traces), {}, 0
    period = frames.period / float(next(iter(traces.values())).tick)
    for pattern, same in groupby(frames.patterns):
        last = first + len(list(same))
        if last - first > PARADE_SPEED:
            # Half a slot into a frame, so that no cut falls on an edge.
            start, stop = (int(frames.first_tick + n * period) for n in (first + 2.1, last - 1.9))
            found[pattern] = {name: _between(e, start, stop) for name, e in traces.items()}
        first = last
    return found


def _between(edges: Edges, start: int, stop: int) -> Edges:
    first, last = np.searchsorted(edges.ticks, [start, stop])
    ticks, levels, initial = (
        edges.ticks[first:last],
        edges.levels[first:last],
        history(edges)[first],
    )
    return replace(
        edges, ticks=ticks, levels=levels, initial=Level(initial), start=start, stop=stop
    )
