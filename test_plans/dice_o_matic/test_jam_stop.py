"""A jam stops the motor. The sync input is masked in software: never block a real machine."""


def test_masked_sync(feign_jam, record, setting):
    """The controller sees the pulses cease, while the plan counts those that really go on."""
    stop = feign_jam(setting("run_time"))
    record("jam_noticed", stop.noticed)
    record("motor_off_delay", stop.motor_off)
    record("buckets_after_jam", stop.buckets_after)
