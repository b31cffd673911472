"""The name that a bench file gives each driver. A driver is imported only when it is named.

A driver is a class with a `Settings` model and `__init__(settings, connections)`.
"""

from drivers import cameras, captures, meters, relays, supplies

DRIVERS = {
    "supply": supplies.DRIVERS,
    "meter": meters.DRIVERS,
    "relays": relays.DRIVERS,
    "capture": captures.DRIVERS,
    "camera": cameras.DRIVERS,
    "die": {"led_die": "drivers.led_die:LedDie", "bare_card": "drivers.bare_card:BareCard"},
    "mesh": {"file": "drivers.data_file:DataFile"},
    "rolls": {"file": "drivers.data_file:DataFile", "by_hand": "drivers.by_hand:ByHand"},
    "puzzle": {"by_hand": "drivers.by_hand:ByHand"},
    "caliper": {"by_hand": "drivers.by_hand:Caliper"},
}
"""By role, and then by name."""

EXTRAS = {"gpiod": "pi", "RPi.GPIO": "rpi-gpio", "hid": "hid", "cv2": "vision"}
"""The extra of this package that installs each hardware library."""
