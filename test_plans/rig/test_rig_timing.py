"""The rig's own timing, on which every other timing verdict rests."""

from rig.devices.rig_itself.timing import command_latencies, loop_back, timed_instruments


def test_command_latency(bench, needs, record, setting):
    """Each instrument answers promptly."""
    needs(*timed_instruments(bench) or ["supply"])
    repeats, vcc = int(setting("repeats")), setting("vcc")
    for instrument, latency in command_latencies(bench, repeats, vcc):
        record("command_latency", latency, instrument=instrument)


def test_timestamps(needs, record, setting):
    """Edges that the rig makes itself come back with steady timestamps."""
    loopback = loop_back(needs("pulse_out", "pulse_in"), int(setting("edges")))
    record("stamp_delay", loopback.delay)
    record("stamp_jitter_rms", loopback.jitter)
    for doubt in loopback.doubts():
        record.remark(doubt)
