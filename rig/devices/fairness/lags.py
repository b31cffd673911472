"""Whether a roll repeats one from long before, as when dice go round a machine and do not tumble.

Dice overtake each other, which smears the lag. So equal pairs of rolls are counted in windows of
1, 2, 4, ... neighbouring lags, and Bonferroni's rule shares the risk among all the windows.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

MAX_LAG = 4096
MAX_WIDTH = 1024
ROLLS_A_WIDTH = 20
"""A window spans at most a twentieth of the rolls, or its sum is too far from normal."""
MAX_WORK = 30_000_000
"""Rolls times faces. Past it, only the latest rolls are tested."""

Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Lags:
    """The window of lags in which equal pairs are furthest from chance."""

    p: float
    """That chance gives such a window anywhere among those tried."""
    first: int
    last: int
    excess: float
    """Equal pairs beyond chance in the window, for each roll."""
    longest: int
    """The longest lag that was tried."""

    def __str__(self) -> str:
        apart = f"{self.first:,}" + (f" to {self.last:,}" if self.last > self.first else "")
        return f"rolls {apart} apart are equal too {'often' if self.excess > 0 else 'seldom'}"


def check_lags(sequence: NDArray[np.uint8]) -> Lags:
    """Finds the strongest echo in 20 rolls or more. A bias alone is not taken for one."""
    from scipy.special import log_ndtr

    sequence = sequence[-MAX_WORK // int(sequence.max(initial=1)) :]
    rolls, longest = len(sequence), min(MAX_LAG, len(sequence) // 2)
    shares = np.bincount(sequence) / rolls
    if shares.max() == 1:
        return Lags(1.0, 1, 1, 0.0, longest)
    pairs = rolls - np.arange(1, longest + 1, dtype=np.float64)
    excess = _equal_pairs(sequence, shares, longest) + pairs * (1 - shares @ shares) / (rolls - 1)
    first, width, risk = map(np.concatenate, zip(*_windows(rolls, longest), strict=True))

    def in_windows(by_lag: Floats) -> Floats:
        total = np.concatenate([[0], by_lag.cumsum()])
        return np.asarray(total[first + width - 1] - total[first - 1])

    sums = in_windows(excess)
    z = _normal_scores(sums, in_windows(pairs), first, width, shares, rolls)
    log_p = np.log(2 / risk) + log_ndtr(-z)
    at = int(log_p.argmin())
    last = int(first[at] + width[at] - 1)
    p = float(np.exp(min(0.0, log_p[at])))
    return Lags(p, int(first[at]), last, float(sums[at] / rolls), longest)


def _equal_pairs(sequence: NDArray[np.uint8], shares: Floats, longest: int) -> Floats:
    """The equal pairs at each lag from 1, less what the shares explain.

    They are the faces' autocovariances, added up.
    """
    from scipy import fft

    size = fft.next_fast_len(len(sequence) + longest, real=True)
    power = np.zeros(size // 2 + 1)
    for face in np.flatnonzero(shares):
        power += np.abs(fft.rfft((sequence == face) - shares[face], size)) ** 2
    return np.asarray(fft.irfft(power, size)[1 : longest + 1])


def _windows(
    rolls: int, longest: int
) -> Iterator[tuple[NDArray[np.int64], NDArray[np.int64], Floats]]:
    """Each width's windows, which overlap: their first lags, their widths, their shares of risk.

    The widths share it evenly. Within a width, a nearer window gets more, as a likelier one.
    """
    widths = 2 ** np.arange(min(MAX_WIDTH, max(1, rolls // ROLLS_A_WIDTH)).bit_length())
    for width in widths.tolist():
        first = np.arange(1, longest - width + 2, max(1, width // 4))
        weight = 1 / (first + width)
        yield first, np.full_like(first, width), weight / weight.sum() / len(widths)


def _normal_scores(
    sums: Floats,
    pairs: Floats,
    first: NDArray[np.int64],
    width: NDArray[np.int64],
    shares: Floats,
    rolls: int,
) -> Floats:
    """Each sum in standard deviations, shrunk as in Bernstein's bound for its heavier tail.

    The tail is heavy where equal pairs are few, and where a window's pairs close into triangles
    and squares, which give its third and fourth cumulants.
    """
    roots = np.linalg.eigvalsh(np.diag(shares) - np.outer(shares, shares))
    deviation = np.sqrt(pairs * (roots**2).sum())
    overlap = np.maximum(0, width - first)
    largest_term = 1 + shares @ shares
    skew = largest_term / deviation
    skew += 3 * rolls * overlap * (overlap + 1.0) * (roots**3).sum() / deviation**3
    kurtosis = 12 * rolls * width**3.0 * (roots**4).sum() / deviation**4
    z = np.abs(sums) / deviation
    return np.asarray(z / np.sqrt(1 + skew * z / 3 + kurtosis * z**2 / 12))
