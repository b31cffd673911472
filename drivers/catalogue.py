"""The name that a bench file gives each driver. A driver is imported only when it is named.

A driver is a class with a `Settings` model and `__init__(settings, connections)`.
"""

from drivers import captures, meters, relays, supplies

DRIVERS = {
    "supply": supplies.DRIVERS,
    "meter": meters.DRIVERS,
    "relays": relays.DRIVERS,
    "capture": captures.DRIVERS,
    "die": {"led_die": "drivers.led_die:LedDie"},
}
"""By role, and then by name."""

EXTRAS = {"gpiod": "pi", "RPi.GPIO": "rpi-gpio"}
"""The extra of this package that installs each hardware library."""
