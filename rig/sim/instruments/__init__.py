"""Simulated instruments. They are written from the makers' guides, apart from the drivers."""

COUNTERPARTS = {
    "rigol_dp800": "rig.sim.instruments.dp832:Dp832",
    "keysight_344xx": "rig.sim.instruments.truevolt:Truevolt",
    "lcus": "rig.sim.instruments.lcus:Lcus",
    "led_die": "rig.sim.led_die.board:serial_port",
}
"""For each driver, what to call with the world and the tables at one address."""
