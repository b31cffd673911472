"""The Dice-O-Matic: a conveyor that rolls dice past a camera."""

from rig.bench.device import Command, Device, Simulated, StandardTable

MOTOR, LIGHTS, TRIGGER = "motor", "lights", "camera_trigger"
"""The names of the machine's relays."""
TABLE = "dice_o_matic"
"""The bench file's table of the machine's own figures."""
JAM_SECONDS = 0.94  # three periods of the original machine

DEVICE = Device(
    tables={
        "ir_sync": StandardTable("capture", [("sync",)]),
        TABLE: StandardTable(TABLE, defaults={"driver": "specified"}),
    },
    roles={TABLE: f"{__name__}.specification:SpecificationTable"},
    needs_pulses={MOTOR: {"capture": "ir_sync", "channel": "sync", "silence_seconds": JAM_SECONDS}},
    commands={
        "dice": Command("The Dice-O-Matic, and dice of any shape."),
        "dice roll": Command(
            "Run the Dice-O-Matic, and bank its rolls.", f"{__name__}.commands.roll:dice_roll"
        ),
        "dice bank": Command(
            "Keep, serve and deal the banked rolls.", f"{__name__}.commands.bank:dice_bank"
        ),
        "dice read": Command("Read the dice in pictures.", f"{__name__}.commands.read:dice_read"),
    },
    diagnosis=f"{__name__}.diagnosis:suspects",
    also_named=["dice_camera"],
    simulated=Simulated(
        parts=[
            "rig.sim.dice_o_matic.conveyor:Conveyor",
            "rig.sim.dice_o_matic.buckets:Buckets",
            "rig.sim.dice_o_matic.camera:Camera",
        ],
        roles=["camera"],
        faults={
            "rig.sim.dice_o_matic.faults:FAULTS": ["dice_o_matic"],
            "rig.sim.dice_o_matic.camera_faults:FAULTS": ["camera", "dice_o_matic"],
        },
        slow_faults=["rig.sim.dice_o_matic.camera_faults:SLOW_FAULTS"],
        served_modules={"cv2": "rig.sim.dice_o_matic.served_camera:opencv"},
    ),
)
