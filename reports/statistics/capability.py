"""Process capability, the control chart and drift, as in Montgomery's Statistical Quality Control.

Values come in the order in which the units were made. Intervals are at 95 %.
"""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import chdtri, ndtri, stdtr

from reports.statistics.ranges import d2

Values = NDArray[np.float64]
_Z95 = float(ndtri(0.975))


@dataclass(frozen=True)
class Index:
    """A capability index, with its interval."""

    value: float
    low: float
    high: float


@dataclass(frozen=True)
class ControlChart:
    """Single values with σ from their moving range, or subgroup means with σ from their ranges."""

    points: Values
    centre: float
    sigma: float
    low: float
    high: float

    @property
    def outside(self) -> NDArray[np.bool_]:
        return (self.points < self.low) | (self.points > self.high)


def control_chart(values: Values, subgroup: int = 1) -> ControlChart:
    """Limits at ±3σ. Values that do not fill a last subgroup are left out."""
    groups = values[: len(values) // subgroup * subgroup].reshape(-1, subgroup)
    if subgroup == 1:
        sigma = float(np.abs(np.diff(values)).mean()) / d2(2)
    else:
        sigma = float(np.ptp(groups, axis=1).mean()) / d2(subgroup)
    centre, reach = float(groups.mean()), 3 * sigma / math.sqrt(subgroup)
    return ControlChart(groups.mean(axis=1), centre, sigma, centre - reach, centre + reach)


def potential(sigma: float, n: int, low: float, high: float) -> Index | None:
    """Cp from the short-term σ, and Pp from the overall one. It needs both limits."""
    if not sigma or not 0 < high - low < math.inf:
        return None
    index = (high - low) / (6 * sigma)
    least, most = np.sqrt(chdtri(n - 1, [0.975, 0.025]) / (n - 1))
    return Index(index, index * float(least), index * float(most))


def achieved(mean: float, sigma: float, n: int, low: float, high: float) -> Index | None:
    """Cpk or Ppk, with Bissell's interval."""
    room = min(mean - low, high - mean)
    if not sigma or math.isinf(room) or low == high:
        return None
    index = room / (3 * sigma)
    reach = _Z95 * math.sqrt(1 / (9 * n) + index**2 / (2 * (n - 1)))
    return Index(index, index - reach, index + reach)


def drift(values: Values) -> tuple[float, float]:
    """The change from first to last along a straight fit, and the p-value of a rank correlation."""
    n, order = len(values), np.arange(len(values))
    if n < 10 or not np.ptp(values):
        return 0.0, 1.0
    change = float(np.polyfit(order, values, 1)[0]) * (n - 1)
    rho = abs(float(np.corrcoef(order, pd.Series(values).rank())[0, 1]))
    t = rho * math.sqrt((n - 2) / max(1 - rho**2, 1e-12))
    return change, 2 * float(stdtr(n - 2, -t))


def is_skewed(values: Values) -> bool:
    """Whether the values are plainly lopsided, so that indices built on a bell curve mislead."""
    if not np.ptp(values):
        return False
    skewness = float(np.mean(((values - values.mean()) / values.std()) ** 3))
    return abs(skewness) > max(0.5, 3 * math.sqrt(6 / len(values)))
