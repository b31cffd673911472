"""Finds the rig's errors that a plan lost in a catch-all, such as `except Exception`.

To catch an error by name is to expect it. A catch-all hides it, and what it kept from being
measured. So does a thread pool or an asyncio task, unless the plan asks for its result.
"""

import ast
import inspect
import linecache
import sysconfig
import weakref
from collections import deque
from functools import lru_cache
from pathlib import Path

from drivers.errors import RigError

MAX_ERRORS = 1000
_CATCH_ALLS = {"Exception", "BaseException", "RigError"}
_HOME = Path(__file__).resolve().parents[1]
_LIBRARIES = (
    *(_HOME / package for package in ("drivers", "fixtures", "reports", "rig")),
    *(Path(sysconfig.get_path(kind)).resolve() for kind in ("purelib", "platlib")),
)
"""Their code catches errors in its own course, and is not the plan's."""


class SwallowedErrors:
    """Watches each RigError that is made, until `stop()` or its own end."""

    def __init__(self) -> None:
        self._errors: deque[RigError] = deque(maxlen=MAX_ERRORS)
        RigError.watchers.append(self._errors.append)
        self.stop = weakref.finalize(self, RigError.watchers.remove, self._errors.append)

    def take(self) -> list[str]:
        """A message for each place that has swallowed an error since the last call."""
        messages: dict[tuple[str, int], str] = {}
        while self._errors:
            error = self._errors.popleft()
            if not (caught := error.__traceback__):  # it begins at the frame that caught the error
                continue
            code = caught.tb_frame.f_code
            place = code.co_filename, caught.tb_lineno
            is_task = bool(code.co_flags & inspect.CO_COROUTINE)
            if place not in messages and _swallows(*place, is_task):
                kind = next(k for k in type(error).__mro__ if RigError in (k, *k.__bases__))
                messages[place] = (
                    f"{Path(place[0]).name}, line {place[1]}, swallowed an error: {error} "
                    f"(if it is expected, catch rig.{kind.__name__} by name)"
                )
        return list(messages.values())


@lru_cache(maxsize=256)
def _swallows(file: str, line: int, is_task: bool) -> bool:
    """An error that nothing catches in a coroutine ends in its task, which has no frame."""
    if any(map(Path(file).resolve().is_relative_to, _LIBRARIES)):
        return False
    try:
        tree = ast.parse("".join(linecache.getlines(file)))
    except SyntaxError:  # such as a notebook's cell with magic commands
        return False
    blocks = [node for node in ast.walk(tree) if isinstance(node, ast.Try | ast.With)]
    around = [b for b in blocks if b.body[0].lineno <= line <= (b.body[-1].end_lineno or 0)]
    for block in reversed(around):  # from the innermost
        for names, hides in _catches(block):
            if names & {"BoardFault", "BenchError", "InputError", "ReportError", "raises"}:
                return False
            if names & _CATCH_ALLS and hides:
                return True
    return is_task


def _catches(block: ast.Try | ast.With) -> list[tuple[set[str], bool]]:
    """The names that each clause catches, and whether the error ends there."""
    if isinstance(block, ast.With):
        return [(_names(item), "suppress" in _names(item)) for item in block.items]
    return [
        (_names(each.type) if each.type else _CATCH_ALLS, not isinstance(each.body[-1], ast.Raise))
        for each in block.handlers
    ]


def _names(tree: ast.AST) -> set[str]:
    nodes = (node for node in ast.walk(tree) if isinstance(node, ast.Name | ast.Attribute))
    return {node.id if isinstance(node, ast.Name) else node.attr for node in nodes}
