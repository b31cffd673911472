"""Splits the jitter of a train into drift, alternation, tones and a random rest.

All are fitted to the periods at once, by least squares. Tones are added one at a time, for as
long as the next stands out of the noise that would remain.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from drivers.edges import Edges
from drivers.reading import Reading, rectangular
from rig.signals.beat import Beat, find_beat
from rig.signals.pulses import combined, rms_jitter
from rig.signals.sampling import CAPTURE_LONGER, Floats, deviation_uncertainty, unknown
from rig.signals.spectrum import Spectrum

MAX_BEATS = 1 << 16
"""The most beats that are analysed. A longer train gives its stretch with the most pulses."""
_MIN_PERIODS = 16
_PERIODS_A_TONE = 48
_MAX_TONES = 8
_DRIFT, _ALTERNATION, _FIRST_TONE = 1, 2, 3  # places among the terms, after the mean


@dataclass(frozen=True)
class Tone:
    """A steady swing of the period: its frequency in hertz, and its amplitude in seconds."""

    frequency: Reading
    amplitude: Reading
    """The periods swing by this much to either side."""


@dataclass(frozen=True, eq=False)
class JitterSplit:
    """The jitter of a pulse train's periods, split by its causes."""

    drift: Reading
    """How fast the period grows, in seconds a second."""
    alternation: Reading
    """By how much alternate periods are longer and shorter than the mean."""
    tones: tuple[Tone, ...]
    """Below half the pulse rate, the strongest first."""
    tone: Reading
    """The amplitude of the strongest, or with none, the most that one could have."""
    random: Reading
    """The standard deviation of what is left."""
    frequencies: Floats
    amplitudes: Floats
    """The spectrum of the periods, less their mean and drift."""


def split_jitter(edges: Edges) -> JitterSplit:
    """Splits the jitter of a channel's rising edges into alternation, tones, drift and the rest.

    With fewer than 16 periods, the readings are NaN. Each tone needs 48 to be found.
    """
    return split_beat(find_beat(edges), edges)


def split_beat(beat: Beat, edges: Edges) -> JitterSplit:
    """`split_jitter`, for a beat that was already found."""
    beat = beat.without_stalls()
    stretch = densest(beat.period_numbers, MAX_BEATS)
    beats, periods = beat.period_numbers[stretch], beat.periods[stretch]
    if len(periods) < _MIN_PERIODS or not np.ptp(beats & 1):
        return JitterSplit(
            unknown("s/s"), (nan := unknown("s")), (), nan, nan, periods[:0], periods[:0]
        )
    fit = _Fit(beats - beats[0], periods, np.zeros(0))
    # Rounding to samples makes tones of its own, up to about a sample high.
    floor = 2 * edges.stamp_error
    while fit.deviation > floor / 2 and (richer := fit.with_another_tone(above=floor)):
        fit = richer
    tones = tuple(_tone(fit, int(at), edges) for at in np.argsort(-fit.amplitudes))
    whole = Spectrum(fit.beats, periods - fit.trend)
    return JitterSplit(
        drift=_drift(fit, edges),
        alternation=_alternation(fit, edges),
        tones=tones,
        tone=tones[0].amplitude if tones else _no_tone(fit, floor),
        random=rms_jitter(fit.deviation, deviation_uncertainty(fit.residuals, fit.terms), edges),
        frequencies=whole.frequencies / fit.period,
        amplitudes=whole.amplitudes,
    )


def densest(beats: NDArray[np.int64], length: int) -> slice:
    """The stretch of `length` beats that holds the most of these."""
    if not len(beats) or beats[-1] - beats[0] < length:
        return slice(None)
    ends = np.searchsorted(beats, beats + length)
    first = int(np.argmax(ends - np.arange(len(beats))))
    return slice(first, int(ends[first]))


