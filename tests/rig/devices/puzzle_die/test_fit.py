import pytest

BENCH = 'version = 1\n[puzzle_die]\ndriver = "by_hand"\n[caliper]\ndriver = "by_hand"\n'
FACES = ["6 in rows", "2 falling", "3 rising", "4", "5", "1"]
DRAWN = {"length": 62, "width": 20, "height": 20, "recess": 5, "bump": 5}


@pytest.fixture
def run(run_plans):
    return lambda *options: run_plans(*options, plans=["puzzle_fit"])


@pytest.fixture
def typed(run, tmp_path):
    """A run on a real bench, with a perfect set but for the readings given."""

    def typed(*options, caliper="", scale=1, **bar_2):
        drawn = {part: mm * scale for part, mm in DRAWN.items()}
        lines = ["version = 1", f"puzzle_face = {FACES}"] + [
            f'"puzzle_size bar={bar} part={part}" = "{reading}"'
            for bar in range(9)
            for part, reading in (drawn | bar_2 if bar == 2 else drawn).items()
        ]
        (tmp_path / "typed.toml").write_text("\n".join(lines))
        (tmp_path / "real.toml").write_text(BENCH + caliper)
        return run("--bench=real.toml", "--answers=typed.toml", *options)

    return typed


def test_a_sound_print_passes_and_its_run_replays(run):
    first = run("--serial=3", "--sim-seed=4")
    again = run(f"--replay={first.folder}")
    assert (first.status, again.status) == (0, 0)
    assert [row["value"] for row in first.rows()] == [row["value"] for row in again.rows()]


def test_each_fault_fails_what_it_spoils(run):
    faults = ["puzzle_bar_swollen", "puzzle_pip_proud", "puzzle_mirrored"]
    failed = run(*(f"--fault={name}" for name in faults)).rows(verdict="FAIL")
    assert [(row["name"], row["conditions"]) for row in failed] == [
        *[("width_error", "bar=4"), ("recess_error", "bar=6"), ("gap", "")],
        *[("bump_clearance", ""), ("wrong_faces", "")],
    ]


def test_a_reading_at_the_limit_waits_for_a_better_caliper(typed):
    doubtful = typed(width="20,28")
    assert doubtful.record["verdict"] == "INCONCLUSIVE"
    assert doubtful.value("gap") == pytest.approx((62 - 3 * 20.28) / 2000)
    (row,) = doubtful.rows(verdict="INCONCLUSIVE")
    assert float(row["uncertainty"]) == pytest.approx(2 * ((0.03**2 + 0.005**2) / 3) ** 0.5 / 1000)
    assert typed(width="20.28 mm", caliper="accuracy_mm = 0.01").status == 0


def test_a_set_of_another_size(typed, tmp_path):
    (tmp_path / "half.toml").write_text('version = 1\n[puzzle_fit]\nedge = "31 mm"')
    result = typed("--limits=half.toml", scale=0.5)
    assert (result.status, result.value("bump_clearance")) == (0, pytest.approx(0.0005))
