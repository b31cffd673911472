"""A printed puzzle die is true to size, goes together, and shows the right faces."""

from rig.devices.puzzle_die.fit import bump_clearance, gap


def test_sizes(printed_set, record):
    """Each bar is true to size, and even the worst of them have room for each other."""
    sizes = printed_set.measure()
    for size in sizes:
        record(f"{size.part}_error", size.error, bar=size.bar)
    record("gap", gap(sizes))
    record("bump_clearance", bump_clearance(sizes))


def test_faces(printed_set, record):
    """Put together, the bars make the solution's die."""
    wrong = printed_set.wrong_faces()
    record("wrong_faces", len(wrong))
    if wrong:
        record.remark("; ".join(wrong))
