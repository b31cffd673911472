"""The slotted disc triggers the camera once for each bucket."""

from rig.signals import analyse_pulses


def test_triggers(conveyor, record, setting):
    """At full speed the triggers come evenly, with none missing and none to spare."""
    conveyor.run_up()
    triggers = analyse_pulses(conveyor.watch(setting("watch_time")))
    record("trigger_period", triggers.period)
    record("trigger_jitter_rms", triggers.jitter_rms)
    record("trigger_jitter_pp", triggers.jitter_pp)
    record("trigger_slot_offset", triggers.slot_offset)
    record("triggers_missed", triggers.missed)
    record("triggers_extra", triggers.extra)
