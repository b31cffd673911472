"""The Allan deviation: how steady a rate is over each span of time (NIST SP 1065, 5.2)."""

import math
from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike


def allan_deviation(
    phase: ArrayLike, interval: float, factors: Iterable[int], *, overlapping: bool = True
) -> list[float]:
    """At each of `factors` times `interval`, from time errors in seconds, one to an interval.

    A NaN is a gap, and only the terms that need it are left out.
    """
    errors = np.asarray(phase, dtype=float)
    deviations = []
    for factor in factors:
        bends = errors[2 * factor :] - 2 * errors[factor:-factor] + errors[: -2 * factor]
        squares = bends[:: 1 if overlapping else factor] ** 2
        terms = np.count_nonzero(~np.isnan(squares))
        variance = np.nansum(squares) / (2 * terms) if terms else math.nan
        deviations.append(math.sqrt(variance) / (factor * interval))
    return deviations
