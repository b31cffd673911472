import json
from dataclasses import replace
from itertools import combinations, product

import manifold3d
import numpy as np
import pytest
import trimesh

from rig import InputError
from rig.devices.puzzle_die.bars import OUR_TABLE, Bar, Site, read_bars
from rig.devices.puzzle_die.export import export
from rig.devices.puzzle_die.faces import pips_of, possible_dice
from rig.devices.puzzle_die.solver import solve

BARS = read_bars()
TABLE = OUR_TABLE.read_text(encoding="utf-8")


def table(tmp_path, text):
    (path := tmp_path / "bars.csv").write_text(text, encoding="utf-8")
    return read_bars(path)


def test_the_table():
    assert sum(len(bar.recesses) for bar in BARS) == 39
    assert sum(len(bar.bumps) for bar in BARS) == 18
    assert BARS[8].bumps == {Site((0, 0, 0), (0, 0, -1)), Site((-1, 0, 0), (0, 1, 0))}
    assert len({frozenset(pips_of(die)) for die in possible_dice()}) == 16


def test_there_is_no_solution_with_the_masks_exchanged():
    assert solve([Bar(bar.name, bar.bumps, bar.recesses) for bar in BARS]) == []


@pytest.mark.parametrize("faces", [[(0, 1, 0)], [(0, 0, -1)], [(0, 1, 0), (0, 0, -1)]])
def test_nor_with_the_bits_of_the_back_or_the_bottom_reversed(faces):
    def reverse(sites):
        return frozenset(Site((-c[0], 0, 0) if to in faces else c, to) for c, to in sites)

    assert solve([Bar(b.name, reverse(b.recesses), reverse(b.bumps)) for b in BARS]) == []


@pytest.mark.parametrize("die", list(possible_dice())[::5])
def test_a_die_that_is_sawn_into_bars_goes_together_again(die):
    """Its plain bars look the same in several poses, and some are alike; each counts once."""
    pips = pips_of(die)
    bars = [
        Bar(
            f"{y}{z}",
            frozenset(Site((c[0], 0, 0), to) for c, to in pips if c[1:] == (y, z)),
            frozenset(),
        )
        for y, z in product((-1, 0, 1), repeat=2)
    ]
    solutions = solve(bars)
    assert die in [solution.die for solution in solutions]
    looks = {frozenset((frozenset(p.cells), p.recesses) for p in s.placements) for s in solutions}
    assert len(looks) == len(solutions)
    for solution in solutions:
        assert [placement.bar for placement in solution.placements] == bars
        assert set().union(*(p.recesses for p in solution.placements)) >= pips_of(solution.die)


def test_a_mirrored_puzzle_makes_the_mirrored_die():
    def mirror(sites):
        return frozenset(Site(cell, (x, -y, z)) for cell, (x, y, z) in sites)

    (solution,) = solve(
        [replace(b, recesses=mirror(b.recesses), bumps=mirror(b.bumps)) for b in BARS]
    )
    assert (solution.die["front"], solution.die["right"]) == ("2 rising", "3 falling")


@pytest.mark.parametrize(
    "text",
    [
        TABLE.replace(",", ";").upper(),
        "\ufeffMy puzzle\n\n" + TABLE.replace(",", "\t").replace("\n", "\r\n\t\t\r\n"),
        TABLE.replace(",", "  ").replace("/", " / "),
        "| " + TABLE.split("\n", 1)[1].replace(",", " | ").replace("\n", " |\n|---|:-:|\n| "),
        "\n".join(",".join(line.split(",")[::-1]) for line in TABLE.splitlines()[1:]),
        "\n".join(line.partition(",")[2] for line in TABLE.splitlines()[1:]),
    ],
    ids=["semicolons", "spreadsheet", "spaces", "markdown", "columns reversed", "no names"],
)
def test_a_table_as_people_save_it(tmp_path, text):
    assert table(tmp_path, text) == BARS


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("4/2", "02-Apr", "line 7: front is '02-Apr'.*dates"),
        ("4/2", "4/4", "a recess and a bump in one place"),
        ("0/0,1/0\n1,", "0/0,2/0\n1,", "the right end has one site"),
        ("\n8,", "\n7,", "9 bars with different names"),
        ("\n8,", "\n#8,", "it lists 0, 1, 2, 3, 4, 5, 6, 7$"),
        ("\n8,", "\n../8,", "letters or digits"),
        ("\n8,", "\n8,1/0,", "8 cells"),
        ("bottom", "base", "no heading"),
    ],
)
def test_a_mistake_in_a_table_is_named(tmp_path, old, new, cause):
    with pytest.raises(InputError, match=cause):
        table(tmp_path, TABLE.replace(old, new))


