"""Runs a user's plans on sound units of their board, and on each of its faults."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial

from drivers.errors import BenchError
from reports.diagnosis.dictionary import FaultDictionary, FaultPath, Point, digests, point_of
from reports.diagnosis.matching import spread_of
from reports.verdicts import Verdict
from rig.sim.board.design import Design
from rig.sim.board.faults import PartFault
from rig.sim.coverage.growth import Growth
from rig.sim.coverage.trials import Progress, Trial, Trials


@dataclass
class Surveyed:
    """One fault."""

    growth: Growth
    smallest_caught: float | None
    """The least drift that fails a plan, for a part that is off its value."""


class Survey:
    """Raises BenchError unless a unit with no fault, and each part at its value, passes."""

    def __init__(self, design: Design, trials: Trials, progress: Progress) -> None:
        self.design, self.trials, self._progress = design, trials, progress
        if (nominal := trials.nominal).verdict is not Verdict.PASS:
            raise BenchError(
                f"with no fault at all the run is {nominal.verdict}, so mend that first: "
                + nominal.reason
            )
        self.sound: list[Trial] = []
        self.faults: list[Surveyed] = []

    def run_sound(self, units: int) -> None:
        """Each has its own parts and instruments.

        Their serials are sound-1, sound-2 and so on, and their seeds 1, 2 and so on.
        """
        tasks = [partial(self.trials.run, (), f"sound-{n}", n) for n in range(1, units + 1)]
        self.sound = self.trials.in_parallel("Sound units", tasks, self._progress)

    def run_faults(self, faults: Sequence[PartFault], *, paths: bool) -> None:
        """With `paths`, each is run at enough sizes for a dictionary. Run sound units first."""
        deviations = self._deviations() if paths else None
        tasks = [partial(self._one, fault, deviations) for fault in faults]
        self.faults = self.trials.in_parallel("Faults", tasks, self._progress)

    def dictionary(self) -> FaultDictionary:
        """The fault dictionary, to be saved in the plans' folder."""
        nominal = self.trials.nominal
        runs = [run for each in self.faults for run in each.growth.runs.values()]
        keys = list(dict.fromkeys(k for run in [nominal, *runs] for k in run.signature.values))
        paths = [
            FaultPath(
                name=growth.fault.name,
                part=growth.fault.part,
                description=growth.fault.description,
                gradual=growth.fault.kind != "whole",
                points=points,
            )
            for growth in (each.growth for each in self.faults)
            if (points := self._points(sorted(growth.runs.items()), keys))
        ]
        return FaultDictionary(
            files=digests([*self.design.files, *self.trials.files], self.trials.folder),
            settings=nominal.settings,
            keys=keys,
            nominal=point_of(nominal.signature, keys, None),
            sound=self._points([(0, run) for run in self.sound], keys),
            faults=paths,
        )

    def _points(self, runs: Iterable[tuple[float, Trial]], keys: list[str]) -> list[Point]:
        """A point for each of these trials in which any plan ran."""
        nominal = self.trials.nominal.signature
        return [point_of(r.signature, keys, nominal, at) for at, r in runs if r.signature.symptoms]

    def _deviations(self) -> dict[str, float]:
        values = self.trials.nominal.signature.values
        sound = self._points([(0, run) for run in self.sound], list(values))
        spread = spread_of(list(values.values()), sound)
        return dict(zip(values, spread.diagonal() ** 0.5, strict=True))

    def _one(self, fault: PartFault, deviations: dict[str, float] | None) -> Surveyed:
        growth = Growth(fault, self.trials)
        smallest = growth.smallest_caught() if fault.is_drift else None
        if deviations is not None:
            growth.trace(deviations)
        return Surveyed(growth, smallest)
