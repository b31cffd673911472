import json
from collections import Counter
from itertools import product

import numpy as np
import pytest
from scipy.spatial import ConvexHull

from rig import InputError
from rig.devices.fair_dice.catalogue import find, with_sides
from rig.devices.fair_dice.names import NICKNAMES
from rig.devices.fair_dice.symmetry import has_top_side, side_planes


def names(sides, dimension=None):
    return {die.name for die in with_sides(sides, dimension)}


def test_a_flat_faced_3d_die_has_an_even_count_from_four():
    counts = [n for n in range(1, 50) if any(die.is_polyhedron for die in with_sides(n))]
    assert counts == list(range(4, 50, 2))
    assert (names(1, 3), names(2, 3), names(1, 0), names(2, 1)) == (
        *({"ball"}, {"bicone"}, {"point"}, {"segment"}),
    )


def test_families_are_listed_by_their_formulas():
    assert {"duotegum 6,7", "duoantitegum 3,7", "duoprism 21"} <= names(42, 4)
    assert {"du oc power 7", "bipyramid 49"} <= names(98)
    assert {"super duoantitegum 5", "dual grand antiprism"} <= names(100, 4)
    assert "icosahedron tegum" in names(40, 4)
    assert names(7) == {"polygon 7", "gyrotegum 7", "spindle 7", "dyster 7", "screwball 7"}


@pytest.mark.parametrize("sides", [1, 2, 4, 12, 24, 120, 1152])
def test_every_name_that_is_listed_is_found_again(sides):
    for die in with_sides(sides):
        assert find(die.name.upper()).name == find(die.also or die.name).name == die.name


@pytest.mark.parametrize(
    ("name", "meant"),
    [
        ("d6", "cube"),
        ("D10", "trapezohedron 5"),
        ("d12", "dodecahedron"),
        ("d7", "polygon 7"),
        ("rhombic_dodecahedron", "rhombic dodecahedron"),
        ("pentagonal-bipyramid", "bipyramid 5"),
        ("7-gonal trapezohedron", "trapezohedron 7"),
        ("square tegum", "bipyramid 4"),
        ("ike tegum", "icosahedron tegum"),
        ("7,6-duotegum", "duotegum 6,7"),
        ("5,5-duoprism", "duoprism 5"),
        ("crystal", "trapezohedron 3"),
    ],
)
def test_names_as_people_write_them(name, meant):
    assert find(name).name == meant


@pytest.mark.parametrize("name", ["bipyramid 2", "duotegum 3", "", "d0", "ball tegum"])
def test_what_is_no_fair_die_is_refused(name):
    with pytest.raises(InputError, match="the catalogue has"):
        find(name)


def test_the_corrected_counts():
    counts = {"du spid": 20, "tudu spid": 40, "tudu tip": 40, "tudu tico": 384}
    assert {name: find(name).sides for name in counts} == counts


@pytest.mark.parametrize(
    ("name", "sides", "corners"),
    [
        *[("5-cell", 5, 5), ("tesseract", 8, 16), ("16-cell", 16, 8), ("24-cell", 24, 24)],
        *[("120-cell", 120, 600), ("600-cell", 600, 120)],
        *[(f"duoprism {n}", 2 * n, n * n) for n in (3, 4, 5, 12)],
        *[(f"duotegum {m},{n}", m * n, m + n) for m, n in [(3, 4), (5, 5), (6, 7)]],
    ],
)
def test_the_hull_of_a_4d_die_has_its_sides(name, sides, corners):
    built = find(name).symmetry.corners()
    planes = side_planes(built)
    assert (find(name).sides, len(planes), len(built)) == (sides, sides, corners)
    assert np.ptp(planes[:, -1]) < 1e-9


def test_each_4d_catalan_has_as_many_sides_as_its_mirrors_give():
    counts = [10, 20, 30, 32, 48, 60, 64, 96, 120, 144, 192, 288, 384, 576, 720, 1152, 1200]
    counts += [1440, 2400, 3600, 7200, 14400]
    dice = [
        die for n in counts for die in with_sides(n, 4) if die.kind == "Catalan" and die.symmetry
    ]
    assert len(dice) == 43
    assert [len(die.symmetry.normals()) for die in dice] == [die.sides for die in dice]


