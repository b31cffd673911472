"""What a survey found, for the terminal, the page and `--json` alike."""

import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any, Literal, Self

from reports.diagnosis import Diagnosis
from reports.diagnosis.dictionary import FaultDictionary
from reports.diagnosis.matching import diagnose
from reports.verdicts import Verdict
from rig.sim.coverage.survey import Survey, Surveyed

Outcome = Literal["caught", "escaped", "unclear"]
"""A fault is unclear if its run neither passes nor has a plan that FAILs."""


@dataclass(frozen=True)
class Finding:
    """What the plans made of one fault, at the size that its bare name means."""

    name: str
    part: str
    description: str
    outcome: Outcome
    accepted: bool
    caught_by: list[str]
    """The plans that FAIL."""
    quantities: list[str]
    """The values that FAIL, as `plan.name`."""
    reason: str
    """Why it did not pass, if no value shows that."""
    smallest_caught: float | None
    """For a part off its value: the least drift that is caught, as a signed share."""
    diagnosis: str
    candidates: list[str]

    @property
    def is_open(self) -> bool:
        """Whether the user has yet to catch it, or to accept it."""
        return self.outcome != "caught" and not self.accepted

    @property
    def label(self) -> str:
        """Its outcome, in capitals if it is open."""
        if self.outcome == "caught":
            return "caught"
        return f"{self.outcome}, accepted" if self.accepted else self.outcome.upper()

    @property
    def drift(self) -> str:
        """The least drift that was caught, as text such as `+3.1 %`."""
        if self.smallest_caught is None:
            return ""
        return f"{float(f'{self.smallest_caught * 100:.2g}'):+g} %"


@dataclass(frozen=True)
class YieldLoss:
    """How the plans judge sound units, each with its own parts and instruments."""

    units: int
    failed: int
    unclear: int
    """Those that were INCONCLUSIVE, or an ERROR."""
    reasons: list[str]
    """A few of them."""

    @property
    def sentence(self) -> str:
        """The loss in words, with the upper end of Wilson's one-sided 95 % interval."""
        lost, z = self.failed + self.unclear, 1.645
        reach = z * math.sqrt(lost * (1 - lost / self.units) + z * z / 4)
        most = (lost + z * z / 2 + reach) / (self.units + z * z)
        unclear = f", and leave {self.unclear} unclear" if self.unclear else ""
        return (
            f"The limits fail {self.failed} of {self.units} sound boards{unclear}: "
            f"the loss is at most {math.ceil(most * 100)} %, with 95 % confidence."
        )


@dataclass(frozen=True)
class Coverage:
    board: str
    faults: list[Finding]
    yield_loss: YieldLoss | None
    """None if all units are alike, as those of a netlist with no `tolerance` are."""

    @classmethod
    def of(
        cls, board: str, survey: Survey, accepted: Mapping[str, bool], known: FaultDictionary | None
    ) -> Self:
        """With a dictionary, each caught fault also gets the diagnosis that its run would get.

        `accepted` says of each accepted fault whether it was named in full, with no `*`.
        """
        findings = [_finding(each, accepted, known) for each in survey.faults]
        lost = [run for run in survey.sound if run.verdict is not Verdict.PASS]
        failed = sum(bool(run.plans) for run in lost)
        reasons = [run.reason for run in lost[:3]]
        loss = YieldLoss(len(survey.sound), failed, len(lost) - failed, reasons)
        return cls(board, findings, loss if survey.sound and survey.design.spreads else None)

    @property
    def sentence(self) -> str:
        """The total in words: `41 of 52 faults are caught. Of the other 11, you accept 9.`"""
        missed = [fault for fault in self.faults if fault.outcome != "caught"]
        caught = f"{len(self.faults) - len(missed)} of {len(self.faults)} faults are caught"
        accepted = sum(fault.accepted for fault in missed)
        return (
            f"{caught}. Of the other {len(missed)}, you accept {accepted}."
            if missed
            else f"{caught}."
        )

    @property
    def needless(self) -> list[str]:
        """The accepted escapes that are caught after all."""
        return [f.name for f in self.faults if f.accepted and f.outcome == "caught"]

    def as_data(self) -> dict[str, Any]:
        """The report as `--json` prints it."""
        escapes = [fault.name for fault in self.faults if fault.outcome != "caught"]
        return {"version": 1, "source": "simulated", **asdict(self), "escapes": escapes}


def _finding(
    found: Surveyed, accepted: Mapping[str, bool], known: FaultDictionary | None
) -> Finding:
    fault, run, smallest = found.growth.fault, found.growth.usual, found.smallest_caught
    passed: Outcome = "escaped" if run.verdict is Verdict.PASS else "unclear"
    diagnosis = diagnose(known, run.signature) if known and run.plans else Diagnosis(text="")
    drift = f", by {fault.spell(fault.usual).lstrip('+−')}" if fault.is_drift else ""
    return Finding(
        name=fault.name,
        part=fault.part,
        description=fault.description + drift,
        outcome="caught" if run.plans else passed,
        accepted=accepted.get(fault.name, False) if run.plans else fault.name in accepted,
        caught_by=run.plans,
        quantities=run.quantities,
        reason="" if run.quantities else run.reason,
        smallest_caught=-smallest if smallest and fault.kind == "low" else smallest,
        diagnosis=diagnosis.text,
        candidates=list(diagnosis.candidates),
    )
