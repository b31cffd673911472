"""Something wrong with the world. A fault never touches a plan, a limit or a driver."""

from collections.abc import Callable
from dataclasses import dataclass

from rig.sim.world import World


@dataclass(frozen=True)
class Fault:
    name: str
    description: str
    cause: Callable[[World], None]


def setting(part: type, **values: object) -> Callable[[World], None]:
    """A cause that changes attributes of one part of the world."""

    def cause(world: World) -> None:
        for name, value in values.items():
            getattr(world.part(part), name)  # a misspelt name must not make a fault harmless
            setattr(world.part(part), name, value)

    return cause
