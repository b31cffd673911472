"""The Dice-O-Matic's faults. The conveyor comes first, since the pictures depend on it."""

from collections.abc import Iterator

from rig.devices.diagnosis.evidence import Evidence, Sign, Suspect

STOPS = {
    "jam: ": Suspect("the chain is jammed", ("conveyor_jam",)),
    "dark; check the lights": Suspect(
        "the lights are dead or dim", ("lights_failed", "lights_dim")
    ),
    "stalled on the ramp": Suspect("no dice reach the buckets", ("hopper_starved",)),
}
"""By the words with which the machine stopped a test."""

SIGNS = [
    Sign("trigger_period", "high", "the coupling slips", "clutch_slipping"),
    Sign("triggers_missed", "high", "the gate misses pulses", "sync_dropout"),
    Sign("triggers_extra", "high", "the gate chatters", "sync_bounce"),
    Sign(
        "trigger_slot_offset",
        "high",
        "a slot is out of place, or the disc is off centre",
        "disc_slot_misaligned disc_eccentric",
    ),
    Sign(
        "trigger_jitter_rms",
        "high",
        "the motor hunts, or the chain has a stiff link",
        "motor_hunting chain_stiff_link",
    ),
    Sign("buckets_after_jam", "high", "the chain coasts too far", "motor_runs_on"),
    Sign("lit_pictures_lights_off", "high", "the lights' relay is stuck", "lights_relay_stuck"),
    Sign("pictures_missing", "high", "frames are lost from the camera", "frames_dropped"),
    Sign("row_offset", "high", "the camera fires late", "trigger_late"),
    Sign("edge_blur", "high", "the exposure is too long", "exposure_long"),
    Sign("dice_cocked", "high", "the flaps do not settle the dice", "flaps_worn"),
    Sign("refusals_even_p", "low", "the paint of one value is worn", "paint_worn"),
    Sign("even_counts_p", "low", "the dice are loaded", "dice_loaded"),
]


def suspects(seen: Evidence) -> Iterator[Suspect]:
    yield from (suspect for words, suspect in STOPS.items() if seen.stopped_by(words))
    yield from seen.showing(SIGNS)
