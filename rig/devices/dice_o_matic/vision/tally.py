"""Counts what a reader refuses. If one value fails more often, the rolls that remain are biased."""

import math
from collections import Counter
from dataclasses import dataclass, field

from drivers.reading import Reading
from rig.devices.dice_o_matic.vision.frame_result import PLACES, VALUES, Doubt, FrameResult

WARNING_P = 0.001
Z = 1.96


@dataclass
class Tally:
    places: int = PLACES
    """The most dice that a bucket holds."""
    pictures: int = 0
    empty: int = 0
    refusals: Counter[Doubt] = field(default_factory=Counter)
    """Pictures, by the reason for dropping each."""
    doubts: Counter[Doubt] = field(default_factory=Counter)
    """Dice, by what was wrong with each."""
    dice: int = 0
    read: Counter[int] = field(default_factory=Counter)
    suspected: Counter[int] = field(default_factory=Counter)
    """Doubted dice, by the value that each seemed to show."""

    def add(self, frame_result: FrameResult) -> None:
        self.pictures += 1
        self.empty += frame_result.empty
        self.dice += len(frame_result.dice)
        self.read.update(frame_result.faces)
        if frame_result.refusal:
            self.refusals[frame_result.refusal] += 1
        for die in frame_result.dice:
            if die.doubt:
                self.doubts[die.doubt] += 1
                self.suspected.update([die.value] if die.value else [])

    @property
    def refused(self) -> int:
        return self.refusals.total()

    @property
    def rolls(self) -> int:
        return self.read.total()

    @property
    def refused_share(self) -> Reading:
        return _share(self.refused, self.pictures)

    def doubted_share(self, *doubts: Doubt) -> Reading:
        return _share(sum(self.doubts[doubt] for doubt in doubts), self.dice)

    @property
    def dice_per_bucket(self) -> Reading:
        """The mean count, as uncertain as if each of a bucket's places were taken by chance."""
        fill = _share(min(self.dice, self.places * self.pictures), self.places * self.pictures)
        return self.places * fill

    def favouritism(self) -> str:
        """A warning in words, if the doubts plainly favour a value."""
        if (p := self.favour_p()) >= WARNING_P:
            return ""
        value = min(VALUES, key=self._excess_p)
        return (
            f"{self.suspected[value]} of {self.suspected.total()} doubted dice seem to show "
            f"{value} (p = {p:.1g}), so the rolls that remain have too few; look at those dice"
        )

    def favour_p(self) -> float:
        """The chance of doubts this uneven, if they take no notice of the value.

        It is Fisher's exact test of each value against the rest, with Bonferroni's correction.
        """
        return min(1.0, len(VALUES) * min(map(self._excess_p, VALUES)))

    def _excess_p(self, value: int) -> float:
        doubted, showing = self.suspected.total(), self.read[value] + self.suspected[value]
        others = self.rolls + doubted - showing
        all_ways = _log_ways(showing + others, doubted)
        return sum(
            math.exp(_log_ways(showing, k) + _log_ways(others, doubted - k) - all_ways)
            for k in range(self.suspected[value], min(doubted, showing) + 1)
        )


def _share(count: int, total: int) -> Reading:
    """A share, with the longer side of Wilson's interval, which stays honest at a count of 0."""
    middle = (count + Z**2 / 2) / (total + Z**2)
    half = Z * math.sqrt(count * (total - count) / total + Z**2 / 4) / (total + Z**2)
    return Reading(count / total, half + abs(middle - count / total), "", "watch for longer")


def _log_ways(total: int, chosen: int) -> float:
    return math.lgamma(total + 1) - math.lgamma(chosen + 1) - math.lgamma(total - chosen + 1)
