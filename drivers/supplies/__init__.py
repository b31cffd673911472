"""Bench supplies."""

DRIVERS = {
    "rigol_dp800": "drivers.supplies.rigol_dp800:RigolDp800",
}
