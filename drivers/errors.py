"""What can go wrong, sorted by whose fault it is. Each message is fit to show to a user."""

from collections.abc import Iterable
from difflib import get_close_matches


class RigError(Exception):
    """Anything that the rig reports in one line, with no traceback."""


class InputError(RigError):
    """A file, option or argument is wrong. The message names the cause and the way out."""


class BenchError(RigError):
    """An instrument or its cable failed, so nothing is known about the board: an ERROR."""


class BoardFault(RigError):
    """The device under test misbehaved in a way that left nothing to measure: a FAIL."""


def suggest(word: str, choices: Iterable[str]) -> str:
    """The end of a message about an unknown name: the nearest choice, or else all of them."""
    by_lower_case = {choice.lower(): choice for choice in choices}
    if nearest := get_close_matches(word.lower(), by_lower_case, n=1):
        return f"did you mean {by_lower_case[nearest[0]]!r}?"
    return f"choose from: {', '.join(by_lower_case.values()) or '(there are none)'}"