class _Fit:
    """Mean, drift, alternation and tones of the given frequencies, fitted to the periods."""

    def __init__(self, beats: NDArray[np.int64], periods: Floats, frequencies: Floats) -> None:
        self.beats, self.periods, self.frequencies = beats, periods, frequencies
        self.span = int(beats[-1]) + 1
        self._time = (beats - beats.mean()) / self.span
        angles = 2 * np.pi * self.span * np.outer(frequencies, self._time)
        self._cosines, self._sines = np.cos(angles), np.sin(angles)
        steady = [np.ones(len(beats)), self._time, 1.0 - 2 * (beats & 1)]
        self._shapes = np.vstack([*steady, self._cosines, self._sines])
        self.period = float(periods.mean())
        self.sizes, self._inverse = _least_squares(self._shapes, periods - self.period)
        self.residuals = periods - self.period - self.sizes @ self._shapes
        self.amplitudes = np.hypot(*self.sizes[_FIRST_TONE:].reshape(2, -1))
        self.terms = _FIRST_TONE + 3 * len(frequencies)

    @property
    def trend(self) -> Floats:
        return np.asarray(self.period + self.sizes[:_ALTERNATION] @ self._shapes[:_ALTERNATION])

    @property
    def deviation(self) -> float:
        return math.sqrt((self.residuals**2).sum() / (len(self.residuals) - self.terms))

    @cached_property
    def noise(self) -> Spectrum:
        return Spectrum(self.beats, self.residuals)

    def uncertainty(self, term: int, frequency: float) -> float:
        """Periods' noise is seldom white, so each term answers to the noise at its frequency."""
        return self.noise.noise(frequency) * math.sqrt(self._inverse[term, term])

    def with_another_tone(self, above: float) -> "_Fit | None":
        if len(self.frequencies) == min(_MAX_TONES, len(self.periods) // _PERIODS_A_TONE):
            return None
        fit = _Fit(
            self.beats, self.periods, np.append(self.frequencies, self.noise.likeliest_tone())
        )
        for _ in range(2):
            fit = fit._retuned()
        apart = (np.diff(np.sort(fit.frequencies)) > 0.5 / self.span).all()
        frequency, amplitude = fit.frequencies[-1], fit.amplitudes[-1]
        return (
            fit
            if apart and amplitude > above and fit.noise.stands_out(frequency, amplitude)
            else None
        )

    def _retuned(self) -> "_Fit":
        """One Gauss-Newton step towards the best frequencies, of at most a quarter of a cycle."""
        cosine, sine = self.sizes[_FIRST_TONE:].reshape(2, -1, 1) / (
            self.amplitudes[:, None] + 1e-300
        )
        slopes = 2 * np.pi * self._time * (sine * self._cosines - cosine * self._sines)
        steps, _ = _least_squares(np.vstack([self._shapes, slopes]), self.residuals)
        cycles = np.clip(steps[len(self._shapes) :] / (self.amplitudes + 1e-300), -0.25, 0.25)
        tuned = self.frequencies + cycles / self.span
        return _Fit(
            self.beats, self.periods, np.where(self.noise.resolves(tuned), tuned, self.frequencies)
        )


def _least_squares(shapes: Floats, values: Floats) -> tuple[Floats, Floats]:
    """How much of each shape the values hold, and the covariance of that in noise of variance 1."""
    inverse = np.linalg.pinv(shapes @ shapes.T, hermitian=True)
    return inverse @ (shapes @ values), inverse


def _drift(fit: _Fit, edges: Edges) -> Reading:
    seconds = fit.span * fit.period
    # The growth that would bow the pulses' times by no more than the timestamps can.
    stamps = 16 * edges.stamp_error / fit.span
    growth = combined(float(fit.sizes[_DRIFT]), fit.uncertainty(_DRIFT, 0), stamps, edges).floored()
    return Reading.of((growth / seconds).estimate, "s/s", growth.advice)


def _alternation(fit: _Fit, edges: Edges) -> Reading:
    size, sampling = abs(float(fit.sizes[_ALTERNATION])), fit.uncertainty(_ALTERNATION, 0.5)
    return combined(size, sampling, rectangular(edges.stamp_error), edges).floored()


def _no_tone(fit: _Fit, floor: float) -> Reading:
    highest = math.pi / 2 * float(fit.noise.amplitudes.max())  # one between two bins shows at 2/π
    return Reading(0.0, max(floor, highest), "s", CAPTURE_LONGER)


def _tone(fit: _Fit, index: int, edges: Edges) -> Tone:
    frequency, amplitude = float(fit.frequencies[index]), float(fit.amplitudes[index])
    pair = _FIRST_TONE + index, _FIRST_TONE + len(fit.frequencies) + index
    sampling = math.hypot(*(fit.uncertainty(term, frequency) for term in pair)) / math.sqrt(2)
    # The Cramér-Rao bound for a sinusoid's frequency, which least squares reaches.
    cycles = math.sqrt(3) / math.pi * sampling / amplitude / fit.span
    uncertainty = math.hypot(cycles, rectangular(frequency * edges.timebase_error))
    return Tone(
        frequency=Reading(frequency / fit.period, uncertainty / fit.period, "Hz", CAPTURE_LONGER),
        amplitude=combined(amplitude, sampling, 0.0, edges),
    )
