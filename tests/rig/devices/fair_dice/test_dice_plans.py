import hashlib
import random

import pytest
import trimesh

from rig.devices.fair_dice.catalogue import find
from rig.devices.fair_dice.export import export

LABBY = [53222, 52118, 52465, 52338, 52244, 53285]  # Z. Labby, Chance 22(4), 2009
WOLF = [3246, 3449, 2897, 2841, 3635, 3932]  # Rudolf Wolf's white die


@pytest.fixture
def run(run_plans):
    return lambda *options: run_plans(*options, plans=["die_shape", "die_fairness"])


@pytest.fixture
def write(tmp_path):
    def write(name, *lines):
        (tmp_path / name).write_text("\n".join(map(str, lines)))
        return name

    return write


def test_a_mesh_is_judged(run, tmp_path):
    export(find("d20"), path := tmp_path / "die.stl", 16)
    sound = run("--recording=mesh=die.stl")
    assert (sound.status, sound.value("sides", source="recorded")) == (0, 20)
    digest = hashlib.sha256(path.read_bytes()).hexdigest()
    assert sound.record["instruments"]["mesh"]["identity"].endswith(digest)

    mesh = trimesh.load_mesh(path).apply_scale((1, 1, 1.2))
    mesh.export(path)
    failed = run("--recording=mesh=die.stl").rows(verdict="FAIL")
    assert [row["name"] for row in failed] == ["kinds_of_face", "estimated_bias"]

    trimesh.Trimesh(mesh.vertices, mesh.faces[1:]).export(path)
    holed = run("--recording=mesh=die.stl")
    assert (holed.record["verdict"], "has holes" in holed.output) == ("FAIL", True)


@pytest.mark.parametrize(
    ("counts", "verdict"), [(LABBY, "PASS"), (WOLF, "FAIL"), ([20] * 6, "INCONCLUSIVE")]
)
def test_counts_are_judged(run, write, counts, verdict):
    file = write("rolls.csv", "face,count", *(f"{i},{n}" for i, n in enumerate(counts, 1)))
    result = run(f"--recording=rolls={file}")
    assert (result.record["verdict"], result.value("rolls")) == (verdict, sum(counts))


def test_even_counts_in_a_set_order_do_not_pass(run, write):
    limits = write("mine.toml", "version = 1", "[die_fairness]", 'largest_bias.high = "5 %"')
    faces = [1, 2, 3, 4, 5, 6] * 300
    result = run(f"--recording=rolls={write('rolls.txt', *faces)}", f"--limits={limits}")
    assert (result.record["verdict"], "random order" in result.output) == ("INCONCLUSIVE", True)
    random.Random(1).shuffle(faces)
    assert run(f"--recording=rolls={write('rolls.txt', *faces)}", f"--limits={limits}").status == 0


def test_the_simulated_operator_rolls_any_die_of_the_catalogue(run, write):
    bench = write("b.toml", "version = 1", "simulated = true", "[rolls]", 'driver = "by_hand"')
    settings = 'die = "du co"', "rolls_by_hand = 5000", 'largest_bias.high = "3 %"'
    limits = write("mine.toml", "version = 1", "[die_fairness]", *settings)
    result = run(f"--bench={bench}", f"--limits={limits}")
    assert (result.status, result.value("rolls")) == (0, 5000)
    assert " 12 " in (result.folder / "answers.toml").read_text()


def test_typed_rolls_expose_a_loaded_die(run, write):
    bench = write("b.toml", "version = 1", "[rolls]", 'driver = "by_hand"')
    answers = write("typed.toml", "version = 1", f'rolls = ["1, 2; 3 4", "{"6656" * 10}", ""]')
    result = run(f"--bench={bench}", f"--answers={answers}")
    assert (result.record["verdict"], result.value("rolls")) == ("FAIL", 44)
    write("typed.toml", "version = 1", 'rolls = ["1 2 7"]')
    assert "'7' is no face" in run(f"--bench={bench}", f"--answers={answers}").output


@pytest.mark.parametrize(
    ("option", "cause"),
    [
        ("mesh=absent.stl", "there is no file absent.stl"),
        ("meshes=die.stl", "did you mean 'mesh'"),
        ("rolls:red=rolls.csv", "rolls has no channels"),
    ],
)
def test_a_mistake_in_the_option_is_named(run, option, cause):
    result = run(f"--recording={option}")
    assert (result.status, cause in result.output) == (pytest.ExitCode.USAGE_ERROR, True)


def test_absent_devices_add_one_line_to_the_summary(run_plans, write):
    bench = write("b.toml", "version = 1", "simulated = true", "[caliper]", 'driver = "by_hand"')
    plans = ["die_shape", "die_fairness", "puzzle_fit", "clock_twin"]
    summary = run_plans(f"--bench={bench}", plans=plans).output.partition("= dice-rig =")[2]
    (line,) = (line for line in summary.splitlines() if any(plan in line for plan in plans))
    assert all(plan in line for plan in plans)
