"""A PyMeasure instrument as a driver: its uses are checked, and it knows what "off" means."""

import math
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial, reduce
from importlib.metadata import version
from typing import Any

from pymeasure.instruments import SCPIMixin  # type: ignore[import-untyped]

from drivers.connections import Connections
from drivers.errors import BenchError, InputError, RigError, suggest
from drivers.links.scpi import ERROR_ENTRY, MAX_STALE_LINES
from drivers.pymeasure_link.adapter import LinkAdapter, NoReply, on_link
from drivers.pymeasure_link.settings import PyMeasureSettings


@dataclass(frozen=True)
class PyMeasureClass:
    """Stands where a table has its driver's class."""

    kind: type
    Settings = PyMeasureSettings

    def __call__(self, settings: PyMeasureSettings, connections: Connections, /) -> object:
        return PyMeasureDriver(self.kind, settings, connections)


class PyMeasureDriver:
    def __init__(self, kind: type, settings: PyMeasureSettings, connections: Connections) -> None:
        self._name, self._adapter = connections.name, LinkAdapter(settings, connections)
        self.identity = f"{kind.__name__}, through PyMeasure {version('PyMeasure')}"
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore", FutureWarning)  # they are for the class's authors
                self.instrument = on_link(kind, self._adapter, **settings.options)
        except BenchError:
            raise
        except Exception as error:
            blame = BenchError if self._adapter.writes else InputError
            raise blame(
                f"{self._name}: {kind.__name__} cannot be opened on the rig's link: "
                f"{str(error).removeprefix(f'{self._name}: ')} "
                "(any arguments that it needs go under `options`)"
            ) from error
        for check in ("check_set_errors", "check_get_errors"):
            raising = partial(self._refuse_errors, getattr(self.instrument, check))
            setattr(self.instrument, check, raising)
        is_scpi = isinstance(self.instrument, SCPIMixin) or self.instrument.SCPI
        self._has_error_queue = None if is_scpi and settings.error_queue else False
        self._link = self._adapter.link
        self._emptied_at = -1
        self._link.exchange(self._link.open)

    @contextmanager
    def checked(self, what: str) -> Iterator[None]:
        """Surrounds one use. On a SCPI instrument, the error queue then shows that it went well.

        As in `Scpi`, that also shows that no stale reply was taken for an answer.
        """
        self.greet()
        before = self._adapter.writes
        with self._in_step_or_marked():
            yield
            if self._has_error_queue and self._adapter.writes > before and not self._awaits_reply():
                self._refuse_errors(self._queued_errors, what)

    def greet(self) -> None:
        """Finds out whether it has an error queue, and empties that after each reconnection."""
        if self._has_error_queue is False or self._awaits_reply():
            return
        if self._link.in_step and self._emptied_at == self._link.resyncs:
            return
        with self._in_step_or_marked():
            if self._has_error_queue is None:
                self._has_error_queue = self._identify()
                # The error check finds a stale reply only if the true one is left to follow it.
                self._adapter.drops_extras = not self._has_error_queue
            else:
                self._queued_errors()
        self._emptied_at = self._link.resyncs

    def apply(self, path: str, value: object) -> None:
        """Sets one of the `safe` properties, or calls one of its methods."""
        owner, name = self._find(path)
        with self._in_step_or_marked():
            if isinstance(value, list) and callable(getattr(type(owner), name, None)):
                getattr(owner, name)(*value)
            else:
                assign(owner, name, value, self._name)

    def confirm(self, path: str, value: object) -> bool:
        """Raises unless a `safe` property reads back. False for what cannot be read."""
        owner, name = self._find(path)
        if not _is_readable(getattr(type(owner), name, None)):
            return False
        with self._in_step_or_marked():
            held = getattr(owner, name)
        numbers = isinstance(held, float) and isinstance(value, int | float)
        if not (math.isclose(held, value, rel_tol=1e-6) if numbers else held == value):  # type: ignore[arg-type]
            self._link.in_step = False  # it may have been a stale reply
            raise BenchError(f"{self._name} says that its {path} is {held!r}, and not {value!r}")
        return True

    def _find(self, path: str) -> tuple[Any, str]:
        *parts, name = path.split(".")
        return reduce(partial(member, table=self._name), parts, self.instrument), name

    def _identify(self) -> bool:
        """A class may claim SCPI for an instrument that knows neither query."""
        self._adapter.write("*IDN?")
        identity = self._adapter.read().strip()
        self.identity = f"{identity} ({self.identity})"
        for _ in range(2):
            with suppress(NoReply, _NoErrorEntry):
                self._queued_errors()
                return True
            self._link.in_step = False
        return False

    def _queued_errors(self) -> list[str]:
        errors: list[str] = []
        while len(errors) < MAX_STALE_LINES:
            self._adapter.write("SYST:ERR?")
            reply = self._adapter.read().strip()
            if not (entry := ERROR_ENTRY.fullmatch(reply)):
                raise _NoErrorEntry(f"{self._name}: {reply!r} is no answer to SYST:ERR?")
            if not int(entry["code"]):
                break
            errors.append(reply)
        return errors

    def _refuse_errors(self, check: Callable[[], Any], what: str = "a command") -> list[str]:
        """PyMeasure would only log them."""
        if errors := check():
            raise BenchError(f"{self._name} refused {what}: {', '.join(map(str, errors))}")
        return []

    def _awaits_reply(self) -> bool:
        return self._link.in_step and b"?" in self._adapter.last_written

    @contextmanager
    def _in_step_or_marked(self) -> Iterator[None]:
        """Whatever cuts a use short, Ctrl-C included, may leave its reply on the way."""
        before = self._adapter.writes
        try:
            yield
        except BaseException as error:
            if self._adapter.writes == before:
                raise
            self._link.in_step = False
            if isinstance(error, ValueError | LookupError) and not isinstance(error, RigError):
                raise BenchError(f"{self._name}: {type(error).__name__}: {error}") from error
            raise


class _NoErrorEntry(BenchError):
    """The reply to SYST:ERR? belongs to something else."""


def safe_settings(safe: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """The values by their dotted paths, as in `ch_1.output_enabled`."""
    flat: dict[str, Any] = {}
    for key, value in safe.items():
        is_table = isinstance(value, dict)
        flat |= safe_settings(value, f"{prefix}{key}.") if is_table else {prefix + key: value}
    return flat


def public_names(owner: object) -> list[str]:
    """Those of its properties, methods and channels, found without asking the instrument."""
    return [name for name in dir(owner) if not name.startswith("_")]


def member(owner: object, name: str, table: str) -> Any:
    """`getattr`, with a suggestion for a misspelt name."""
    if name not in dir(owner):
        raise _UnknownName(f"{table} has no {name}; {suggest(name, public_names(owner))}")
    return getattr(owner, name)


def assign(owner: object, name: str, value: object, table: str) -> None:
    """`setattr`, but a misspelt name is an error, where Python would make a new attribute."""
    if name not in (*dir(owner), *getattr(owner, "_special_names", ())):
        raise _UnknownName(f"{table} has no {name}; {suggest(name, public_names(owner))}")
    if callable(getattr(type(owner), name, None)):
        raise InputError(f"{table}: {name} is a method, so call it and do not assign to it")
    setattr(owner, name, value)


class _UnknownName(InputError, AttributeError):
    """`hasattr` needs the second base."""


def _is_readable(attribute: object) -> bool:
    """PyMeasure gives a write-only property a getter too, whose first default is no command."""
    if not isinstance(attribute, property) or not attribute.fget:
        return False
    return (getattr(attribute.fget, "__defaults__", None) or [""])[0] is not None
