"""The camera's plans on the simulated bench. Expected figures follow from the machine's sizes."""

import sys

import pytest

from rig.devices.dice_o_matic.vision.palette import DEFAULT_PALETTE

BOTH = ("frame_sync", "pip_reading")
METRES_A_SECOND = 0.2155  # 12 in/s, seen at 45°


def failed(result):
    return {row["name"] for row in result.rows(verdict="FAIL")}


def test_a_healthy_machine_passes(run_plans):
    result = run_plans(plans=BOTH)
    assert result.status == 0, result.output
    assert result.value("dice_per_bucket") == pytest.approx(4.9, abs=0.4)


def test_a_late_trigger_moves_the_row(run_plans):
    result = run_plans("--fault=trigger_late", plans=["frame_sync"])
    assert failed(result) == {"row_offset"}
    assert result.value("row_offset") == pytest.approx(METRES_A_SECOND * 0.04, rel=0.04)


def test_a_long_exposure_smears_it(run_plans):
    result = run_plans("--fault=exposure_long", plans=["frame_sync"])
    assert failed(result) == {"edge_blur"}
    assert result.value("edge_blur") == pytest.approx(METRES_A_SECOND / 200, rel=0.06)


@pytest.mark.parametrize(
    ("fault", "plan", "quantity"),
    [
        ("frames_dropped", "frame_sync", "pictures_missing"),
        ("flaps_worn", "pip_reading", "dice_cocked"),
        ("paint_worn", "pip_reading", "refusals_even_p"),
    ],
)
def test_a_fault_fails_its_quantity(run_plans, fault, plan, quantity):
    assert quantity in failed(run_plans(f"--fault={fault}", plans=[plan]))


@pytest.mark.parametrize(
    ("fault", "cause"),
    [("lights_failed", "lights"), ("lights_dim", "lights"), ("hopper_starved", "are empty")],
)
def test_a_machine_that_gives_no_rolls_fails_with_the_cause(run_plans, fault, cause):
    (test,) = run_plans(f"--fault={fault}", plans=["frame_sync"]).tests()
    assert test["outcome"] == "FAIL"
    assert cause in test["reason"]


def test_the_wrong_palette_fails_rather_than_misreads(run_plans, tmp_path):
    colours = {7 - value: colour for value, colour in DEFAULT_PALETTE.colours.items()}
    DEFAULT_PALETTE.model_copy(update={"colours": colours}).save(tmp_path / "dice.toml")
    (test,) = run_plans("--palette=dice.toml", plans=["frame_sync"]).tests()
    assert test["outcome"] == "FAIL"
    assert "calibrate a palette" in test["reason"]


def test_without_opencv_the_simulated_plans_are_skipped(run_plans, monkeypatch):
    monkeypatch.setitem(sys.modules, "cv2", None)
    result = run_plans(plans=[*BOTH, "trigger_jitter"])
    assert result.status == 0
    assert len(result.tests(outcome="SKIPPED")) == 2
    assert "pip install '.[vision]'" in result.output


def test_without_opencv_a_real_camera_is_an_error(run_plans, bench_file, monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "cv2", None)
    camera = {"driver": "opencv", "device": str(tmp_path / "video9")}
    result = run_plans(f"--bench={bench_file(simulated=False, camera=camera)}", plans=BOTH)
    assert len(result.tests(outcome="ERROR")) == 2
    assert "pip install '.[vision]'" in result.output
