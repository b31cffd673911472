"""Relay boards."""

DRIVERS = {
    "gpio": "drivers.relays.gpio:GpioRelays",
    "lcus": "drivers.relays.lcus:Lcus",
}
