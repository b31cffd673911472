"""The spectrum of a series with one value to a beat. Frequencies are in cycles a beat."""

import math

import numpy as np
from numpy.typing import NDArray

from rig.signals.sampling import Floats, of_batches, student_t

_FALSE_TONES = 0.005
"""The chance that noise alone is taken for a tone."""


class Spectrum:
    """A periodogram, which also tells a tone from the noise around it."""

    def __init__(self, beats: NDArray[np.int64], values: Floats) -> None:
        """`beats` count from 0, and may have gaps."""
        self._length = int(beats[-1]) // 2 * 2 + 2  # even, so that alternation has a bin
        self._count = len(values)
        self._series = np.zeros(self._length)
        self._series[beats] = values
        self.frequencies = np.fft.rfftfreq(self._length)[1:]
        self.power = self._power(self._length)[1:]
        """White noise of variance v has a mean power of v at each frequency."""
        self._reach = min(64, max(8, self._length // 32))

    @property
    def amplitudes(self) -> Floats:
        """Alternation, at half a cycle a beat, has no mirror image to share its power with."""
        return np.where(self.frequencies < self.frequencies[-1], 2, 1) * np.sqrt(
            self.power / self._count
        )

    def likeliest_tone(self) -> float:
        """The frequency that stands highest over its own neighbourhood."""
        size = 1 << (4 * self._length - 1).bit_length()
        frequencies = np.fft.rfftfreq(size)
        blocks = max(1, len(self.power) // (2 * self._reach))
        centres = of_batches(np.mean, self.frequencies, blocks)
        levels = of_batches(np.median, self.power, blocks)
        height = self._power(size) / np.maximum(np.interp(frequencies, centres, levels), 1e-300)
        return float(frequencies[np.argmax(height * self.resolves(frequencies))])

    def resolves(self, frequencies: Floats) -> NDArray[np.bool_]:
        """Anything slower looks like drift, and anything faster like alternation."""
        return (frequencies >= 1.5 / self._length) & (frequencies <= 0.5 - 1 / self._length)

    def stands_out(self, frequency: float, amplitude: float) -> bool:
        """Whether noise like this could hardly have made such a tone, at any frequency.

        The noise is judged by a median, which other tones do not raise, but which is worth only
        half as many values as a mean.
        """
        near = self._near(frequency, apart=1)  # fitting the tone emptied the bins beside it
        worth = len(near) / 2
        needed = worth * ((self._length / _FALSE_TONES) ** (1 / worth) - 1)
        return bool(self._count * amplitude**2 / 4 > needed * np.median(near) / math.log(2))

    def noise(self, frequency: float) -> float:
        """The deviation of white noise with the power found here, widened to 95 %."""
        near = self._near(frequency)
        free = len(near) - 1  # the fit took up about one bin's worth of the noise
        return student_t(2 * free) * math.sqrt(near.sum() / free)

    def _near(self, frequency: float, apart: float = 0) -> Floats:
        bins = np.abs(self.frequencies - frequency) * self._length
        return self.power[(bins >= apart) & (bins <= self._reach + apart)]

    def _power(self, size: int) -> Floats:
        power: Floats = np.abs(np.fft.rfft(self._series, size)) ** 2 / self._count
        return power
