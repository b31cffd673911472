"""Judges a waveform against a mask: limits that change with time."""

import math
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from drivers.units import OVERLOAD, engineering
from reports.limits_file import Mask
from reports.limits_matching import Limit
from reports.verdicts import Verdict, decide

Floats = NDArray[np.float64]

MAX_OVERRUN = 200
"""How many times longer than its masks a waveform may last. Times in ms give 1,000 or more."""


class Margin(NamedTuple):
    """How far inside its mask a waveform stays, at its worst sample. Outside, it is negative."""

    verdict: Verdict
    value: float = math.nan
    uncertainty: float | None = None
    where: str = ""
    """The place in words, such as `high mask at 1.2 ms`."""
    advice: str = ""
    time: float | None = None


@dataclass(frozen=True)
class MaskedTrace:
    """A waveform and its masks, in one unit. Times are in seconds, and a mask may be empty."""

    times: Floats
    values: Floats
    uncertainties: Floats
    unit: str
    low: Mask
    high: Mask

    @classmethod
    def of(cls, waveform: Any, limit: Limit) -> Self:
        """The waveform and its mask, in the limit's unit.

        An end that is one number is a level mask over the whole trace.
        """
        times, scale = waveform.times, float(limit.scale or 1)
        values, uncertainties = waveform.values * scale, waveform.uncertainties * scale
        if limit.mistake:
            return cls(times, values, uncertainties, waveform.unit, (), ())
        low, high = (
            mask or (() if math.isinf(end) else ((float(times[0]), end), (float(times[-1]), end)))
            for mask, end in ((limit.low_mask, limit.low), (limit.high_mask, limit.high))
        )
        return cls(times, values, uncertainties, limit.unit or waveform.unit, low, high)

    def worst_margin(self, *, simple: bool = False) -> Margin:
        """Each sample within a mask's times is judged as a single value would be."""
        masks = {side: mask for side, mask in (("low", self.low), ("high", self.high)) if mask}
        if not masks:
            return Margin(Verdict.INFO)
        ends = {side: self._levels(mask, side) for side, mask in masks.items()}
        if len(ends) == 2 and (crossed := self.times[ends["low"] > ends["high"]]).size:
            advice = f"the low mask is above the high one at {_time(crossed[0])}; change one"
            return Margin(Verdict.ERROR, advice=advice)
        margins = [self._margin(side, levels, simple) for side, levels in ends.items()]
        order = (Verdict.FAIL, Verdict.ERROR, Verdict.INCONCLUSIVE, Verdict.PASS)
        worst = min(margins, key=lambda margin: (order.index(margin.verdict), margin.value))
        gap = next(filter(None, map(self._unseen, masks.values())), self._overrun())
        if gap and worst.verdict is not Verdict.FAIL:
            return worst._replace(verdict=Verdict.ERROR, advice=gap)
        return worst

    def _levels(self, mask: Mask, side: str) -> Floats:
        """The mask at each sample, and NaN outside its times. At a step, the stricter holds."""
        stricter = np.fmax if side == "low" else np.fmin
        levels = np.full(len(self.times), math.nan)
        for (start, first), (stop, last) in pairwise(mask):
            inside = slice(self.times.searchsorted(start), self.times.searchsorted(stop, "right"))
            if start < stop:
                line = np.interp(self.times[inside], (start, stop), (first, last))
                levels[inside] = stricter(levels[inside], line)
        return levels

    def _margin(self, side: str, levels: Floats, simple: bool) -> Margin:
        judged = np.flatnonzero(~np.isnan(levels) & (np.abs(self.values) < OVERLOAD))
        if not judged.size:
            return Margin(Verdict.ERROR, advice=f"the waveform has no value under its {side} mask")
        margins = (self.values - levels)[judged] * (1 if side == "low" else -1)
        spreads = self.uncertainties[judged]
        guards = np.where(np.isinf(spreads) | (not simple), spreads, 0)
        failing = margins + guards < 0
        ranks = np.where(failing, margins, math.inf) if failing.any() else margins - guards
        at = int(ranks.argmin())
        margin, spread, time = float(margins[at]), float(spreads[at]), float(self.times[judged[at]])
        verdict = decide(margin, spread, 0, math.inf, simple=simple)
        advice = "it is clipped there: capture it on a wider range" if math.isinf(spread) else ""
        if verdict is not Verdict.FAIL and judged.size < np.count_nonzero(~np.isnan(levels)):
            verdict, advice = Verdict.ERROR, f"some samples under its {side} mask have no value"
        return Margin(verdict, margin, spread, f"{side} mask at {_time(time)}", advice, time)

    def _overrun(self) -> str:
        """Why the times seem not to be in seconds, if nearly all of them lie beyond the masks."""
        ends = float(self.times[0]), float(self.times[-1])
        spans = {(mask[0][0], mask[-1][0]) for mask in (self.low, self.high) if mask} - {ends}
        reach = max((abs(time) for span in spans for time in span), default=math.inf)
        if max(map(abs, ends)) <= MAX_OVERRUN * reach:
            return ""
        return (
            f"it lasts from {_time(ends[0])} to {_time(ends[1])}, and its mask only reaches "
            f"{_time(reach)}; give its times in seconds, or cut it with between()"
        )

    def _unseen(self, mask: Mask) -> str:
        """What part of a mask the samples do not show, which therefore cannot pass."""
        times = self.times
        # A record of n samples that is asked to last to the mask's end stops one interval short.
        slack = 1.001 * float(np.median(np.diff(times)))
        if mask[0][0] < times[0] - slack or times[-1] + slack < mask[-1][0]:
            return (
                f"its mask is from {_time(mask[0][0])} to {_time(mask[-1][0])}, and the waveform "
                f"only from {_time(times[0])} to {_time(times[-1])}; capture all of it"
            )
        for (start, _), (stop, _) in pairwise(mask):
            if start < stop and times.searchsorted(start) == times.searchsorted(stop, "right"):
                return f"it has no sample from {_time(start)} to {_time(stop)}; sample it faster"
        return ""


def _time(seconds: float) -> str:
    return engineering(float(seconds), "s", digits=6)
