import csv
import json
import sys
from itertools import permutations, product

import numpy as np
import pytest
import trimesh
from scipy.spatial.transform import Rotation

from rig import InputError, RigError
from rig.devices.fair_dice.catalogue import find, with_sides
from rig.devices.fair_dice.export import export
from rig.devices.fair_dice.inspection import inspect
from rig.devices.fair_dice.symmetry import side_planes

CUBE = np.array(list(product((-8.0, 8.0), repeat=3)))
COUNTS = (4, 6, 8, 10, 12, 14, 16, 20, 24, 30, 48, 60, 100, 120)
POLYHEDRA = [die for sides in COUNTS for die in with_sides(sides) if die.is_polyhedron]


def hull(points):
    return trimesh.convex.convex_hull(points)


def rounded(points, radius):
    return (points[:, None] + trimesh.creation.uv_sphere(radius, [12, 12]).vertices).reshape(-1, 3)


@pytest.fixture
def inspected(tmp_path):
    """Turned and moved, so that nothing can rely on the axes."""

    def inspected(*bodies, file_type="stl"):
        mesh = trimesh.util.concatenate(bodies)
        mesh.vertices = Rotation.from_rotvec([0.4, 1.1, -0.7]).apply(np.array(mesh.vertices)) + 100
        mesh.export(tmp_path / "die.stl", file_type=file_type)
        return inspect(tmp_path / "die.stl")

    return inspected


def test_every_kind_of_polyhedron_is_tried():
    kinds = [die.kind for die in POLYHEDRA]
    assert (kinds.count("Platonic"), kinds.count("Catalan")) == (5, 13)


@pytest.mark.slow(but=[die.name for die in POLYHEDRA[::8]])
@pytest.mark.parametrize("die", [*POLYHEDRA, find("d200")], ids=lambda die: die.name)
def test_each_polyhedron_has_its_sides_and_is_isohedral(die, tmp_path):
    export(die, tmp_path / "die.stl", 16)
    found = inspect(tmp_path / "die.stl")
    assert (found.sides, found.isohedral) == (die.sides, True)
    assert [face.chance for face in found.faces] == pytest.approx([1 / die.sides] * die.sides, 1e-3)
    mesh = trimesh.load_mesh(tmp_path / "die.stl")
    assert mesh.is_volume
    assert (mesh.bounds[0, 2], found.volume) == pytest.approx((-8, mesh.area * 8 / 3), 1e-5)


def test_the_snub_disphenoid_has_equal_faces_and_is_not_fair(inspected):
    q = min(root.real for root in np.roots([2, 11, 4, -1]) if root.real > 0)
    r, s, t = np.sqrt([q, (1 - q) / (2 * q), 2 - 2 * q])
    half = np.array([(t, r, 0), (0, -r, t), (1, -s, 0), (0, s, 1)])
    mesh = hull(np.vstack([half, half * (-1, 1, -1)]))
    assert mesh.edges_unique_length == pytest.approx([2] * 18)
    found = inspected(mesh)
    assert (found.sides, found.isohedral, found.kinds) == (12, False, 2)
    chances = sorted(face.chance for face in found.faces)
    assert chances == pytest.approx([0.0669] * 4 + [0.0916] * 8, abs=5e-5)


@pytest.mark.parametrize("stretch", [1.01, 1.2, 3])
def test_a_stretched_cube_is_not_fair(inspected, stretch):
    found = inspected(hull(CUBE * (1, 1, stretch)))
    assert (found.sides, found.isohedral, found.kinds) == (6, False, 2)
    end = np.arcsin(1 / (1 + stretch**2)) / np.pi  # a square's solid angle, over the sphere's
    assert min(face.chance for face in found.faces) == pytest.approx(end, 1e-4)


