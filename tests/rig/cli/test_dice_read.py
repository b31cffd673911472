import json
import os
from pathlib import Path

import cv2
import pytest
import typer
from typer.testing import CliRunner

from drivers.errors import InputError
from rig.devices.dice_o_matic.commands.read import dice_read
from rig.sim.dice_o_matic.buckets import Cube
from rig.sim.dice_o_matic.render import render
from rig.sim.dice_o_matic.shot import Shot

ROW = [3, 6, 1, 5, 2, 4]


def save(name, **shot):
    Path(name).parent.mkdir(exist_ok=True)
    cv2.imwrite(name, render(Shot(rows=((0.0, tuple(map(Cube, ROW))),), **shot)))


def read(*arguments):
    app = typer.Typer()
    app.command()(dice_read)
    return CliRunner().invoke(app, arguments, catch_exceptions=False)


def test_json_has_a_result_for_each_picture(run_rig):
    save("lit.jpg")
    save("dark.jpg", light=0.02)
    done = run_rig("dice", "read", "lit.jpg", "dark.jpg", "--mode", "colour", "--json")
    assert done.returncode == 1
    lit, dark = json.loads(done.stdout)
    dice = lit.pop("dice")
    assert [(die["face"], die["reason"]) for die in dice] == [(face, None) for face in ROW]
    assert [die["x"] for die in dice] == pytest.approx(range(195, 1100, 178), abs=45)
    assert [(die["y"], die["size"]) for die in dice] == [pytest.approx((360, 160), abs=10)] * 6
    assert dark.pop("dice") == []
    assert [lit, dark] == [
        {"file": "lit.jpg", "faces": ROW, "unreadable": 0, "reasons": []},
        {"file": "dark.jpg", "faces": [], "unreadable": 1, "reasons": ["too dark"]},
    ]


def test_pips_is_the_default(outside_data):
    done = read(str(outside_data / "dice-photos/face-on/eyes_5_1.jpg"))
    assert (done.exit_code, done.stdout[-4:]) == (0, ": 5\n")


def test_a_calibrated_palette_can_be_used_again():
    for seed in range(8):
        save(f"samples/{seed}.jpg", seed=seed)
    assert "8 pictures: 48 dice read" in read("samples", "--calibrate", "dice.toml").stdout
    assert read("samples/0.jpg", "--palette", "dice.toml").stdout.endswith(": 3 6 1 5 2 4\n")


def test_refusals_that_favour_a_value_are_pointed_out():
    for seed in range(16):
        save(f"run/{seed}.jpg", seed=seed, wear=(0, 0, 0.4 * bool(seed % 4), 0, 0, 0))
    assert "seem to show 3" in read("run", "--mode", "colour").stderr


def test_annotations_overwrite_neither_each_other_nor_a_picture():
    save("a/x.png")
    save("b/x.png")
    original = Path("a/x.png").read_bytes()
    read("a", "b", "--mode", "colour", "--annotate", "a")
    assert len({path.read_bytes() for path in Path("a").iterdir()}) == 2
    assert len(list(Path("a").iterdir())) == 3
    assert Path("a/x.png").read_bytes() == original


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["x.jpg", "y.jpg"], "no file or folder y.jpg"),
        (["--calibrate", "x.jpg", "x.jpg"], "would overwrite x.jpg"),
        (["x.jpg", "--palette", "p.toml", "--mode", "pips"], "leave out --mode pips"),
        (["x.jpg", "--palette", "p.toml"], "cannot read the palette p.toml"),
        (["x.jpg", "--mode", "colour", "--annotate", "x.jpg"], "cannot write"),
    ],
)
def test_mistakes_are_named(arguments, cause):
    save("x.jpg")
    with pytest.raises(InputError, match=cause):
        read(*arguments)


def test_without_opencv_the_install_command_is_given(rig_command, tmp_path):
    Path("cv2.py").write_text("raise ImportError")
    done = rig_command("dice", "read", "x.jpg", env=os.environ | {"PYTHONPATH": str(tmp_path)})
    assert done.returncode == 2
    assert "pip install '.[vision]'" in done.stderr
