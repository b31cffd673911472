"""The motor brings the chain up to speed, and holds it there."""


def test_speed(conveyor, relays, record, setting):
    """It needs the relays too, since no recording shows when the motor was switched on."""
    speed = conveyor.measure_speed(setting("watch_time"))
    record("run_up_time", speed.run_up)
    record("chain_speed", speed.chain)
    record("speed_unevenness", speed.unevenness)
