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
    Fault(
        "disc_eccentric",
        "The disc sits off its shaft by 4 % of its radius",
        setting(Conveyor, eccentricity=0.04),
    ),
    Fault(
        "motor_hunting",
        "The motor's speed swings by 3 %, every 2.5 s",
        setting(Conveyor, hunting=0.03),
    ),
    Fault(
        "chain_stiff_link",
        "Once a lap, a stiff link takes 15 % off the speed",
        setting(Conveyor, stiff_link=0.15),
    ),
    Fault(
        "clutch_slipping",
        "The coupling slips, and loses a quarter of the speed",
        setting(Conveyor, slip=0.25),
    ),
    Fault(
        "conveyor_jam",
        "A die wedges the chain, 30 buckets after each start",
        setting(Conveyor, jams_after=30),
    ),
    Fault(
        "motor_runs_on",
        "The worm drive is worn, and the chain coasts five times as far",
        setting(Conveyor, coast_seconds=0.4),
    ),
    Fault(
        "lights_relay_stuck",
        "The lights' contacts weld when they close",
        lambda world: world.welded.add("lights"),
    ),
]
