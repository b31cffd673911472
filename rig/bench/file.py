"""Reads a bench file. A mistake is named by file and key before anything is opened."""

import re
import tomllib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, Literal, Self, TypeVar

from pydantic import BaseModel, ValidationError

from drivers.errors import InputError, suggest
from drivers.settings import AddressSettings, GpioLines, HidSettings, PinSettings, Settings
from rig.bench.device import StandardTable
from rig.bench.own_driver import lacking_methods, load_driver, pymeasure_class
from rig.bench.simulator_settings import SimulatorSettings
from rig.bench.standard import known_roles, standard_tables
from rig.bench.tables import Table

Model = TypeVar("Model", bound=BaseModel)

MAX_BYTES = 1_000_000
EXAMPLES = {
    "version": "version = 1",
    "envelope": "envelope = { volts = 3.6, amps = 0.1 }",
    "active": 'active = "high" or "low": the level that closes a relay',
    "calibration_due": "calibration_due = 2027-03-01",
    "calibration_certificate": 'calibration_certificate = "2026-0412", in quotes',
    "channels": "channels = { name = 1 }",
    "safe": "safe = { output = false }, with what switches it off, or safe = {} if nothing does",
    "never_above": 'never_above = "supply"',
    "needs_pulses": 'needs_pulses.pump = { capture = "flow" }',
}


class BenchOptions(Settings):
    version: Literal[1]
    simulated: bool = False
    overdue_calibration: Literal["warning", "error"] = "warning"
    simulator: SimulatorSettings = SimulatorSettings()


@dataclass(frozen=True)
class BenchFile:
    origin: str
    document: Mapping[str, Any]
    options: BenchOptions
    tables: Mapping[str, Table]

    @classmethod
    def read(cls, path: Path) -> Self:
        try:
            if path.stat().st_size > MAX_BYTES:
                raise InputError(f"{path} is over 1 MB, so it is no bench file")
            return cls.of(tomllib.loads(path.read_text(encoding="utf-8-sig")), str(path))
        except OSError as error:
            raise InputError(f"cannot read the bench file {path}: {error.strerror}") from None
        except UnicodeError:
            raise InputError(f"{path} is not UTF-8 text; save it again as UTF-8") from None
        except tomllib.TOMLDecodeError as error:
            hint = "text goes in quotes, and numbers take a decimal point"
            raise InputError(f"{path} is not valid TOML: {error}; {hint}") from None

    @classmethod
    def of(cls, document: Mapping[str, Any], origin: str) -> Self:
        with _prefixed(f"{origin}: "):
            for key, value in document.items():
                if isinstance(value, list) and value and isinstance(value[0], dict):
                    raise InputError(f"write [{key}], with single brackets")
            names = [
                key
                for key, value in document.items()
                if isinstance(value, dict) and key not in BenchOptions.model_fields
            ]
            options = _validate(BenchOptions, {k: v for k, v in document.items() if k not in names})
            _check_simulator(document, options)
            folder = Path(origin).parent if Path(origin).is_file() else Path()
            tables = {n: _table(n, document[n], options.simulated, folder) for n in names}
            if not tables:
                raise InputError("it names no instrument; add a table such as [supply]")
            with _prefixed("simulator.models."):
                _refuse_unknown(options.simulator.models, list(tables))
            _refuse_shared_channels(tables)
            for table in tables.values():
                table.check(tables)
                if (upper := table.goes_off_before) is not None:
                    table.check_reference("never_above", upper, "supply", tables)
                _outlasting(table, tables)
        return cls(origin, document, options, tables)

    def safe_order(self) -> list[str]:
        """The tables that switch something, in the order in which they go off."""
        places = [
            (table.rank, -len(_outlasting(table, self.tables)), name)
            for name, table in self.tables.items()
            if table.rank is not None
        ]
        return [name for *_, name in sorted(places)]


def _check_simulator(document: Mapping[str, Any], options: BenchOptions) -> None:
    """A real bench may name its board, for `rig faults`, but must then say that it is real."""
    says_real = "simulated" in document and options.simulator.board
    if "simulator" in document and not (options.simulated or says_real):
        way_out = "or for real instruments, simulated = false"
        raise InputError(
            f"simulator: add simulated = true, "
            f"{way_out if options.simulator.board else 'or remove this table'}"
        )
    with _prefixed("simulator."):
        options.simulator.check()


def _outlasting(table: Table, tables: Mapping[str, Table]) -> list[str]:
    """The chain of tables that must stay on until this one is off."""
    chain = [table.name]
    while (name := tables[chain[-1]].goes_off_before) and name in tables:
        if name in chain:
            circle = " below ".join([*chain, name])
            raise InputError(f"{table.name}.never_above: {circle} is a circle; remove one key")
        chain.append(name)
    return chain[1:]


