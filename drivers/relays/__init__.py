"""Relay boards."""

DRIVERS = {
    "lcus": "drivers.relays.lcus:Lcus",
}
