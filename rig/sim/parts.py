"""The devices that stand on every simulated bench."""

from collections.abc import Callable

from rig.bench.file import BenchFile
from rig.sim.dice_o_matic.buckets import Buckets
from rig.sim.dice_o_matic.camera import Camera
from rig.sim.dice_o_matic.conveyor import Conveyor
from rig.sim.fair_dice.cup import Cup
from rig.sim.led_die.board import Board
from rig.sim.loopback import Jumper
from rig.sim.puzzle_die.printout import Printout
from rig.sim.rubiks_clock.gears import Gears
from rig.sim.world import Part, World

PARTS: list[Callable[[World, BenchFile], Part]] = [
    Board,
    Conveyor,
    Buckets,
    Camera,
    Jumper,
    Cup,
    Printout,
    Gears,
]
