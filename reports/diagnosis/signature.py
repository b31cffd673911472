"""All that one run says of a unit, in a form that can be compared with another's."""

import math
import re
from collections import Counter
from dataclasses import dataclass, field
from typing import Any, Self

from drivers.reading import COVERAGE_FACTOR
from drivers.units import base_unit, is_number, rescale
from reports.conditions import encode
from reports.run_record import advice_key
from reports.stored_run import Outcome, StoredRun
from reports.verdicts import Verdict

MAX_VALUES = 500
MAX_WORDS = 10
SKIPPED = "SKIPPED"


@dataclass
class Signature:
    """A value goes by its plan, its name and its conditions. One that is repeated is averaged."""

    values: dict[str, float] = field(default_factory=dict)
    """The values, in units with no prefix."""
    deviations: dict[str, float] = field(default_factory=dict)
    """The standard uncertainty of each."""
    symptoms: dict[str, str] = field(default_factory=dict)
    """What is no number: why each test was cut short, or "" if it was not; a text's verdict."""

    @classmethod
    def of(cls, run: StoredRun) -> Self:
        """The signature of a run, from its first 500 values."""
        signature, counts = cls(), Counter[str]()
        for row in run.rows():
            key = advice_key(row.plan, row.name, encode(row.conditions))
            if row.text is not None:
                signature._note(key, "FAIL" if row.verdict is Verdict.FAIL else "")
            elif is_number(row.value) and (key in counts or len(counts) < MAX_VALUES):
                counts[key] += 1
                mean = signature.values.get(key, 0.0)
                signature.values[key] = mean + (row.base_value - mean) / counts[key]
                expanded = rescale(row.uncertainty or 0.0, base_unit(row.unit)[0])
                signature.deviations[key] = min(expanded / COVERAGE_FACTOR, math.ldexp(1, 200))
        for test in run.tests():
            signature._note(f"{test.plan}::{test.test} {test.conditions}".rstrip(), _why(test))
        return signature

    @property
    def complaints(self) -> set[tuple[str, str]]:
        """The symptoms that no sound unit has."""
        return {(key, text) for key, text in self.symptoms.items() if text not in ("", SKIPPED)}

    def _note(self, key: str, symptom: str) -> None:
        """A repeat that went well does not undo one that did not."""
        if self.symptoms.get(key, "") in ("", SKIPPED):
            self.symptoms[key] = symptom


def settings_of(limits: dict[str, Any]) -> dict[str, Any]:
    """What in a limits document moves the values themselves: sweeps, settings and masks."""
    found = {}
    for name, entry in limits.items():
        if isinstance(entry, dict):
            for key, value in entry.items():
                ends = value.values() if isinstance(value, dict) else ()
                if not isinstance(value, dict) or any(_is_mask(end) for end in ends):
                    found[f"{name}.{key}"] = value
    return found


def _is_mask(end: object) -> bool:
    return isinstance(end, list) and bool(end) and isinstance(end[0], list)


def _why(test: Outcome) -> str:
    """The words of its reason, without the figures, which differ from unit to unit."""
    if test.outcome == SKIPPED:
        return SKIPPED
    if not test.failed_for_its_own_reason:
        return ""
    words = re.findall(r"\b[a-z_]{4,}\b", test.reason.partition(";")[0])
    return " ".join(words[:MAX_WORDS]) or test.outcome
