"""Buckets of ordinary dice, drawn by the simulator and read as the controller reads them."""

from collections import Counter
from random import Random

import pytest

from rig.devices.dice_o_matic.specification import Specification
from rig.devices.dice_o_matic.vision.frame_result import Doubt
from rig.sim.dice_o_matic.buckets import Cube
from rig.sim.dice_o_matic.shot import Shot


@pytest.fixture
def see(missing):
    try:
        from rig.devices.dice_o_matic.readers import reader_for
        from rig.sim.dice_o_matic.render import render
    except ModuleNotFoundError:
        missing("needs the vision extra")

    def read(cubes, places=6, **shot):
        reader = reader_for(Specification(read_by="pips", dice_per_bucket=places), None)
        return reader(render(Shot(((0.0, tuple(cubes)),), ordinary=True, **shot)))

    return read


def is_among(faces, values):
    in_order = iter(values)
    return all(face in in_order for face in faces)


@pytest.mark.study
def test_no_roll_is_made_up_and_few_are_lost(see, study_size):
    luck, shown, read = Random(0), Counter(), Counter()
    for seed in range(study_size(10, 300)):
        cubes = [Cube(luck.randint(1, 6), luck.random() < 0.02) for _ in range(luck.randint(4, 6))]
        upright, faces = [c.value for c in cubes if not c.cocked], see(cubes, seed=seed).faces
        assert is_among(faces, upright), seed
        shown.update(upright)
        read.update(faces)
    print({value: f"{read[value]} of {shown[value]}" for value in sorted(shown)})
    assert read.total() >= 0.95 * shown.total()


@pytest.mark.parametrize(
    ("seed", "dice", "faces"),
    [
        (89, [-6, 5, 1, 6, 6, 2], [5, 1, 6, 6, 2]),
        (1041, [-2, 6, 4, 6, 4], [6, 4, 6, 4]),
        (1132, [4, -2, 4, -3, 2], [4, 4, 2]),
        (1028, [2, -1, 3, 1, 1, 2], [2, 3, 2]),
    ],
    ids=["on an edge", "on a corner", "barely cocked", "two ones with no seam are no two"],
)
def test_what_only_looks_like_a_top_face_gives_no_roll(see, seed, dice, faces):
    """A negative value is a cocked die."""
    assert see([Cube(abs(value), value < 0) for value in dice], seed=seed).faces == faces


def test_darkness_an_empty_bucket_and_a_crowded_one_are_told_apart(see):
    assert see([Cube(3)], light=0.02).refusal is Doubt.DARK
    assert see([]).empty
    assert see([Cube(3), Cube(5), Cube(4)], places=2).refusal is Doubt.CROWDED
