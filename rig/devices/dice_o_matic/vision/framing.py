"""Where the row of dice lies in each picture, and how sharp it is."""

import math
import statistics

import numpy as np

from drivers.cameras.role import Image
from drivers.reading import Reading, rectangular
from rig.devices.dice_o_matic.vision.frame_result import FrameResult, SeenDie
from rig.signals.sampling import deviation_of, mean_of

POSITION_ERROR = 0.01
"""The error of a position, in die widths: half of a pixel, as the reader samples the picture."""
_READER = "the reader's pixels"


class Framing:
    """The row's place and blur. A die's true width, in metres, gives the pictures' scale."""

    def __init__(self, die_width: float) -> None:
        self._die_width, self._position_error = die_width, POSITION_ERROR * die_width
        self._offsets: list[float] = []
        self._blurs: list[float] = []

    def add(self, image: Image, frame_result: FrameResult) -> None:
        if dice := [die for die in frame_result.dice if not die.doubt]:
            scale = self._die_width / statistics.fmean(die.size for die in dice)
            self._offsets.append(scale * statistics.fmean(len(image) / 2 - die.y for die in dice))
            self._blurs.append(scale * statistics.median(_edge_width(image, die) for die in dice))

    @property
    def offset(self) -> Reading:
        """How far the row is above the middle of the picture."""
        return mean_of(self._offsets, "m").widened(_READER, rectangular(self._position_error))

    @property
    def scatter(self) -> Reading:
        """The standard deviation of that, from picture to picture."""
        deviation = deviation_of(self._offsets, "m")
        # The reader's own errors add to the variance: at most, the square of their bound.
        least = math.sqrt(max(0.0, deviation.value**2 - self._position_error**2))
        return deviation.widened(_READER, deviation.value - least)

    @property
    def blur(self) -> Reading:
        """The width of the dice's leading edge: focus and travel together."""
        return mean_of(self._blurs, "m")


def _edge_width(image: Image, die: SeenDie) -> float:
    """An edge's height over its steepest slope, which for a pure smear is the smear's length."""
    top, x, reach = round(die.y - die.size / 2), round(die.x), max(3, round(die.size / 10))
    profile = image[max(0, top - reach) : top + reach, x - 4 : x + 5].mean(axis=(1, 2))
    return float(np.ptp(profile) / max(1, np.diff(profile).max()))
