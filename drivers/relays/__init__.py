"""Relay boards."""

DRIVERS = {
    "dcttech": "drivers.relays.dcttech:Dcttech",
    "gpio": "drivers.relays.gpio:GpioRelays",
    "lcus": "drivers.relays.lcus:Lcus",
    "lcus_hid": "drivers.relays.lcus:LcusHid",
    "modbus_rtu": "drivers.relays.modbus_rtu:ModbusRtu",
    "numato": "drivers.relays.numato:Numato",
}
