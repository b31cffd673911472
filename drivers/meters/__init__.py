"""Multimeters."""

DRIVERS = {
    "keysight_344xx": "drivers.meters.keysight_344xx:Keysight344xx",
}