@contextmanager
def _prefixed(prefix: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{prefix}{error}") from None


def _table(name: str, keys: Mapping[str, Any], simulated: bool, folder: Path) -> Table:
    standard = standard_tables().get(name)
    with _prefixed(f"{name}."):
        theirs = pymeasure_class(keys.get("driver"), folder)
    if not standard and "role" not in keys and not theirs:
        hint = suggest(name, [*standard_tables(), "simulator"])
        raise InputError(f'{name}: not a standard table, so it needs role = "..."; or {hint}')
    if not re.fullmatch(r"[a-z][a-z0-9_]*", name):
        raise InputError(f"{name}: a table's name is a fixture's, so use a-z, 0-9 and _")
    if theirs:  # it has its class's methods, and so can fill none of the rig's roles
        standard = StandardTable("pymeasure")
    elif not standard or keys.get("role", standard.role) != standard.role:
        standard = StandardTable(keys["role"])  # a stated role wins over the table's name
    filled = {**standard.defaults, **keys}
    with _prefixed(f"{name}."):
        kind, driver = (
            _on_the_link(theirs) if theirs else _kind_and_driver(standard, filled, folder)
        )
        model = kind.model_for(driver)
        _refuse_unknown(keys, [*model.model_fields, *driver.Settings.model_fields])
        role_settings = _validate(model, _those_of(model, filled))
        settings = _validate(driver.Settings, _those_of(driver.Settings, keys))
        if isinstance(settings, AddressSettings) and not (settings.address or simulated):
            raise InputError("address: missing; say where the instrument is connected")
        table = kind(name, standard.role, driver, role_settings, settings)
        _check_channels(table, standard)
    return table


def table_kind(role: str) -> type[Table]:
    """The class that holds a role's rules. For a role that the rig does not know, it has none."""
    kind: type[Table] = resolve_name(known_roles()[role]) if role in known_roles() else Table
    return kind


def _on_the_link(kind: type) -> tuple[type[Table], Any]:
    from drivers.pymeasure_link.driver import PyMeasureClass
    from rig.bench.roles.pymeasure_instrument import PyMeasureTable

    return PyMeasureTable, PyMeasureClass(kind)


def _kind_and_driver(
    standard: StandardTable, keys: Mapping[str, Any], folder: Path
) -> tuple[type[Table], Any]:
    role, wanted = standard.role, str(keys.get("driver", ""))
    if not isinstance(role, str) or (role not in known_roles() and ":" not in wanted):
        own = 'a role of your own needs driver = "module:Class"'
        hint = suggest(str(role), known_roles())
        raise InputError(f"role: no driver fills {role!r} ({own}); {hint}")
    kind = table_kind(role)
    if ":" in wanted:
        driver = load_driver(wanted, folder)
        if not (kind.guards_every_driver or getattr(driver, "guarded_as", None) == role):
            return Table, driver
        if lacking := ", ".join(lacking_methods(driver, kind.protocol)):
            raise InputError(f"driver: to fill the role {role}, {wanted} needs {lacking}")
        return kind, driver
    if "driver" not in keys:
        raise InputError(f"driver: missing; {suggest('', kind.drivers)}")
    if (wanted := wanted.lower()) not in kind.drivers:
        hint = suggest(wanted, kind.drivers)
        raise InputError(f"driver: there is no {wanted!r} for the role {role}; {hint}")
    if wanted in standard.too_slow:
        hint = suggest("", [name for name in kind.drivers if name not in standard.too_slow])
        raise InputError(f"driver: {wanted} is too slow for this table; {hint}")
    return kind, resolve_name(kind.drivers[wanted])


def _check_channels(table: Table, standard: StandardTable) -> None:
    if standard.channels and set(table.channels) not in map(set, standard.channels):
        forms = "; or ".join(map(", ".join, standard.channels))
        raise InputError(f"channels: name exactly {forms}")
    if len(set(table.channels.values())) < len(table.channels):
        raise InputError("channels: two names have the same number; give each its own")


def _refuse_shared_channels(tables: Mapping[str, Table]) -> None:
    users: dict[tuple[str, object], str] = {}
    for table in tables.values():
        if table.owns_channels and isinstance(table.settings, AddressSettings | HidSettings):
            unit = table.key("unit")  # several boards may share a bus
            for channel in table.channels.values() or [table.key("channel", 1)]:
                other = users.setdefault((table.link_name, (unit, channel)), table.name)
                if other != table.name:
                    raise InputError(f"{table.name}: channel {channel} is already that of {other}")
        # A driven line can be shared with nothing, not even an input.
        for line in table.channels.values() if isinstance(table.settings, GpioLines) else ():
            other = users.setdefault(("gpio", line), table.name)
            driven = any(isinstance(t.settings, PinSettings) for t in (table, tables[other]))
            if other != table.name and driven:
                raise InputError(f"{table.name}: GPIO line {line} is already that of {other}")


def _those_of(model: type[BaseModel], keys: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in keys.items() if key in model.model_fields}


def _refuse_unknown(keys: Mapping[str, Any], known: list[str]) -> None:
    for key in keys:
        if key not in known:
            raise InputError(f"{key}: unknown key; {suggest(key, known)}")


def _validate(model: type[Model], keys: Mapping[str, Any]) -> Model:
    _refuse_unknown(keys, list(model.model_fields))
    for key, value in keys.items():
        inner = model.model_fields[key].annotation
        if isinstance(value, dict) and isinstance(inner, type) and issubclass(inner, BaseModel):
            with _prefixed(f"{key}."):
                _validate(inner, value)
    try:
        return model.model_validate(keys)
    except ValidationError as error:
        first = error.errors()[0]
        key = ".".join(map(str, first["loc"]))
        example = _example(model, key.partition(".")[0])
        if first["type"] == "extra_forbidden":
            raise InputError(f"{key}: unknown key; remove it") from None
        if first["type"] == "missing":
            raise InputError(f"{key}: missing{example}") from None
        cause = first["msg"].removeprefix("Value error, ").removeprefix("Input ")
        cause = "should be a table" if first["type"] == "model_type" else cause
        raise InputError(f"{key}: {first['input']!r} {cause}{example}") from None


def _example(model: type[BaseModel], key: str) -> str:
    """The end of a message. A key whose form goes by its table brings its own example."""
    own = model.model_fields[key].examples if key in model.model_fields else None
    example = own[0] if own else EXAMPLES.get(key)
    return f"; write {example}" if example else ""
