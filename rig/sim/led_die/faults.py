"""What can be wrong with the die."""

from dataclasses import replace

from rig.sim.fault import Fault, setting
from rig.sim.led_die.board import Board
from rig.sim.led_die.card import Card
from rig.sim.world import World


def _leak(world: World) -> None:
    board = world.part(Board)
    board.card = board.card.with_led(2, replace(board.card.leds[1], leak_ohms=20e3))


def _slow_clock(world: World) -> None:
    world.part(Board).model.clock_ratio = 0.85


def _overlap(world: World) -> None:
    world.part(Board).model.release_late_ns = 150_000


FAULTS = [
    Fault("leaky_led", "20 kΩ leaks past LED 2", _leak),
    Fault("card_absent", "The LED card is unplugged", setting(Board, card=Card.absent())),
    Fault("slow_clock", "The controller's clock runs 15 % slow", _slow_clock),
    Fault("channels_overlap", "A pin is released 150 µs after the next is driven", _overlap),
]
