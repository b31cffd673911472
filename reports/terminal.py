"""Results as lines for a person, or as JSON for a program."""

from collections.abc import Iterable, Sequence

from pydantic_core import to_json

from reports.csv_files import one_line


def aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    """Lines in which the cells of a column start below each other."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]


def paragraphs(*blocks: Iterable[str]) -> list[str]:
    """The blocks that have lines, with an empty line between them."""
    filled = filter(None, map(list, blocks))
    return [one_line(line) for block in filled for line in ["", *block]][1:]


def as_json(result: object) -> str:
    """Strict JSON, in which an absent or infinite number is null."""
    return to_json(result, indent=2, inf_nan_mode="null").decode()


def counted(number: int, noun: str) -> str:
    """Such as `1 run` or `2,000 runs`."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
