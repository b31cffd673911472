"""A gear for each dial, and an idler on each pin. Whatever meshes with a wheel turns with it.

A place is (right, up) from the centre, and a turn is clockwise, both as seen from the front.
"""

from itertools import product
from typing import Any

from rig.bench.file import BenchFile
from rig.sim.world import World

Gear = tuple[str, int, int]

QUARTERS = {"UL": (-1, 1), "UR": (1, 1), "DL": (-1, -1), "DR": (1, -1)}
SIDES = ("front", "back")
STRAIN_HOURS = 4


class Gears:
    def __init__(self, world: World, file: BenchFile) -> None:
        self.stuck_up: set[str] = set()
        self.loose: set[Gear] = set()
        self.slipping: set[Gear] = set()
        """These jump a tooth in a long turn."""
        self.slack: set[Gear] = set()
        """These lose a step when they change direction."""
        self._angles = dict.fromkeys(product(SIDES, (-1, 0, 1), (-1, 0, 1)), 0)
        self._last_way: dict[Gear, int] = {}
        shuffle = world.spread("rubiks_clock")
        for _ in range(30):
            up = set(shuffle.sample(sorted(QUARTERS), shuffle.randrange(5)))
            self._turn(up, shuffle.choice(sorted(QUARTERS)), shuffle.randrange(1, 12))

    def advance(self, from_ns: int, until_ns: int) -> None:
        pass

    def answer(self, name: str, about: dict[str, Any]) -> str | None:
        if name == "clock_turn":
            self._turn(set(about["up"]) | self.stuck_up, about["wheel"], about["hours"])
            return ""
        return self._dials() if name == "clock_dials" else None

    def _turn(self, up: set[str], wheel: str, hours: int) -> None:
        way = 1 if hours > 0 else -1
        for gear in _meshed_with(wheel, up) - self.loose:
            slips = gear in self.slipping and abs(hours) >= STRAIN_HOURS
            lags = gear in self.slack and self._last_way.get(gear) == -way
            self._angles[gear] += hours - way * (slips + lags)
            self._last_way[gear] = way

    def _dials(self) -> str:
        """From behind, left and right change places, and so do the two ways round."""
        return " ".join(
            str(self._angles[side, right * mirror, up] * mirror % 12 or 12)
            for side, mirror in zip(SIDES, (1, -1), strict=True)
            for up, right in product((1, 0, -1), (-1, 0, 1))
        )


def _meshed_with(wheel: str, up: set[str]) -> set[Gear]:
    axles = [{(side, x, y) for side in SIDES} for x, y in QUARTERS.values()]
    idlers = [
        set(product(["front" if pin in up else "back"], (0, x), (0, y)))
        for pin, (x, y) in QUARTERS.items()
    ]
    turning, before = {("front", *QUARTERS[wheel])}, 0
    while len(turning) > before:
        before = len(turning)
        turning = turning.union(*(link for link in axles + idlers if link & turning))
    return turning
