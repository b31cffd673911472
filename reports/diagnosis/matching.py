"""Finds the faults whose paths pass near a run's values.

Each path is a line through the space of all values. Distance is in units of the spread of sound
units, with their correlations, and is cut at χ². Among the paths within the cut, a part is as
likely as its faults are to have a size that fits.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from reports.diagnosis import Diagnosis
from reports.diagnosis.dictionary import FaultDictionary, FaultPath, Point
from reports.diagnosis.signature import SKIPPED, Signature

Floats = NDArray[np.float64]

MAX_CANDIDATES = 4
MISS_RISK = 1e-3
"""The chance that a unit with a known fault falls outside the cut."""
OWN_SHARE = 0.2
"""The share of its spread by which each value may move alone.

Few units cannot show every correlation.
"""
SHIFT_SHARE = 0.05
"""The share of a value's distance from nominal that is added to its spread.

A fault changes that spread too.
"""
SYMPTOM_CHI_SQUARE = 12.0
"""What one test costs that ended otherwise than on the path, or one value that the path lacks."""
WHOLE_SHARE = 0.3
"""The share of a fault's cases in which it is fully grown."""
MIN_ODDS = 0.005
"""Against the likeliest part, for another to be named."""
MAX_DOUBT = 0.1
"""The chance that may be left with the parts that are not named."""


class Fit(NamedTuple):
    fault: FaultPath
    chi_square: float
    log_chance: float


def diagnose(dictionary: FaultDictionary, run: Signature) -> Diagnosis:
    """The likeliest fault of each part that the tests cannot tell apart, or none."""
    complaints = run.complaints
    if not complaints and _Space(dictionary, run, dictionary.keys).is_sound:
        return Diagnosis("its values are like those of sound units, so the limits may be too tight")
    space = _Space(dictionary, run, _moving_keys(dictionary))
    suspects = [fault for fault in dictionary.faults if _shows_any(fault, complaints)]
    if not suspects and not space.is_sound:
        suspects = dictionary.faults
    fits = [fit for fault in suspects if (fit := space.fit(fault)).chi_square <= space.cut]
    if not fits:
        return Diagnosis("it is like no known fault")
    fits.sort(key=lambda fit: -fit.log_chance)
    chances: defaultdict[str, float] = defaultdict(float)
    for fit in fits:
        chances[fit.fault.part] += math.exp(fit.log_chance - fits[0].log_chance)
    ranked = sorted(chances, key=lambda part: -chances[part])
    likely = [part for part in ranked if chances[part] >= MIN_ODDS * chances[ranked[0]]]
    if sum(chances[part] for part in ranked[MAX_CANDIDATES:]) > MAX_DOUBT * sum(chances.values()):
        return Diagnosis(f"the tests cannot tell the faults of {len(likely)} parts apart")
    named = [next(f.fault for f in fits if f.fault.part == p) for p in likely[:MAX_CANDIDATES]]
    words = ", or ".join(fault.description for fault in named)
    return Diagnosis(words, [fault.name for fault in named])


def spread_of(nominal: Sequence[float | None], sound: Sequence[Point]) -> Floats:
    """The covariance of sound units' values, about the nominal ones."""
    offsets = np.nan_to_num(np.array([p.values for p in sound], float) - np.array(nominal, float))
    return np.asarray(offsets.T @ offsets / len(sound))


def _shows_any(fault: FaultPath, complaints: set[tuple[str, str]]) -> bool:
    """Whether, at any size, it fails one of these texts, or ends one of these tests in that way."""
    return any(complaints & point.symptoms.items() for point in fault.points)


def _moving_keys(dictionary: FaultDictionary) -> set[str]:
    """The values that differ between any two simulated units.

    One that never does, such as an operator's measurement, is not modelled and points to no part.
    """
    faulty = (point for fault in dictionary.faults for point in fault.points)
    rows = (point.values for point in (dictionary.nominal, *dictionary.sound, *faulty))
    columns = zip(dictionary.keys, zip(*rows, strict=True), strict=True)
    return {key for key, column in columns if len(set(column) - {None}) > 1 or column[0] is None}


