"""The range of n normal values, from which control charts and gauge studies estimate σ."""

import math
from functools import cache

import numpy as np
from scipy.special import ndtr

_STEP = 0.02
_GRID = np.arange(-8, 8, _STEP)


@cache
def d2(n: int) -> float:
    """The mean range, in standard deviations."""
    below = ndtr(_GRID)
    return float(np.sum(1 - below**n - (1 - below) ** n) * _STEP)


@cache
def d2_single(n: int) -> float:
    """d2* for a single range: its root mean square, in standard deviations."""
    low, high = ndtr(_GRID)[:, None], ndtr(_GRID)[None, :]
    spans_both = 1 - (1 - low) ** n - high**n + np.maximum(high - low, 0) ** n
    area = np.triu(spans_both, 1).sum() + np.trace(spans_both) / 2
    return math.sqrt(2 * area) * _STEP
