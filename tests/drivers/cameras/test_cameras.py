import importlib
from unittest.mock import Mock

import cv2
import numpy as np
import pytest

from drivers.cameras.files import pictures_in, read_picture
from drivers.cameras.opencv import OpenCvCamera
from drivers.cameras.pictures import StoredPictures
from drivers.clock import VirtualClock
from drivers.connections import Connections
from drivers.errors import BenchError, InputError
from rig import Bench
from rig.sim.dice_o_matic.camera_library import Device, OpenCv

CONVEYOR = ("relays", "ir_sync", "camera")


def opened(driver, **keys):
    connections = Connections("camera", VirtualClock(), None, importlib.import_module)
    return driver(driver.Settings(**keys), connections)


def grey(level):
    return np.full((48, 64, 3), level, np.uint8)


@pytest.fixture
def running(bench_file):
    with Bench.open(bench_file(*CONVEYOR)) as bench:
        assert bench.camera.read(0) is None
        for relay in ("lights", "motor", "camera_trigger"):
            bench.relays.on(relay)
        yield bench


def test_a_read_with_no_trigger_keeps_its_deadline(bench_file):
    with Bench.open(bench_file(*CONVEYOR)) as bench:
        camera, began = bench.camera, bench.clock.now_ns()
        assert camera.read(0.4) is None
        assert bench.clock.now_ns() - began == 400_000_000


def test_a_frame_keeps_its_time_of_arrival_however_late_it_is_read(running):
    running.clock.sleep(0.05)
    pulse = running.ir_sync.capture(2.0)["sync"].rising[-1]
    frames = list(iter(lambda: running.camera.read(0.05), None))
    assert frames[0].image.shape == (720, 1280, 3)
    assert 20e6 < frames[-1].arrived_ns - pulse < 30e6


def test_ten_frames_wait_and_later_ones_are_lost(running):
    running.clock.sleep(10)
    running.relays.off("motor")
    assert len(list(iter(lambda: running.camera.read(0), None))) == 10


def test_frames_without_a_time_are_refused(running, monkeypatch):
    monkeypatch.setattr(Device, "get", lambda *_: 0.0)
    with pytest.raises(BenchError, match="monotonic"):
        running.camera.read(1)


def test_a_closed_camera_is_never_handed_to_the_library(running):
    running.camera.close()
    with pytest.raises(BenchError, match="camera is closed"):
        running.camera.read(1)


def test_a_camera_that_goes_away_is_a_bench_error(running, monkeypatch):
    monkeypatch.setattr(Device, "wait", Mock(side_effect=OpenCv.error))
    with pytest.raises(BenchError, match="camera stopped answering"):
        running.camera.read(1)


def test_a_size_that_the_camera_lacks_is_not_silently_replaced(bench_file):
    bench = Bench.open(bench_file(camera={"driver": "opencv", "width": 1000}))
    with bench, pytest.raises(BenchError, match="write width = 1280 and height = 720"):
        bench["camera"]


def test_the_real_library_reports_a_missing_device(tmp_path):
    with pytest.raises(BenchError, match=r"cannot open .*video9"):
        opened(OpenCvCamera, device=str(tmp_path / "video9"))


def test_the_stand_in_offers_only_what_the_real_library_has():
    for name in filter(lambda name: name.startswith("CAP_"), vars(OpenCv)):
        assert getattr(OpenCv, name) == getattr(cv2, name)
    assert {name for name in vars(Device) if name[0] != "_"} - set(dir(cv2.VideoCapture)) == {
        "wait"
    }


def test_stored_pictures_come_in_order_on_time_and_once(tmp_path):
    for number in (10, 9):
        cv2.imwrite(f"Shot {number}.PNG", grey(number))
    (tmp_path / "notes.txt").write_text("")
    (tmp_path / "._Shot 9.PNG").write_text("")
    camera = opened(StoredPictures, path=str(tmp_path), period=0.5)
    assert camera.read(0.2) is None
    frames = [camera.read(1), camera.read(1)]
    assert [(f.image[0, 0, 0], f.arrived_ns) for f in frames] == [(9, 5e8), (10, 1e9)]
    with pytest.raises(BenchError, match="used every picture"):
        camera.read(1)


def test_a_video_gives_its_frames(tmp_path):
    video = cv2.VideoWriter("run.avi", cv2.VideoWriter.fourcc(*"MJPG"), 3, (64, 48))
    for level in (50, 150):
        video.write(grey(level))
    video.release()
    frames = {name[-9:]: image.mean() for name, image in pictures_in(tmp_path / "run.avi")}
    assert frames == pytest.approx({"run.avi#1": 50, "run.avi#2": 150}, abs=4)


@pytest.mark.parametrize("kept", [0, 0.5])
@pytest.mark.parametrize("suffix", [".jpg", ".png"])
def test_a_picture_that_was_cut_short_is_refused(tmp_path, suffix, kept):
    noise = np.random.default_rng(1).integers(0, 255, (200, 200, 3), np.uint8)
    whole = cv2.imencode(suffix, noise)[1].tobytes()
    (path := tmp_path / f"cut{suffix}").write_bytes(whole[: int(kept * len(whole))])
    with pytest.raises(InputError, match="damaged"):
        read_picture(path)