class _Space:
    """The values that this run has, scaled so that a distance is a χ²."""

    def __init__(self, dictionary: FaultDictionary, run: Signature, keys: Iterable[str]) -> None:
        self._nominal, self._symptoms = dictionary.nominal, run.symptoms
        shared = run.values.keys() & keys
        self._held = held = [n for n, key in enumerate(dictionary.keys) if key in shared]
        self._values = np.array([run.values[dictionary.keys[n]] for n in held])
        deviations = np.array([run.deviations[dictionary.keys[n]] for n in held])
        spread = spread_of(dictionary.nominal.values, dictionary.sound)[np.ix_(held, held)]
        shift = self._values - np.nan_to_num(self._array(dictionary.nominal))
        alone = OWN_SHARE**2 * spread.diagonal() + (SHIFT_SHARE * shift) ** 2 + deviations**2
        alone += (1e-6 * self._values) ** 2 + 1e-40  # for a value that is exact, such as a count
        scale = np.sqrt(spread.diagonal() + alone)
        correlation = (spread + np.diag(alone)) / np.outer(scale, scale)
        self._whiten = np.linalg.inv(np.linalg.cholesky(correlation)) / scale
        self.cut = _chi_square_quantile(1 - MISS_RISK, max(len(held), 1))
        self.is_sound = self.chi_square(self._nominal, self._nominal, symptoms=False)[0] <= self.cut
        """Whether its values alone are those of a sound unit."""

    def fit(self, fault: FaultPath) -> Fit:
        """How near its path comes, and the chance of this run among all its sizes."""
        stretches = list(self._stretches(fault))
        least = min(chi_square for chi_square, _ in stretches)
        chance = sum(share * math.exp((least - chi_square) / 2) for chi_square, share in stretches)
        return Fit(fault, least, math.log(chance + 1e-300) - least / 2)

    def chi_square(self, start: Point, end: Point, *, symptoms: bool = True) -> tuple[float, float]:
        """The run's distance to the nearest place between two points, and theirs apart."""
        first, last = self._array(start), self._array(end)
        first, last = np.where(np.isnan(first), last, first), np.where(np.isnan(last), first, last)
        offset = self._whiten @ np.nan_to_num(self._values - first)
        along = self._whiten @ np.nan_to_num(last - first)
        share = np.clip(offset @ along / (along @ along), 0, 1) if along.any() else 0.0
        unlike = np.isnan(first).sum() + sum(
            text not in (self._symptom(start, key, text), self._symptom(end, key, text))
            for key, text in self._symptoms.items()
            if symptoms
        )
        miss = offset - share * along
        return float(miss @ miss + SYMPTOM_CHI_SQUARE * unlike), float(np.linalg.norm(along))

    def _stretches(self, fault: FaultPath) -> Iterator[tuple[float, float]]:
        """For each stretch of a path, its χ², and the share of all cases that come so near."""
        whole = fault.points[-1]
        yield self.chi_square(whole, whole)[0], WHOLE_SHARE
        for start, end in pairwise([self._nominal, *fault.points] if fault.gradual else []):
            chi_square, length = self.chi_square(start, end)
            near = 1 / max(1.0, length / math.sqrt(2 * math.pi))
            yield chi_square, (1 - WHOLE_SHARE) * (end.growth - start.growth) * near

    def _symptom(self, point: Point, key: str, seen: str) -> str:
        """A test that either bench could not run says nothing."""
        expected = point.symptoms.get(key, self._nominal.symptoms.get(key, seen))
        return seen if SKIPPED in (seen, expected) else expected

    def _array(self, point: Point) -> Floats:
        return np.array(point.values, float)[self._held]


def _chi_square_quantile(share: float, degrees: int) -> float:
    """The quantile by Wilson and Hilferty's formula, as SciPy takes a second to load."""
    variance = 2 / (9 * degrees)
    return degrees * (1 - variance + NormalDist().inv_cdf(share) * math.sqrt(variance)) ** 3
