"""What can be wrong with a printed puzzle die."""

from rig.sim.fault import Fault, setting
from rig.sim.puzzle_die.printout import Printout

FAULTS = [
    Fault(
        "puzzle_bar_swollen",
        "Bar 4 of the puzzle is printed 0.9 mm too wide",
        setting(Printout, too_wide={"4": 0.9}),
    ),
    Fault(
        "puzzle_pip_proud",
        "A pip in bar 6 of the puzzle sits on 1.4 mm of glue",
        setting(Printout, glue={"6": 1.4}),
    ),
    Fault("puzzle_mirrored", "The slicer mirrored every bar", setting(Printout, mirrored=True)),
]
