"""Each sync pulse gives one sharp picture, with its bucket in the middle."""


def test_pictures(camera_run, record, setting):
    """At full speed no picture is lost or doubled, and none is late or smeared."""
    sync, framing = camera_run.check_framing(setting("watch_time"), setting("die_width"))
    record("pictures_missing", sync.missing)
    record("pictures_extra", sync.extra)
    record("picture_delay", sync.delay)
    record("row_offset", framing.offset)
    record("row_scatter", framing.scatter)
    record("edge_blur", framing.blur)
