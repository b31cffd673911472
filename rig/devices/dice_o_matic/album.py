"""Keeps the pictures that were refused, and a sample of the rest, within a stated space."""

import base64
import queue
from collections import Counter, defaultdict, deque
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

import cv2

from drivers.cameras.role import Image
from reports.panel import Picture
from rig.devices.dice_o_matic.vision.frame_result import Doubt, FrameResult

FOLDER = "pictures"
READ, EMPTY = "read", "empty"
SAMPLE_EVERY = 100
BACKLOG = 16
SHOWN, SHOWN_WIDTH = 3, 400
QUALITY = [cv2.IMWRITE_JPEG_QUALITY, 90]
RED = (60, 60, 255)


class Snapshot(NamedTuple):
    number: int
    time: datetime
    image: Image
    result: FrameResult


def reason_for(result: FrameResult) -> Doubt | str:
    """Why a picture, or else its first unread die, gave no roll. Otherwise READ or EMPTY."""
    doubt = result.refusal or next((die.doubt for die in result.dice if die.doubt), None)
    return doubt or (EMPTY if result.empty else READ)


class Album:
    """A run's pictures. The control loop adds them, and another thread writes them.

    When the space is full, the reason with the most pictures loses its oldest, so that a common
    reason never pushes out a rare one.
    """

    def __init__(self, run_folder: Path, max_bytes: float) -> None:
        self._run_folder, self.max_bytes = run_folder, max_bytes
        self.counts: Counter[str] = Counter()
        """All pictures, kept or not, by their reason."""
        self.faces: Counter[int] = Counter()
        self.trouble = ""
        """Why some pictures that were due are missing."""
        self.latest: defaultdict[str, deque[Picture]] = defaultdict(lambda: deque(maxlen=SHOWN))
        self._waiting: queue.Queue[Snapshot] = queue.Queue(BACKLOG)
        self._files: defaultdict[str, deque[tuple[str, int]]] = defaultdict(deque)
        self._bytes = 0

    def add(self, image: Image, result: FrameResult) -> None:
        """Counts a picture, and queues it if it is to be kept. It never waits for the disk."""
        reason = reason_for(result)
        is_due = isinstance(reason, Doubt) or self.counts[reason] % SAMPLE_EVERY == 0
        self.counts[reason] += 1
        self.faces.update(result.faces)
        if is_due and self.max_bytes:
            snapshot = Snapshot(self.counts.total(), datetime.now(UTC), image, result)
            try:
                self._waiting.put_nowait(snapshot)
            except queue.Full:
                self.trouble = "the disk was too slow for some pictures"

    def store_next(self, seconds: float) -> bool:
        """Writes the picture that has waited longest. False if none came in this time."""
        try:
            self._store(self._waiting.get(timeout=seconds))
        except queue.Empty:
            return False
        except OSError as error:
            self.trouble = f"some pictures could not be kept: {error.strerror}"
        return True

    def kept(self, reason: str) -> int:
        return len(self._files[reason])

    def _store(self, snapshot: Snapshot) -> None:
        reason, result = reason_for(snapshot.result), snapshot.result
        jpeg = cv2.imencode(".jpg", snapshot.image, QUALITY)[1].tobytes()
        if len(jpeg) > self.max_bytes:
            return
        while self._bytes + len(jpeg) > self.max_bytes:
            self._drop_one()
        word = reason.name.lower() if isinstance(reason, Doubt) else reason
        rolls = "".join(map(str, result.faces))
        parts = f"{snapshot.time:%Y%m%dT%H%M%SZ}", f"{snapshot.number:07}", word, rolls
        file = f"{FOLDER}/{'-'.join(filter(None, parts))}.jpg"
        (self._run_folder / FOLDER).mkdir(exist_ok=True)
        self._files[reason].append((file, len(jpeg)))  # first, since a part may be written
        self._bytes += len(jpeg)
        (self._run_folder / file).write_bytes(jpeg)
        caption = f"{snapshot.time:%d %b %H:%M:%S} UTC, gave {' '.join(rolls) or 'no roll'}"
        self.latest[reason].append(Picture(caption=caption, file=file, jpeg=_thumbnail(snapshot)))

    def _drop_one(self) -> None:
        reason = max(self._files, key=self.kept)
        file, size = self._files[reason].popleft()
        self._bytes -= size
        if len(self.latest[reason]) > self.kept(reason):
            self.latest[reason].popleft()
        with suppress(FileNotFoundError):
            (self._run_folder / file).unlink()


def _thumbnail(snapshot: Snapshot) -> str:
    """A small copy in base 64, with a ring round each die that was not read."""
    scale = SHOWN_WIDTH / snapshot.image.shape[1]
    small = cv2.resize(snapshot.image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    for die in snapshot.result.dice:
        if die.doubt:
            centre = round(die.x * scale), round(die.y * scale)
            cv2.circle(small, centre, round(0.7 * die.size * scale), RED, 2, cv2.LINE_AA)
    return base64.b64encode(cv2.imencode(".jpg", small, QUALITY)[1].tobytes()).decode()
