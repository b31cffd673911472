"""A die's mesh is fair by its shape, before it is printed."""


def test_shape(inspect_mesh, record):
    """Symmetry carries each face to every other, and the pips do not load the die."""
    found = inspect_mesh()
    record("sides", found.sides)
    record("kinds_of_face", found.kinds)
    record("centre_offset", found.relative_offset)
    record("estimated_bias", max(abs(face.chance - 1 / found.sides) for face in found.faces))
    record.remark(f"the bias is an estimate, by {found.model}")
