"""A dice cup, with whichever die is asked for."""

from typing import Any

from rig.bench.file import BenchFile
from rig.sim.world import World


class Cup:
    def __init__(self, world: World, file: BenchFile) -> None:
        self._shake = world.noise("cup")

    def advance(self, from_ns: int, until_ns: int) -> None:
        pass

    def answer(self, name: str, about: dict[str, Any]) -> str | None:
        if name != "rolls":
            return None
        return " ".join(str(self._shake.randint(1, about["sides"])) for _ in range(about["left"]))
