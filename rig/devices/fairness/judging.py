"""Whether a die's rolls are fair to within a tolerance, since no real die is perfect."""

import math
from dataclasses import dataclass, replace
from statistics import NormalDist
from typing import Literal

import numpy as np

from drivers.errors import InputError
from drivers.reading import Reading
from rig.devices.fairness.order import MIN_EXPECTED, Order, check_order
from rig.devices.fairness.rolls import Rolls

TOLERANCE = 0.005
RISK = 0.05
"""The chance that any face's interval misses its true share, and so of a wrong verdict."""
SIMULATIONS = 20_000

Verdict = Literal["FAIR", "BIASED", "INCONCLUSIVE"]


@dataclass(frozen=True)
class Face:
    face: int
    count: int
    share: float
    low: float
    high: float


@dataclass(frozen=True)
class Fairness:
    verdict: Verdict
    rolls: int
    sides: int
    tolerance: float
    chi_square: float
    p_value: float
    """The chance that a perfect die gives counts at least this uneven."""
    p_method: Literal["chi-square", "simulated"]
    faces: list[Face]
    order: Order | None
    """None for counts, and for too few rolls."""
    more_rolls: int | None
    """About how many would settle an INCONCLUSIVE verdict. None if more would not help."""

    @property
    def largest_bias(self) -> Reading:
        """How far the worst face's share is from even. The value is the middle of its bounds."""
        least, most = _bias_bounds(self.faces)
        advice = f"roll about {self.more_rolls:,} more" if self.more_rolls else "roll more"
        return Reading((least + most) / 2, (most - least) / 2, "", advice)

    @property
    def largest_bias_if_random(self) -> Reading:
        """As `largest_bias`, but unbounded if the order is not random, however even the counts."""
        if self.order and not self.order.random and self.verdict != "BIASED":
            advice = "the rolls are not in a random order; roll harder, and list them as they came"
            return replace(self.largest_bias, uncertainty=1.0, advice=advice)
        return self.largest_bias


def default_tolerance(sides: int) -> float:
    """Half a percentage point, or past a d20, a tenth of a face's share."""
    return min(TOLERANCE, 0.1 / sides)


def judge_fairness(rolls: Rolls, tolerance: float | None = None) -> Fairness:
    """Judges rolls. `tolerance` is a share: 0.005 lets a d6's faces come 16.17 to 17.17 %."""
    if tolerance is None:
        tolerance = default_tolerance(len(rolls.counts))
    if not 1e-6 <= tolerance < 1:
        raise InputError("the tolerance must lie between 0.0001 and 100 percentage points")
    if not (total := sum(rolls.counts)):
        raise InputError("there are no rolls to judge")
    faces, sides = face_shares(rolls.counts), len(rolls.counts)
    chi_square, p_value, method = _chi_square(rolls.counts)
    order = rolls.order if rolls.sequence is None else check_order(rolls.sequence)
    verdict = _verdict(faces, tolerance)
    more = _more_rolls(faces, tolerance, p_value) if verdict == "INCONCLUSIVE" else None
    if order and not order.random and verdict != "BIASED":
        verdict, more = "INCONCLUSIVE", None  # the intervals hold only for independent rolls
    return Fairness(
        verdict, total, sides, tolerance, chi_square, p_value, method, faces, order, more
    )


def face_shares(counts: tuple[int, ...]) -> list[Face]:
    """Clopper and Pearson's exact intervals, widened by Bonferroni's rule to hold all at once."""
    from scipy.special import betaincinv

    total, tail = sum(counts), RISK / len(counts) / 2

    def lowest(count: int) -> float:
        return float(betaincinv(count, total - count + 1, tail)) if count else 0.0

    return [
        Face(face, count, count / total, lowest(count), 1 - lowest(total - count))
        for face, count in enumerate(counts, start=1)
    ]


def _chi_square(counts: tuple[int, ...]) -> tuple[float, float, Literal["chi-square", "simulated"]]:
    from scipy.special import chdtrc

    sides, total, squares = len(counts), sum(counts), sum(count**2 for count in counts)
    statistic = (sides * squares - total**2) / total
    if total >= MIN_EXPECTED * sides:
        return statistic, float(chdtrc(sides - 1, statistic)), "chi-square"
    perfect = np.random.default_rng(0).multinomial(total, [1 / sides] * sides, SIMULATIONS)
    as_uneven = int(((perfect**2).sum(axis=1) >= squares).sum())
    return statistic, (as_uneven + 1) / (SIMULATIONS + 1), "simulated"


def _bias_bounds(faces: list[Face]) -> tuple[float, float]:
    even = 1 / len(faces)
    least = max(max(face.low - even, even - face.high, 0.0) for face in faces)
    return least, max(max(face.high - even, even - face.low) for face in faces)


def _verdict(faces: list[Face], tolerance: float) -> Verdict:
    least, most = _bias_bounds(faces)
    if least > tolerance:
        return "BIASED"
    return "FAIR" if most <= tolerance else "INCONCLUSIVE"


def _more_rolls(faces: list[Face], tolerance: float, p_value: float) -> int:
    """Takes the die as perfect while its counts allow that, and otherwise as it seems to be."""
    even, total = 1 / len(faces), sum(face.count for face in faces)
    errors = -NormalDist().inv_cdf(RISK * even / 2)
    if p_value < RISK:
        worst = max(abs(face.share - even) for face in faces)
        margin = max(abs(worst - tolerance), tolerance / 10)
    else:
        errors -= NormalDist().inv_cdf(0.2 * even / 2)  # room for chance, four times in five
        margin = tolerance
    more = max(even * (1 - even) * (errors / margin) ** 2 - total, total / 4, 10)
    return int(round(more, 1 - math.floor(math.log10(more))))
