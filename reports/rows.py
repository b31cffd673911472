"""One judged value, and the line that tells a person about it."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

from drivers.units import base_unit, engineering, is_number, rescale, with_uncertainty
from reports.conditions import Conditions, labelled
from reports.verdicts import Verdict

MAX_SHOWN = 200
NARROW_IT = "a smaller uncertainty would settle it"


@dataclass(slots=True)
class Row:
    """One recorded value with its limits and its verdict, as `record` returns it."""

    plan: str
    name: str
    conditions: Conditions
    value: float
    uncertainty: float | None
    """0 for an exact value, and None for a bare number."""
    unit: str
    low: float
    high: float
    verdict: Verdict
    advice: str
    condition_units: Mapping[str, str]
    text: str | None = None
    """What was recorded, if it was text. The value is then NaN."""
    expected: str = ""
    """A limit for text in words, or where a waveform does worst: `high mask at 1.2 ms`."""
    waveform: int = 0
    """The number of the stored waveform whose worst margin is this row's value, or 0."""
    budget: Mapping[str, float] | None = None
    """Each source's share of the uncertainty, largest first, if the run keeps it for this row."""
    doubt: str = ""
    """Why its PASS may rest on a mistake. The run is then not complete."""

    @property
    def base_value(self) -> float:
        """The value with no prefix, and as a plain ratio if it is in % or ppm."""
        return rescale(self.value, base_unit(self.unit)[0])

    @property
    def message(self) -> str:
        """The row in words, such as `ghost_current at vcc=2 V: 14.2 µA ± 0.1 µA, above 1 µA`."""
        return f"{self.label}: {', '.join(filter(None, [self.shown, self.finding]))}"

    @property
    def label(self) -> str:
        """The name with the conditions, such as `ghost_current at vcc=2 V`."""
        return labelled(self.name, self.conditions, self.condition_units)

    @property
    def shown(self) -> str:
        """The value, with enough digits to tell it from its limits."""
        if self.text is not None:
            return quoted(self.text)
        if self.waveform and not is_number(self.value):
            return "a waveform"
        margin = "margin " if self.expected else ""
        if not self.uncertainty:
            return margin + engineering(self.value, self.unit, self._digits)
        step = self._distance if self.verdict is Verdict.FAIL else math.inf
        return margin + with_uncertainty(self.value, self.uncertainty, self.unit, step)

    @property
    def finding(self) -> str:
        """Why it did not pass, such as `above 1 µA`, or nothing."""
        match self.verdict:
            case Verdict.FAIL if self.expected and self.text is None:
                return f"outside the {self.expected}"
            case Verdict.FAIL if self.text is not None:
                return f"expected {self.expected}"
            case Verdict.FAIL if self.low == self.high:
                return f"expected {self._end(self.low)}"
            case Verdict.FAIL if self.value > self.high:
                return f"above {self._end(self.high)}"
            case Verdict.FAIL:
                return f"below {self._end(self.low)}"
            case Verdict.INCONCLUSIVE:
                end = min(self.low, self.high, key=lambda end: abs(end - self.value))
                advice = self.advice or NARROW_IT
                limit = f"the {self.expected}" if self.expected else self._end(end)
                return f"too uncertain to tell from {limit}; {self._largest_source}{advice}"
            case Verdict.ERROR:
                return f"cannot be judged; {self.advice}" if self.advice else "cannot be judged"
        return ""

    @property
    def limits(self) -> str:
        """The limits as text, such as `≤ 1 µA` or `950 µs to 1.05 ms`."""
        if self.expected:
            return "mask" if self.text is None else self.expected
        if self.low == self.high:
            return f"= {self._end(self.low)}"
        if self.low == -math.inf:
            return "" if self.high == math.inf else f"≤ {self._end(self.high)}"
        if self.high == math.inf:
            return f"≥ {self._end(self.low)}"
        return f"{self._end(self.low)} to {self._end(self.high)}"

    @property
    def miss(self) -> str:
        """By how much a failed value lies outside its limits."""
        if self.verdict is not Verdict.FAIL or self.low == self.high or self.expected:
            return ""
        side = "over" if self.value > self.high else "under"
        return f"{engineering(self._distance, self.unit, digits=3)} {side}"

    @property
    def _largest_source(self) -> str:
        if not self.budget:
            return ""
        source, share = next(iter(self.budget.items()))
        return f"the largest source is {source} ({100 * share:.0f} %); "

    @property
    def _distance(self) -> float:
        return max(self.low - self.value, self.value - self.high)

    @property
    def _digits(self) -> int:
        """Seven, or as many as it takes for numbers that differ to look different."""
        numbers = {each for each in (self.value, self.low, self.high) if is_number(each)}
        enough = (n for n in range(7, 17) if len({f"{x:.{n}g}" for x in numbers}) == len(numbers))
        return next(enough, 17)

    def _end(self, limit: float) -> str:
        return engineering(limit, self.unit, self._digits)


def quoted(text: str) -> str:
    """Text for a message, cut if it is long, with its spaces and line ends plain to see."""
    return repr(text) if len(text) <= MAX_SHOWN else f"{text[:MAX_SHOWN]!r}…"