def test_a_gyrotegum_exists_for_every_count_from_five():
    for sides in range(5, 20):
        angles = np.outer(np.arange(sides), [1, 2]) * 2 * np.pi / sides
        assert len(ConvexHull(np.hstack([np.cos(angles), np.sin(angles)])).vertices) == sides


def test_which_dice_have_no_side_on_top():
    without = ["tet", "du tut", "du snic", "du snid", "bipyramid 5", "trapezohedron 4"]
    with_one = ["cube", "du co", "du grid", "bipyramid 6", "trapezohedron 5"]
    found = [has_top_side(find(name).symmetry.normals()) for name in without + with_one]
    assert found == [False] * len(without) + [True] * len(with_one)


def test_each_3d_side_has_the_shape_that_is_listed():
    corner_counts = {"triangle": 3, "square": 4, "rhombus": 4, "kite": 4, "quadrilateral": 4}
    for sides in (4, 6, 8, 12, 20, 24, 30, 48, 60, 120):
        for die in filter(lambda die: die.is_polyhedron, with_sides(sides)):
            corners = die.symmetry.corners()
            *normal, offset = side_planes(corners)[0]
            face = corners[np.isclose(corners @ normal, -offset)]
            assert len(face) == corner_counts.get(die.side.split()[-1], 5), die.name
            lengths = Counter(round(np.linalg.norm(a - b), 5) for a, b in product(face, face))
            if die.side.endswith(" triangle"):
                assert len(lengths) - 1 == {"isosceles": 2, "scalene": 3}[die.side.split()[0]]


def test_the_command_lists_and_describes(run_rig):
    listed = json.loads(
        run_rig(*["dice", "shape", "--sides", "30", "--dimension", "3", "--json"]).stdout
    )
    assert listed["dice"][0]["name"] == "rhombic triacontahedron"
    assert "sides of hull  24" in run_rig("dice", "shape", "24-cell").stdout
    refused = run_rig("dice", "shape", "dodecahedran")
    assert (refused.returncode, "did you mean 'dodecahedron'" in refused.stderr) == (2, True)


OTHER_NAMES = """
kited-24 24; Kited 60 60; pentachoron 5; 4-simplex 5; hypercube 8; hexadecachoron 16; hexahedron 6;
icositetrachoron 24; hecatonicosachoron 120; hexacosichoron 600; dual truncated pentachoron 20;
dual of the snub cube 24; regular 7-gon 7; pyrital 12; chiral 12; kite-faced 12; square tegum 8;
stretched 5-antitegum 10; twisted 5-antitegum 10; hexagonal dipyramid 12; ike tegum 40; gem 6;
icosahedral bipyramid 40; du oc power of a 7-gon 98; anti-du oc 3 18; 3,4-duopyramid 12;
dual duoantiprism 2,2 8; dual step prism 13 13; step tegum 7 7; 5-gon spindle 5; sphere tegum 2;
pentagonal dyster 5; cube twister 6; dual cantellated 16-cell 96; dual bitruncated 600-cell 3600;
altudu prip 120; scalenohedron 8; screwball 1; n-gon spindle 3; roley du oc 2; 3-sphere 1
"""


@pytest.mark.parametrize("entry", " ".join(OTHER_NAMES.split()).split("; "))
def test_a_die_goes_by_its_other_names(entry):
    name, sides = entry.rsplit(" ", 1)
    assert find(name).sides == int(sides)


def test_every_nickname_leads_to_its_die():
    assert [other for other, name in NICKNAMES.items() if find(other).name != find(name).name] == []


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("Cylinder", "on a disc at either end or on a line"),
        ("pentagonal prism", "on an end or on a side"),
        ("snub disphenoid", "of two kinds"),
        ("3,4-duoprism", "two unlike polygons"),
        ("rap", "its dual is one: 'du rap'"),
        ("cuboctahedron", "its dual is one: 'du co'"),
    ],
)
def test_a_shape_that_is_no_fair_die_is_told_why(name, reason):
    with pytest.raises(InputError, match=reason):
        find(name)
