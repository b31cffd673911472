"""A triggered USB camera, through OpenCV's Video4Linux back end (modules/videoio/src/cap_v4l.cpp).

No other back end can wait with a deadline or tell when a frame arrived, so this needs Linux.
"""

import os
from typing import Annotated

from pydantic import Field, PositiveInt

from drivers import settings as tables
from drivers.cameras.role import Frame
from drivers.connections import Connections
from drivers.errors import BenchError

BUFFERS = 10  # OpenCV's most; when all are full, the kernel drops the newest frames
OLDEST_SECONDS = 7 * 24 * 3600


class OpenCvCamera:
    class Settings(tables.Settings):
        device: Annotated[str, Field(pattern=r"^/")] = "/dev/video0"
        width: PositiveInt = 1280
        height: PositiveInt = 720

        def claims(self) -> list[str]:
            return [os.path.realpath(self.device)]

    def __init__(self, settings: Settings, connections: Connections) -> None:
        self._name, self._clock = connections.name, connections.clock
        self._cv2 = cv2 = connections.module("cv2")
        # The first grab waits this many seconds for a trigger, and by default it is 10.
        os.environ.setdefault("OPENCV_VIDEOIO_V4L_SELECT_TIMEOUT", "1")
        self._device = cv2.VideoCapture(settings.device, cv2.CAP_V4L2)
        try:
            self._start(settings)
        except BenchError:
            self.close()
            raise
        size = f"{settings.width}x{settings.height}"
        self.identity = f"OpenCV {cv2.__version__} on {settings.device}, {size}"

    def read(self, seconds: float) -> Frame | None:
        if not self._device.isOpened():  # waitAny would crash the whole process
            raise BenchError(f"{self._name} is closed; open the bench again")
        timeout_ns = max(1, round(seconds * 1e9))  # to OpenCV, 0 means for ever
        try:
            _, ready = self._cv2.VideoCapture.waitAny([self._device], timeout_ns)
            return self._retrieve() if len(ready) else None
        except self._cv2.error:
            raise BenchError(f"{self._name} stopped answering; check its cable") from None

    def close(self) -> None:
        self._device.release()

    def _start(self, settings: Settings) -> None:
        if not self._device.isOpened():
            raise BenchError(
                f"{self._name}: cannot open {settings.device}; this driver needs Linux, "
                "a camera that no other program holds, and a user in the group video"
            )
        self._set_size(settings.width, settings.height)
        self._device.set(self._cv2.CAP_PROP_BUFFERSIZE, BUFFERS)
        # This starts the stream. Left to waitAny, it would raise when no trigger came.
        self._device.grab()

    def _set_size(self, width: int, height: int) -> None:
        sizes = {self._cv2.CAP_PROP_FRAME_WIDTH: width, self._cv2.CAP_PROP_FRAME_HEIGHT: height}
        for key, pixels in sizes.items():
            self._device.set(key, pixels)
        offered = [round(self._device.get(key)) for key in sizes]
        if offered != [width, height]:  # the kernel picks the nearest size, and reports success
            raise BenchError(
                f"{self._name} has no size {width}x{height}; "
                f"write width = {offered[0]} and height = {offered[1]} in its table"
            )

    def _retrieve(self) -> Frame:
        arrived_ns = round(self._device.get(self._cv2.CAP_PROP_POS_MSEC) * 1e6)
        decoded, image = self._device.retrieve()
        if not decoded:
            raise BenchError(f"{self._name} sent a frame that cannot be decoded; check its cable")
        if arrived_ns <= 0 or not -1 < (self._clock.now_ns() - arrived_ns) / 1e9 < OLDEST_SECONDS:
            raise BenchError(
                f"{self._name} does not stamp its frames with the monotonic clock, "
                "so they cannot be matched to pulses; load uvcvideo with clock=monotonic"
            )
        return Frame(image, arrived_ns)
