"""Intervals that hold a stated share of a population, from a sample of it."""

import math

import numpy as np
from numpy.typing import NDArray
from scipy.special import chdtri, ndtri

Values = NDArray[np.float64]


def tolerance_factor(n: int, coverage: float, confidence: float) -> float:
    """Howe's k: mean ± k·s holds `coverage` of a normal population, with this confidence."""
    z = float(ndtri((1 + coverage) / 2))
    return z * math.sqrt((n - 1) * (1 + 1 / n) / float(chdtri(n - 1, confidence)))


def bounds(bottoms: Values, tops: Values, k: float) -> tuple[float, float]:
    """Limits for the two ends of uncertainty intervals, since a pass needs both inside.

    Positive quantities vary in proportion, as a diode's current does, so they are fitted on a
    log scale. One that is lost in the instrument's floor gets no lower limit.
    """
    u = (tops - bottoms) / 4
    if (tops + bottoms < 0).any() or (tops <= 0).any():
        return _reach(bottoms, u, -k), _reach(tops, u, k)
    with np.errstate(over="ignore"):
        high = float(np.exp(_reach(np.log(tops), u / tops, k)))
    if (bottoms <= 0).any():
        return -math.inf, high
    return math.exp(_reach(np.log(bottoms), u / bottoms, -k)), high


def _reach(values: Values, u: Values, k: float) -> float:
    # The uncertainty joins the spread, because all the samples may share one bench's error.
    return float(values.mean()) + k * math.hypot(values.std(ddof=1), u.mean())
