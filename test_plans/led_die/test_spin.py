"""The die moves through its table at a rate that is in proportion to its speed."""

import pytest


@pytest.mark.sweep("speed")
def test_rate(live_display, record, setting, speed):
    """Faces come at 200 × speed / 256 a second, or half that where they are padded."""
    frames = live_display.watch_spin(speed, setting("watch_time"))
    record("faces_per_second", frames.faces_per_second())
    record("bad_frames", frames.bad_frames)


def test_held(live_display, record, setting):
    """Speed 0 holds a face, even straight after a padded spin."""
    live_display.watch_spin(255, 0.05)
    record("face_held", live_display.watch_spin(0, setting("hold_time")).held_face)


@pytest.mark.sweep("pi")
def test_speed_from_pi(roller, record, setting, pi):
    """The speed is the level on pi, as a share of Vcc."""
    frames, level = roller.watch_at(pi, setting("watch_time"))
    record("speed_error", frames.entries_per_frame() - level)