def test_equal_heights_are_not_enough(inspected):
    """The pseudo-deltoidal icositetrahedron has 24 equal kites, all at one height."""
    normals = find("du sirco").symmetry.normals()
    axis = next(n for n in find("cube").symmetry.normals())
    cap = normals @ axis > 0.99 * (normals @ axis).max()
    normals[cap] = Rotation.from_rotvec(axis / np.linalg.norm(axis) * np.pi / 4).apply(normals[cap])
    planes = hull(normals)
    corners = planes.face_normals / (planes.face_normals * planes.triangles[:, 0]).sum(1)[:, None]
    found = inspected(hull(corners * 30))
    assert np.ptp([face.height for face in found.faces]) < 1e-4
    assert (found.sides, found.kinds) == (24, 2)


def test_one_corner_filed_off_breaks_the_symmetry(inspected):
    found = inspected(hull([*CUBE[:-1], *(CUBE[-1] - 1.5 * np.eye(3))]))
    assert (found.sides, found.isohedral) == (6, False)


@pytest.mark.parametrize("name", ["d4", "d6", "d10", "d20", "d120"])
def test_rounded_edges_are_no_faces(inspected, name):
    corners = find(name).symmetry.corners()
    found = inspected(hull(rounded(corners * 10 / np.linalg.norm(corners, axis=1).max(), 0.5)))
    assert (found.sides, found.isohedral) == (find(name).sides, True)
    assert [face.chance * found.sides for face in found.faces] == pytest.approx(
        [1] * found.sides, abs=0.004 * found.sides
    )


def test_a_narrow_chamfer_is_no_face_but_a_wide_cut_is(inspected):
    chamfered = [corner - np.sign(corner) * (1 - axis) for corner in CUBE for axis in np.eye(3)]
    found = inspected(hull(chamfered))
    assert (found.sides, found.isohedral) == (6, True)
    assert [face.chance for face in found.faces] == pytest.approx([1 / 6] * 6, 1e-4)
    found = inspected(hull([corner * (1 - axis) for corner in CUBE for axis in np.eye(3)]))
    assert (found.sides, found.kinds) == (14, 2)


def chamfered(name, kept):
    """Each face shrunk about its middle, so that strips join the edges and facets the corners."""
    corners = find(name).symmetry.corners()
    faces = [corners[abs(corners @ p[:3] + p[3]) < 1e-6] for p in side_planes(corners)]
    return hull(np.vstack([10 * (kept * f + (1 - kept) * f.mean(axis=0)) for f in faces]))


@pytest.mark.parametrize("name", ["d4", "d6", "d8", "d10", "d12", "d20", "d30"])
@pytest.mark.parametrize("kept", [0.9, 0.8])
def test_wide_chamfers_are_no_faces(inspected, name, kept):
    found = inspected(chamfered(name, kept))
    assert (found.sides, found.isohedral) == (find(name).sides, True)


def test_a_d20_whose_chamfers_have_three_eighths_of_a_faces_area(inspected):
    mesh = chamfered("d20", 0.7686)
    assert np.sort(mesh.facets_area)[-1] / mesh.area_faces.max() == pytest.approx(0.375, abs=0.005)
    found = inspected(mesh)
    assert (found.sides, found.isohedral) == (20, True)
    assert [face.chance for face in found.faces] == pytest.approx([0.05] * 20, 1e-3)


def test_small_faces_that_are_no_chamfers_still_count(inspected):
    cut = 8 * (2 - np.sqrt(2))
    truncated = hull([c - np.sign(c) * cut * axis for c in CUBE for axis in np.eye(3)])
    signed = [sign * (1, 1 + np.sqrt(2), 1 + np.sqrt(8)) for sign in CUBE]
    great_rhombicuboctahedron = hull([order for point in signed for order in permutations(point)])
    slab, pencil = hull(CUBE * (1, 0.6, 0.35)), trimesh.creation.cylinder(4, 40, sections=6)
    bodies = truncated, great_rhombicuboctahedron, slab, pencil
    assert [inspected(body).sides for body in bodies] == [14, 26, 6, 8]


