"""The standard tables of a bench file, and the role of each."""

STANDARD_ROLES = {
    "supply": "supply",
    "meter": "meter",
    "die": "die",
    "die_probe": "capture",
    "die_input": "supply",
    "die_output": "capture",
    "relays": "relays",
    "ir_sync": "capture",
    "camera": "camera",
    "pulse_out": "relays",
    "pulse_in": "capture",
    "mesh": "mesh",
    "rolls": "rolls",
    "puzzle_die": "puzzle",
    "caliper": "caliper",
    "rubiks_clock": "puzzle",
}

CHANNEL_FORMS: dict[str, list[tuple[str, ...]]] = {
    "ir_sync": [("sync",)],
    "die_output": [("po",)],
    "die_probe": [
        ("a", "b", "c", "d", "e"),
        ("p0", "p1", "p2"),
        ("v0", "v1", "v2", "d0", "d1", "d2"),
    ],
}
"""The channels that each standard capture must have, in their order."""
