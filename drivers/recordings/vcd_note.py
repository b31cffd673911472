"""The comment in the rig's own dumps, which holds what VCD has no place for."""

import json
import re
from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np

from drivers.edges import Edges, Traces
from drivers.errors import InputError
from drivers.recordings.recording import cut_short

_MARK = "dice-rig capture"
_VERSION = 1


def comment_for(traces: Traces) -> str:
    """The line that gives the capture's exact tick, span, names and errors."""
    first = next(iter(traces.values()))
    note = {
        "version": _VERSION,
        "tick": str(first.tick),
        "start": int(first.start),
        "stop": int(first.stop),
        "channels": [
            {"name": name, "stamp_error": each.stamp_error, "timebase_error": each.timebase_error}
            for name, each in traces.items()
        ],
    }
    text = json.dumps(note).replace("$", r"\u0024")  # or a name could end the comment
    return f"$comment {_MARK} {text} $end\n"


class Note:
    """The comment, read back."""

    def __init__(self, note: dict[str, Any]) -> None:
        if note["version"] != _VERSION:
            raise InputError("a newer dice-rig wrote it; upgrade to read it")
        self._tick = Fraction(note["tick"])
        self._start, self._stop = int(note["start"]), int(note["stop"])
        self._errors = {
            str(each["name"]): (float(each["stamp_error"]), float(each["timebase_error"]))
            for each in note["channels"]
        }

    @classmethod
    def find(cls, header: str) -> "Note | None":
        match = re.search(rf"\$comment\s+{_MARK} ([^$]*)\$end", header)
        try:
            return cls(json.loads(match[1])) if match else None
        except (ValueError, KeyError, TypeError, ZeroDivisionError) as error:
            raise cut_short("its dice-rig comment makes no sense") from error

    def named(self, variables: list[Any]) -> dict[str, Any]:
        if len(variables) != len(self._errors):
            raise cut_short("its channels are not those that its dice-rig comment lists")
        return dict(zip(self._errors, variables, strict=True))

    def restore(self, traces: Traces) -> Traces:
        return {name: self._restored(edges, *self._errors[name]) for name, edges in traces.items()}

    def _restored(self, edges: Edges, stamp_error: float, timebase_error: float) -> Edges:
        times, over = (edges.tick / self._tick).as_integer_ratio()
        if -(-edges.stop * times // over) < self._stop - self._start:
            raise cut_short("it ends before the capture did")
        # The writer rounded down, so round up: in Python's integers, which cannot overflow.
        ticks = edges.ticks if times == over else -(-edges.ticks.astype(object) * times // over)
        return replace(
            edges,
            ticks=ticks.astype(np.int64) + self._start,
            start=self._start,
            stop=self._stop,
            tick=self._tick,
            stamp_error=stamp_error,
            timebase_error=timebase_error,
        )
