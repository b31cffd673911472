"""Scores the diagnosis on boards that its dictionary never saw.

Each has a new serial, new instruments, and a fault of a random size. The match's constants were
fixed before these boards were drawn.
"""

import os
import random
import shutil
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import pytest

from reports.diagnosis.matching import diagnose
from rig.bench.file import BenchFile
from rig.sim.board.design import Design
from rig.sim.coverage.survey import Survey
from rig.sim.coverage.trials import Trials

HERE = Path(__file__).parent
EXAMPLE = HERE.parents[3] / "examples/regulator"
SEED = 2


class Line:
    """Makes faulty boards, and keeps those that fail."""

    def __init__(self, folder, seed, parts=None):
        file = BenchFile.read(folder / "bench.toml")
        self._design, self.trials = Design.of(file), Trials(file, folder)
        faults = self._design.faults.items()
        self.faults = {name: fault for name, fault in faults if not parts or fault.part in parts}
        self._rng = random.Random(seed)

    def dictionary(self, units):
        """As `rig faults --save` makes it."""
        survey = Survey(self._design, self.trials, lambda items, *_: items)
        survey.run_sound(units)
        survey.run_faults(list(self.faults.values()), paths=True)
        return survey.dictionary()

    def any_fault(self):
        fault = self._rng.choice(list(self.faults.values()))
        return [fault.at(fault.size_at(self._rng.random()))]

    def two_of(self, singles):
        """Of two parts, and each large enough to have failed a board by itself."""
        while True:
            names = [faults[0] for faults, _ in self._rng.sample(singles, 2)]
            if len(self.parts(names)) == 2:
                return names

    def failing(self, count, draw):
        found = []
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            while missing := count - len(found):
                cases = [(draw(), self._rng.randrange(10**6, 10**9)) for _ in range(missing)]
                runs = pool.map(lambda c: self.trials.run(c[0], f"unit-{c[1]}", c[1]), cases)
                found += [(c[0], r.signature) for c, r in zip(cases, runs, strict=True) if r.plans]
        return found

    def parts(self, names):
        return {self.faults[name.partition("=")[0].lower()].part for name in names}

    def score(self, dictionary, boards):
        """A diagnosis is wrong if it names parts, and no faulty one is among them."""
        tally = Counter()
        for faults, signature in boards:
            named = self.parts(diagnose(dictionary, signature).candidates)
            tally["right" if named & self.parts(faults) else "wrong" if named else "unnamed"] += 1
            tally["candidates"] += len(named)
        return tally


def regulator(folder, _):
    return shutil.copytree(EXAMPLE, folder)


def amplifier(folder, outside_data):
    shutil.copytree(outside_data / "netlists/kicad_ce_amp_probe", folder)
    shutil.copytree(HERE / "amplifier", folder, dirs_exist_ok=True)
    shutil.copy(EXAMPLE / "conftest.py", folder)
    (folder / "plan.py.txt").rename(folder / "test_amplifier.py")
    return folder


@pytest.mark.study
def test_it_names_the_part_or_says_that_it_cannot(tmp_path, program, outside_data, study_size):
    program("ngspice")
    units, ones, twos = study_size((10, 10, 5), (40, 200, 100))
    for write in study_size([amplifier], [regulator, amplifier]):
        project = write(tmp_path / write.__name__, outside_data)
        line = Line(project, SEED, parts=study_size(["R1", "R3", "C1"], None))
        dictionary = line.dictionary(units)
        singles = line.failing(ones, line.any_fault)
        one = line.score(dictionary, singles)
        two = line.score(dictionary, line.failing(twos, partial(line.two_of, singles)))
        print(f"\n{project.name}: one fault, {dict(one)}; two faults, {dict(two)}")
        assert one["right"] >= 0.85 * ones
        assert one["wrong"] <= 0.03 * ones
        assert two["wrong"] <= 0.10 * twos
