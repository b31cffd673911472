"""Repeatability and reproducibility, by both methods of AIAG's Measurement Systems Analysis.

A study is an array of parts × operators × trials. Results are standard deviations.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import fdtrc

from reports.statistics.ranges import d2, d2_single

Study = NDArray[np.float64]
POOL_ABOVE = 0.25
"""An interaction whose p-value is above this is counted as repeatability."""


@dataclass(frozen=True)
class Variation:
    """NaN is what the study cannot tell: with one operator, or one part."""

    repeatability: float
    reproducibility: float
    gauge: float
    parts: float
    total: float
    percent_gauge: float
    distinct_categories: int | None


class SumsOfSquares(NamedTuple):
    part: float
    operator: float
    interaction: float
    equipment: float


def average_and_range(study: Study) -> Variation:
    """The variation by ranges, which cannot see an interaction."""
    parts, _, trials = study.shape
    repeatability = float(np.ptp(study, axis=2).mean()) / d2(trials)
    between_operators = _from_range(study.mean(axis=(0, 2))) ** 2
    between_operators -= repeatability**2 / (parts * trials)
    between_parts = _from_range(study.mean(axis=(1, 2))) ** 2
    return _variation(study, repeatability**2, between_operators, between_parts)


def _from_range(means: Study) -> float:
    return float(np.ptp(means)) / d2_single(len(means)) if len(means) > 1 else 0.0


def sums_of_squares(study: Study) -> SumsOfSquares:
    centred = study - study.mean()
    part = centred.mean(axis=(1, 2), keepdims=True)
    operator = centred.mean(axis=(0, 2), keepdims=True)
    cell = centred.mean(axis=2, keepdims=True)
    effects = (part, operator, cell - part - operator, centred - cell)
    return SumsOfSquares(*(float(np.mean(effect**2)) * study.size for effect in effects))


def anova(study: Study) -> Variation:
    """The variation by two-way analysis of variance, with parts and operators random."""
    parts, operators, trials = study.shape
    squares = sums_of_squares(study)
    equipment, interaction = _error_terms(squares, parts, operators, trials)
    operator = (squares.operator / max(operators - 1, 1) - interaction) / (parts * trials)
    part = (squares.part / max(parts - 1, 1) - interaction) / (operators * trials)
    reproducibility = max(operator, 0) + max(interaction - equipment, 0) / trials
    return _variation(study, equipment, reproducibility, part)


def _error_terms(
    squares: SumsOfSquares, parts: int, operators: int, trials: int
) -> tuple[float, float]:
    """The mean squares of equipment and interaction, pooled unless the interaction is real."""
    crossed, within = (parts - 1) * (operators - 1), parts * operators * (trials - 1)
    if crossed:
        equipment, interaction = squares.equipment / within, squares.interaction / crossed
        if not equipment or fdtrc(crossed, within, interaction / equipment) <= POOL_ABOVE:
            return equipment, interaction
    pooled = (squares.equipment + squares.interaction) / (within + crossed)
    return pooled, pooled


def _variation(study: Study, equipment: float, operators: float, parts: float) -> Variation:
    """The variation, from three variances. An estimate below zero counts as zero."""
    gauge = math.sqrt(equipment + max(operators, 0))
    part = math.sqrt(max(parts, 0)) if study.shape[0] > 1 else math.nan
    total = math.hypot(gauge, part)
    # Trials that all agree show a coarse last digit, not a perfect gauge.
    resolved = bool(np.ptp(study, axis=(1, 2)).any()) and gauge > 0 and math.isfinite(part)
    return Variation(
        repeatability=math.sqrt(equipment),
        reproducibility=math.sqrt(max(operators, 0)) if study.shape[1] > 1 else math.nan,
        gauge=gauge,
        parts=part,
        total=total,
        percent_gauge=100 * gauge / total if resolved else math.nan,
        distinct_categories=max(1, int(1.41 * part / gauge)) if resolved else None,
    )
