"""What can be wrong with the die: its card, its controller's pins, and its program."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import combinations
from operator import attrgetter
from typing import Any

from rig.sim.fault import Fault, setting
from rig.sim.led_die.board import Board
from rig.sim.led_die.card import Card
from rig.sim.led_die.pins import Damage
from rig.sim.led_die.spinner import PICTURES, TABLE
from rig.sim.world import World

Cause = Callable[[World], None]


def _within(path: str, **values: object) -> Cause:
    """Changes attributes of a piece of the board, such as `model.spinner`."""

    def cause(world: World) -> None:
        piece = attrgetter(path)(world.part(Board))
        for name, value in values.items():
            getattr(piece, name)  # a misspelt name must not make a fault harmless
            setattr(piece, name, value)

    return cause


def _card(change: Callable[[Card], Card]) -> Cause:
    def cause(world: World) -> None:
        board = world.part(Board)
        board.card = change(board.card)

    return cause


def _leds(*numbers: int, **changes: Any) -> Cause:
    def change(card: Card) -> Card:
        for n in numbers:
            card = card.with_led(n, replace(card.leds[n - 1], **changes))
        return card

    return _card(change)


def _joint(ohms: float) -> Cause:
    return _card(lambda card: replace(card, vcc_ohms=ohms))


def _bridge(*pins: int) -> Cause:
    return _card(lambda card: replace(card, bridged=card.bridged | set(pins)))


def _table(old: str, new: str) -> Cause:
    table = TABLE.replace(bytes.fromhex(old), bytes.fromhex(new), 1)
    return _within("model.spinner", table=table)


def _picture(entry: int, *leds: int) -> Cause:
    return _within("model.spinner", pictures=PICTURES | {entry: frozenset(leds)})


def _of_the_card() -> Iterator[Fault]:
    yield Fault("card_absent", "The LED card is unplugged", setting(Board, card=Card.absent()))
    yield Fault("leaky_led", "20 kΩ leaks past LED 2", _leds(2, leak_ohms=20e3))
    yield Fault("led5_leaky", "500 Ω leaks past LED 5", _leds(5, leak_ohms=500.0))
    yield Fault("vcc_joint", "A joint of 35 Ω is in the card's vcc", _joint(35.0))
    yield Fault("high_pairs_open", "LEDs 1 and 3 are both open", _leds(1, 3, open=True))
    yield Fault("low_pairs_open", "LEDs 2 and 4 are both open", _leds(2, 4, open=True))
    for n in range(1, 10):
        for way in ("open", "shorted", "reversed"):
            yield Fault(f"led{n}_{way}", f"LED {n} is {way}", _leds(n, **{way: True}))
    for a, b in combinations(range(3), 2):
        yield Fault(f"p{a}_p{b}_bridged", f"Solder joins p{a} and p{b}", _bridge(a, b))


def _of_the_pins() -> Iterator[Fault]:
    for pin in range(3):
        for way, words in (
            ("stuck_high", "is stuck high"),
            ("stuck_low", "is stuck low"),
            ("dead", "never drives"),
        ):
            damage = Damage(**{way: 1 << pin})
            yield Fault(f"p{pin}_{way}", f"p{pin} {words}", setting(Board, damage=damage))
    yield Fault(
        "brown_out",
        "A cracked joint resets the controller whenever it drives an LED",
        setting(Board, browns_out=True),
    )
    yield Fault("pi_open", "Nothing reaches pi", _within("processor", pi_gain=0.0))
    yield Fault(
        "pi_leaky",
        "A leak from Vcc holds pi 0.2 V too high",
        _within("processor", pi_offset=0.2),
    )
    yield Fault(
        "servo_span_short",
        "The servo's pulse grows by only 0.7 ms from face 1 to face 6",
        _within("po_wire", servo_span_ns=700_000),
    )


def _of_the_program() -> Iterator[Fault]:
    model, spinner = partial(_within, "model"), partial(_within, "model.spinner")

    for pin in (0, 1):
        yield Fault(f"p{pin}_pulled_up", f"p{pin}'s pull-up is left on", model(pulled_up=1 << pin))
    yield Fault("pins_pulled_up", "All three pull-ups are left on", model(pulled_up=0b111))
    yield Fault("pi_pulled_up", "pi's pull-up is left on", model(pi_pulled_up=True))
    yield Fault(
        "face_lingers", "Below speed 16, a 6 stays four times as long", spinner(lingers={6: 4})
    )
    yield Fault("slow_clock", "The controller's clock runs 15 % slow", model(clock_ratio=0.85))
    yield Fault("fast_clock", "The controller's clock runs 20 % fast", model(clock_ratio=1.2))
    yield Fault(
        "channels_overlap",
        "A pin is released 150 µs after the next is driven",
        model(release_late_ns=150_000),
    )
    yield Fault("face_table_wrong", "The turned 3 is the upright one", _picture(0x13, 3, 5, 7))
    yield Fault(
        "shuffle_loaded", "A 6 stands in the table for one of the 1s", _table("1201", "1206")
    )
    yield Fault(
        "shuffle_repeats", "Two 4s stand together", _table("0302040513141506", "0302051304141506")
    )
    yield Fault(
        "shuffle_alternates", "The table goes 1 6 1 6", _table("12060501161511", "12050116110615")
    )
    yield Fault("spin_too_fast", "The accumulator overflows at 128", spinner(overflow=128))
    yield Fault("padding_missing", "No speed is padded", spinner(padded_from=256))
    yield Fault(
        "rest_rewinds",
        "At rest, the die goes back to the start of its table",
        spinner(rewinds_at_rest=True),
    )
    levels = {1: 0, 2: 0.2, 3: 0.4, 4: 0.7, 5: 0.8, 6: 1}
    yield Fault("po_level_off", "po sends a 4 as 70 %", _within("model.po", levels=levels))


FAULTS = [*_of_the_card(), *_of_the_pins(), *_of_the_program()]
