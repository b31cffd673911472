"""How one unit of an instrument is wrong: a fixed gain and offset inside its specification."""

from rig.sim.world import World


class Imperfection:
    def __init__(
        self, world: World, of: str, percent: float, offset: float, step: float = 0
    ) -> None:
        self._rng, self._step = world.noise(of), step
        rng = world.calibration(of)
        self._gain = 1 + rng.uniform(-0.9, 0.9) * percent / 100
        self._offset = rng.uniform(-0.9, 0.9) * offset
        self._noise = offset / 50

    def output(self, setting: float) -> float:
        return setting * self._gain + self._offset

    def reading(self, truth: float) -> float:
        value = self.output(truth) + self._rng.gauss(0, self._noise)
        return round(value / self._step) * self._step if self._step else value