def test_a_hidden_cavity_moves_the_centre_of_mass(inspected):
    cavity = hull(CUBE / 4 + (0, 0, 5))
    cavity.invert()
    found = inspected(hull(CUBE), cavity, file_type="stl_ascii")
    assert (found.sides, found.isohedral, found.volume) == (6, True, pytest.approx(16**3 - 4**3))
    assert found.centroid_offset == pytest.approx(5 / 63)
    assert max(found.faces, key=lambda face: face.chance).height == pytest.approx(8 - 5 / 63)


def test_a_mesh_that_is_inside_out_is_read_the_same(inspected):
    cube = hull(CUBE)
    cube.invert()
    assert inspected(cube).volume == pytest.approx(16**3, 1e-5)


def test_what_cannot_be_inspected_is_named(inspected):
    cube = hull(CUBE)
    flipped = [cube.faces[0][::-1], *cube.faces[1:]]
    for bodies, cause in [
        ([trimesh.Trimesh(cube.vertices, cube.faces[1:])], "has holes: 3 edges"),
        ([trimesh.Trimesh(cube.vertices, flipped)], "face inwards"),
        ([cube, hull(CUBE + 30)], "one die alone"),
        ([trimesh.Trimesh(CUBE, [(0, 1, 2), (2, 1, 0)])], "no volume"),
        ([trimesh.creation.cylinder(10, 2, sections=64)], "rests in 2 ways"),
        ([trimesh.creation.icosphere(3)], "like a coin, a roller or a ball"),
    ]:
        with pytest.raises(RigError, match=cause):
            inspected(*bodies)


@pytest.mark.parametrize("file_type", ["stl", "stl_ascii"])
@pytest.mark.parametrize("kept", [0, 50, 84, 300, -30])
def test_a_file_that_is_cut_short_is_refused(tmp_path, file_type, kept):
    hull(CUBE).export(path := tmp_path / "die.stl", file_type=file_type)
    path.write_bytes(path.read_bytes()[:kept])
    with pytest.raises(InputError, match="cut short"):
        inspect(path)


def test_a_missing_extra_gives_the_install_command(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "trimesh", None)
    with pytest.raises(InputError, match=r"pip install '\.\[shapes\]'"):
        export(find("cube"), tmp_path / "die.stl", 16)


@pytest.mark.parametrize(
    ("name", "sides"),
    [
        *[("d6_engraved_numbers", 6), ("d6_rounded_pips", 6), ("d20_blank", 20)],
        *[("d10_blank", 10), ("d12_blank_ascii", 12)],
    ],
)
def test_other_peoples_meshes(outside_data, name, sides):
    with (outside_data / "meshes/expected.csv").open() as file:
        (expected,) = (row for row in csv.DictReader(file) if row["file"] == f"{name}.stl")
    found = inspect(outside_data / "meshes" / expected["file"])
    assert (found.sides, found.isohedral) == (sides, True)
    assert found.volume == pytest.approx(float(expected["volume"]), abs=0.006)
    assert found.centroid == pytest.approx(np.float64(expected["centroid_xyz"].split()), abs=1e-4)


def test_the_command_writes_and_inspects(run_rig, tmp_path):
    assert run_rig(*["dice", "shape", "cube", "--stl", "cube.stl", "--size", "10"]).returncode == 0
    found = json.loads(run_rig(*["dice", "shape", "cube.stl", "--json"]).stdout)
    assert (found["sides"], found["isohedral"]) == (6, True)
    assert [found["volume"], *found["centroid"]] == pytest.approx([1000, 0, 0, 0], abs=1e-3)
    hull(CUBE * (1, 1, 2)).export(tmp_path / "long.stl")
    unfair = run_rig("dice", "shape", "long.stl")
    assert (unfair.returncode, "centroid solid angle" in unfair.stdout) == (1, True)