def solid(path):
    mesh = trimesh.load_mesh(path)
    assert mesh.is_volume
    return manifold3d.Manifold(manifold3d.Mesh(np.float32(mesh.vertices), np.uint32(mesh.faces)))


def test_the_exported_bars_so_placed_make_a_die_and_do_not_intersect(run_rig, tmp_path):
    """From the commands' output alone, with none of the solver's own geometry."""
    (solution,) = json.loads(run_rig("puzzle", "solve", "--json").stdout)["solutions"]
    assert json.loads(run_rig("puzzle", "export", "parts", "--json").stdout)["pips"] == 39

    def placed(bar, centre, right, top):
        matrix = np.column_stack([right, np.cross(top, right), top, np.multiply(centre, 21)])
        return solid(tmp_path / f"parts/bar_{bar}.stl").transform(matrix)

    bars = [placed(**each) for each in solution["bars"]]
    assert max((one ^ other).volume() for one, other in combinations(bars, 2)) == 0
    die = sum(bars[1:], bars[0])
    assert die.bounding_box() == pytest.approx([-31] * 3 + [31] * 3)

    def pips(normal):
        spots = [np.array(c) for c in product((-1, 0, 1), repeat=3) if np.dot(c, normal) == 1]
        probe = manifold3d.Manifold.cube((1, 1, 1), center=True)
        return sum((die ^ probe.translate(21 * c + 7 * normal)).is_empty() for c in spots)

    assert [(pips(axis), pips(-axis)) for axis in np.eye(3)] == [(4, 3), (5, 2), (6, 1)]
    bars[7] = placed(**solution["bars"][7] | {"top": np.negative(solution["bars"][7]["top"])})
    assert (bars[7] ^ bars[5]).volume() > 100, "the check would miss a bar that is upside down"


@pytest.mark.parametrize("edge", [15.5, 620])
def test_parts_are_watertight_at_any_size(tmp_path, edge):
    scale, half_ball = edge / 62, 2 / 3 * np.pi
    *bars, pip = map(solid, export(BARS, tmp_path, edge))
    for bar, part in zip(BARS, bars, strict=True):
        volume = 62 * 400 + half_ball * (len(bar.bumps) * 5**3 - len(bar.recesses) * 6.506**3)
        assert part.volume() == pytest.approx(volume * scale**3, rel=0.002)
    assert np.divide(pip.bounding_box()[3:], scale) == pytest.approx([6.32, 6.32, 5], abs=0.01)


def test_the_drawing_and_the_hint(run_rig):
    assert "3* 8  5*        2  8  7         4o 8o 1o" in run_rig("puzzle", "solve").stdout
    assert run_rig("puzzle", "solve", "--hint").stdout.splitlines() == [
        "top       front     left",
        "o o o     o . .     . . o",
        ". . .     . . .     . o .",
        "o o o     . . o     o . .",
    ]


def test_a_table_with_no_solution_exits_with_1(run_rig, tmp_path):
    (tmp_path / "mine.csv").write_text(run_rig("puzzle", "table").stdout.replace("5/0", "0/5"))
    result = run_rig("puzzle", "solve", "mine.csv", "--json")
    assert (result.returncode, json.loads(result.stdout)["solutions"]) == (1, [])
