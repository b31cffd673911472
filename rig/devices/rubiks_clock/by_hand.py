"""A real clock, worked and read by the operator."""

from rig.bench.operator import Operator
from rig.devices.rubiks_clock.model import Dials, Move

READ = (
    "Type the 9 front dials in reading order. Turn the clock round with 12 still on top, "
    "type those 9, and turn it back:"
)


class ClockByHand:
    def __init__(self, operator: Operator) -> None:
        self._operator = operator

    def turn(self, move: Move) -> None:
        (up, wheel), hours = move
        text = f"Seen from the front, {move}."
        self._operator.tell("clock_turn", text, up=list(up), wheel=wheel, hours=hours)

    def read(self) -> Dials:
        return self._operator.enter("clock_dials", READ, Dials.parse)
