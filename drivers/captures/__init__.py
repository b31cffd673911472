"""Instruments that capture edges."""

DRIVERS = {
    "gpiod": "drivers.captures.gpiod:GpiodCapture",
    "rpi_gpio": "drivers.captures.rpi_gpio:RpiGpioCapture",
}
