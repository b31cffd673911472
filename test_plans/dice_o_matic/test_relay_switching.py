"""Each relay switches its own load, on and off. The gate and the camera are the witnesses."""


def test_motor(switching, record):
    """The chain moves with the motor's relay, and with no other."""
    with switching.on("lights", "camera_trigger"):
        record("pulses_motor_off", switching.pulses())
    with switching.on("motor"):
        record("pulses_motor_on", switching.pulses())


def test_lights_and_trigger(switching, reader, record):
    """Pictures come only with the trigger's relay, and are lit only with the lights'."""
    with switching.on("motor"):
        with switching.on("camera_trigger"):
            with switching.on("lights"):
                _, lit = switching.pictures(reader)
                record("lit_pictures_lights_on", lit)
            _, lit = switching.pictures(reader)
            record("lit_pictures_lights_off", lit)
        pictures, _ = switching.pictures(reader)
        record("pictures_trigger_off", pictures)
