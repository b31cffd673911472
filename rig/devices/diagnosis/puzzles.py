"""The faults of the two puzzles."""

from rig.devices.diagnosis.evidence import Sign

PUZZLE_DIE = [
    Sign("width_error", "high", "a bar is too wide", "puzzle_bar_swollen"),
    Sign("recess_error", "low", "a pip stands proud", "puzzle_pip_proud"),
    Sign("wrong_faces", "high", "the bars may be mirrored", "puzzle_mirrored"),
]

RUBIKS_CLOCK = [
    Sign(
        "wrong_table_entries",
        "high",
        "a pin is stuck, or a dial is loose",
        "clock_pin_stuck clock_dial_loose",
    ),
    Sign(
        "moves_to_disagree",
        "high",
        "a gear slips, or has backlash",
        "clock_gear_slipping clock_backlash",
    ),
]
