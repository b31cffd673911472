"""What can be wrong with a Rubik's Clock."""

from rig.sim.fault import Fault, setting
from rig.sim.rubiks_clock.gears import Gears

FAULTS = [
    Fault(
        "clock_pin_stuck",
        "The clock's upper right pin does not go down",
        setting(Gears, stuck_up={"UR"}),
    ),
    Fault(
        "clock_gear_slipping",
        "The clock's front centre gear jumps a tooth in a turn of four hours or more",
        setting(Gears, slipping={("front", 0, 0)}),
    ),
    Fault(
        "clock_backlash",
        "The clock's back top gear loses a step whenever it changes direction",
        setting(Gears, slack={("back", 0, 1)}),
    ),
    Fault(
        "clock_dial_loose",
        "One of the clock's back corner dials has come off its axle",
        setting(Gears, loose={("back", -1, 1)}),
    ),
]
