"""Values that share one proof of the stimulus, and what becomes of them if that fails."""

from dataclasses import dataclass

from drivers.errors import BoardFault, RigError
from reports.verdicts import Verdict


@dataclass(eq=False)
class Batch:
    """The values that are recorded between two proofs."""

    failure: RigError | None = None
    """Why its values cannot be trusted. It may be found after some were recorded."""
    was_stopped: bool = False
    """Whether that is only a stop, which says nothing against the values before it."""

    def verdicts(self) -> dict[Verdict, Verdict]:
        """What its failure makes of each verdict. Only an overload is the board's own doing."""
        if isinstance(self.failure, BoardFault):
            return {Verdict.PASS: Verdict.INCONCLUSIVE}
        return dict.fromkeys((Verdict.PASS, Verdict.FAIL), Verdict.ERROR)

    @property
    def advice(self) -> str:
        """What to say beside each such value."""
        return f"its stimulus did not hold ({self.failure})"
