"""From whatever a probe of the die captured, to when each channel was lit."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from drivers.edges import Edges, Level, Ticks, Traces
from drivers.errors import InputError
from rig.devices.led_die.faces import CHANNELS, LEVEL_OF, PIN_OF

Levels = NDArray[np.int8]

_SENSE_LINES = {"a", "b", "c", "d", "e"}
_PINS = {"p0", "p1", "p2"}
_PORT_BITS = {"v0", "v1", "v2", "d0", "d1", "d2"}


def lit_channels(traces: Traces) -> Traces:
    """Channels A to E, each HIGH while it is lit, and UNKNOWN where the capture cannot say."""
    named = {name.lower(): edges for name, edges in traces.items()}
    if named.keys() >= _SENSE_LINES:
        return {channel: named[channel.lower()] for channel in CHANNELS}
    pins = _pins(named)
    return {c: _while_at(pins[f"p{PIN_OF[c]}"], Level[LEVEL_OF[c].upper()]) for c in CHANNELS}


def side_by_side(channels: Sequence[Edges]) -> tuple[Ticks, list[Levels]]:
    """Each time at which any channel changed, and each one's levels: initially, then after each."""
    ticks = np.sort(np.concatenate([edges.ticks for edges in channels]), kind="stable")
    ticks = ticks[np.diff(ticks, prepend=ticks[:1] - 1) > 0]
    changes = (np.searchsorted(edges.ticks, ticks, side="right") for edges in channels)
    return ticks, [history(e)[np.insert(n, 0, 0)] for e, n in zip(channels, changes, strict=True)]


def history(edges: Edges) -> Levels:
    """The initial level, and then that after each change."""
    return np.insert(edges.levels, 0, edges.initial)


def with_history(like: Edges, ticks: Ticks, levels: NDArray[np.generic]) -> Edges:
    """A channel of the same capture that went through these levels, less those that repeat."""
    changed = levels[1:] != levels[:-1]
    after = levels[1:][changed].astype(np.int8)
    return replace(like, ticks=ticks[changed], levels=after, initial=Level(int(levels[0])))


def _pins(named: Traces) -> Traces:
    if named.keys() >= _PORT_BITS:
        return {f"p{n}": _pin(named[f"v{n}"], named[f"d{n}"]) for n in range(3)}
    if not named.keys() >= _PINS:
        raise InputError(
            "a capture of the die needs channels a to e, or p0 to p2, or v0 to v2 with d0 to d2; "
            f"this one has {', '.join(named) or 'none'}"
        )
    if not any(Level.FLOATING in history(named[pin]) for pin in _PINS):
        raise InputError(
            "p0 to p2 never float in this capture, so a dark slot cannot be told from a lit one: "
            "capture them as analog or with a z state, or use sense lines a to e"
        )
    return named


def _pin(value: Edges, direction: Edges) -> Edges:
    ticks, (values, directions) = side_by_side([value, direction])
    driven = (directions == Level.HIGH) & (values <= Level.HIGH)
    levels = np.select([driven, directions == Level.LOW], [values, Level.FLOATING], Level.UNKNOWN)
    return with_history(value, ticks, levels)


def _while_at(pin: Edges, level: Level) -> Edges:
    levels = history(pin)
    return with_history(pin, pin.ticks, np.where(levels == Level.UNKNOWN, levels, levels == level))
