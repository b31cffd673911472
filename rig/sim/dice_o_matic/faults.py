"""What can be wrong with the conveyor."""

from rig.sim.dice_o_matic.conveyor import Conveyor
from rig.sim.fault import Fault, setting

FAULTS = [
    Fault(
        "disc_slot_misaligned",
        "One slot of the disc is cut 3° out of place",
        setting(Conveyor, slot_error_degrees=3.0),
    ),
    Fault(
        "sync_bounce",
        "The gate chatters at the start of many pulses",
        setting(Conveyor, bounce_chance=0.3),
    ),
    Fault("sync_dropout", "The gate misses one pulse in 17", setting(Conveyor, drop_every=17)),
]
