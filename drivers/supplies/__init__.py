"""Bench supplies."""

DRIVERS = {
    "keysight_e36300": "drivers.supplies.keysight_e36300:KeysightE36300",
    "korad": "drivers.supplies.korad:Korad",
    "rigol_dp800": "drivers.supplies.rigol_dp800:RigolDp800",
    "rohde_schwarz_hmp": "drivers.supplies.rohde_schwarz_hmp:RohdeSchwarzHmp",
    "siglent_spd3303x": "drivers.supplies.siglent_spd3303x:SiglentSpd3303x",
}
