"""Instruments that capture edges."""

DRIVERS = {
    "gpiod": "drivers.captures.gpiod:GpiodCapture",
    "rigol_ds1000z": "drivers.captures.rigol_ds1000z:RigolDs1000z",
    "rpi_gpio": "drivers.captures.rpi_gpio:RpiGpioCapture",
    "sigrok": "drivers.captures.sigrok:SigrokCapture",
}
