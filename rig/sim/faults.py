"""Every fault that `--fault` can name."""

from drivers.errors import InputError, suggest
from rig.sim import bench_faults
from rig.sim.dice_o_matic import camera_faults
from rig.sim.dice_o_matic import faults as conveyor_faults
from rig.sim.fault import Fault
from rig.sim.led_die import faults as die_faults
from rig.sim.puzzle_die import faults as puzzle_faults
from rig.sim.rubiks_clock import faults as clock_faults

DEVICE_FAULTS = [
    *die_faults.FAULTS,
    *conveyor_faults.FAULTS,
    *camera_faults.FAULTS,
    *puzzle_faults.FAULTS,
    *clock_faults.FAULTS,
]
"""A plan must FAIL on each. A fault of the bench is ridden out, or else is an ERROR."""

_BY_NAME = {fault.name: fault for fault in [*DEVICE_FAULTS, *bench_faults.FAULTS]}


def find_fault(name: str) -> Fault:
    if name.lower() not in _BY_NAME:
        raise InputError(f"there is no fault {name!r}; {suggest(name, _BY_NAME)}")
    return _BY_NAME[name.lower()]
