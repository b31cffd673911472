"""Tests of the order of rolls. Each takes the counts as given, so a biased die can pass them."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from rig.devices.fairness.lags import Lags, check_lags

MIN_ROLLS = 20
MIN_EXPECTED = 5
"""The least expected count in a cell, for the chi-square distribution to hold."""
STRETCHES = 10
SHUFFLES = 999
NOT_CHANCE = 0.001

PIECE = 1_000_000
"""Rolls that are counted at once, since counting takes eight bytes for each."""

Codes = NDArray[np.uint8]
Counts = NDArray[np.intp]


@dataclass(frozen=True)
class Order:
    serial_p: float
    """That a roll does not depend on the one before."""
    repeats: int
    """Rolls equal to the one before. Every other roll starts a run."""
    expected_repeats: float
    runs_p: float
    drift_p: float
    """That the faces' shares are the same in each tenth of the rolls."""
    lags: Lags

    @property
    def random(self) -> bool:
        return min(self.serial_p, self.runs_p, self.drift_p, self.lags.p) > NOT_CHANCE


def check_order(sequence: NDArray[np.uint8]) -> Order | None:
    """Runs every test of order. None if there are too few rolls, or only one face."""
    seen = count_each(sequence) > 0
    if len(sequence) < MIN_ROLLS or seen.sum() < 2:
        return None
    codes = (np.cumsum(seen) - 1).astype(np.uint8)[sequence]
    starts = -(-np.arange(STRETCHES + 1) * len(codes) // STRETCHES)
    stretch = np.repeat(np.arange(STRETCHES, dtype=np.uint8), np.diff(starts))
    expected, runs_p = _runs(codes)
    return Order(
        serial_p=_independence(codes, lambda rolls: _table(rolls[:-1], rolls[1:])),
        repeats=_repeats(codes),
        expected_repeats=expected,
        runs_p=runs_p,
        drift_p=_independence(codes, lambda rolls: _table(stretch, rolls)),
        lags=check_lags(sequence),
    )


def count_each(values: NDArray[np.uint8] | NDArray[np.uint16], least: int = 0) -> Counts:
    """How often 0, 1, 2 ... occur, up to the greatest value, and in at least `least` places."""
    counts = np.zeros(max(least, int(values.max(initial=0)) + 1), np.intp)
    for start in range(0, len(values), PIECE):
        counts += np.bincount(values[start : start + PIECE], minlength=len(counts))
    return counts


def _table(rows: Codes, columns: Codes) -> Counts:
    height, width = int(rows.max()) + 1, int(columns.max()) + 1
    cells = np.asarray(rows.astype(np.uint16) * width + columns, np.uint16)
    return count_each(cells, height * width).reshape(height, width)


def _expected(table: Counts) -> NDArray[np.float64]:
    return np.outer(table.sum(axis=1) / table.sum(), table.sum(axis=0))


def _pearson(table: Counts) -> float:
    expected = _expected(table)
    return float(((table - expected) ** 2 / np.where(expected, expected, 1)).sum())


def _independence(codes: Codes, tabulate: Callable[[Codes], Counts]) -> float:
    from scipy.special import chdtrc

    table = tabulate(codes)
    # A very long sequence is thin only in a face that hardly comes, and too slow to shuffle.
    if _expected(table).min() < MIN_EXPECTED and table.mean() < 10 * MIN_EXPECTED:
        return _by_shuffling(codes, lambda rolls: _pearson(tabulate(rolls)))
    return float(chdtrc(math.prod(size - 1 for size in table.shape), _pearson(table)))


def _repeats(codes: Codes) -> int:
    return int(np.count_nonzero(codes[1:] == codes[:-1]))


def _runs(codes: Codes) -> tuple[float, float]:
    """Wald and Wolfowitz's test, with the exact mean and variance for several kinds."""
    counts, n = count_each(codes).tolist(), len(codes)
    squares, cubes = sum(c**2 for c in counts), sum(c**3 for c in counts)
    mean = squares / n - 1
    variance = (squares * (squares + n * (n + 1)) - 2 * n * cubes - n**3) / (n**2 * (n - 1))
    if variance < 25 and n < 100_000:
        return mean, _by_shuffling(codes, lambda rolls: abs(_repeats(rolls) - mean))
    return mean, math.erfc(max(0, abs(_repeats(codes) - mean) - 0.5) / math.sqrt(2 * variance))


def _by_shuffling(codes: Codes, statistic: Callable[[Codes], float]) -> float:
    shuffle, seen = np.random.default_rng(0).permutation, statistic(codes) * (1 - 1e-9)
    return (1 + sum(statistic(shuffle(codes)) >= seen for _ in range(SHUFFLES))) / (1 + SHUFFLES)
