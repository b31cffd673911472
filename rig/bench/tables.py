"""One table of a bench file. Each role derives its own kind, in `rig.bench.roles`."""

import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from typing import Annotated, Any, ClassVar, Protocol

from pydantic import BeforeValidator

from drivers.connections import Connections
from drivers.errors import InputError, suggest
from drivers.settings import Settings
from rig.bench.guard import BenchContext, Guard, MakesSafe, Unguarded
from rig.bench.safety import Rank
from rig.bench.standard import standard_tables

Clause = Callable[[Any], None]
"""One promise of a role's contract, tried on its guard. Its name says what is promised."""


def _iso_date(value: object) -> object:
    """The guardian and a replay get the bench file as JSON, in which a date is text."""
    if isinstance(value, str) and re.fullmatch(r"\d{4}-\d\d-\d\d", value):
        with suppress(ValueError):
            return date.fromisoformat(value)
    return value


class RoleSettings(Settings):
    """The keys that are the bench's business, whatever the driver."""

    driver: str
    role: str | None = None
    calibration_due: Annotated[date | None, BeforeValidator(_iso_date)] = None
    calibration_certificate: str | None = None


class DriverClass(Protocol):
    """A driver's class. It also has a `Settings` class, of which it takes an instance."""

    def __call__(self, settings: Any, connections: Connections, /) -> object: ...


@dataclass(frozen=True)
class Table:
    """As it stands, it serves a role with no rules, such as a user's own."""

    name: str
    role: str
    driver: DriverClass
    role_settings: RoleSettings
    settings: Settings
    """The driver's own keys."""

    settings_model: ClassVar[type[RoleSettings]] = RoleSettings
    drivers: ClassVar[Mapping[str, str]] = {}
    """The built-in drivers of the role, as `module:Class`, by the names that a file gives them."""
    protocol: ClassVar[type | None] = None
    """The methods that a user's driver must have."""
    guards_every_driver: ClassVar[bool] = False
    """If not, a user's driver gets the guard only if its class says `guarded_as = "ROLE"`.

    A new role must leave it so: users may have a role of their own by that name already.
    """
    owns_channels: ClassVar[bool] = False
    """Whether it switches its channels, so that no other table may name them."""
    contract: ClassVar[Sequence[Clause]] = ()
    """What `rig doctor --contract` tries, with no device connected."""

    @classmethod
    def model_for(cls, driver: DriverClass) -> type[RoleSettings]:
        """The role's keys for a table with this driver."""
        return cls.settings_model

    @property
    def rank(self) -> Rank | None:
        """Its place in the safe order. None for an instrument that switches nothing."""
        return Rank.PINS if isinstance(self.driver, MakesSafe) else None

    @property
    def goes_off_before(self) -> str | None:
        """The supply that must outlast it, for a role that has the interlock `never_above`."""
        return getattr(self.role_settings, "never_above", None)

    def check(self, tables: Mapping[str, "Table"]) -> None:
        """Raises `InputError` for a mistake that its keys' types do not show."""

    def guard(self, driver: Any, bench: BenchContext) -> Guard:
        """Wraps its open driver in the role's rules."""
        return Unguarded(self.name, driver)

    def key(self, name: str, default: object = None) -> Any:
        """One of the driver's keys, which only some drivers have."""
        return getattr(self.settings, name, default)

    @property
    def channels(self) -> dict[str, Any]:
        """Each channel's number or probe, by its name."""
        return dict(self.key("channels", {}))

    @property
    def link_name(self) -> str:
        """A name that is alike for tables that share an address."""
        return next(iter(self.settings.claims()), self.name)

    def check_reference(
        self, key: str, other: str, role: str, tables: Mapping[str, "Table"]
    ) -> None:
        """Checks that an interlock's `key` names a table of this role.

        A standard table may be absent. What depends on it is then refused when it is tried.
        """
        fitting = [name for name, table in tables.items() if table.role == role]
        absent = [n for n, t in standard_tables().items() if t.role == role and n not in tables]
        if other not in fitting + absent:
            hint = suggest(other, [name for name in fitting if name != self.name])
            raise InputError(f"{self.name}.{key}: this file has no {role} named {other!r}; {hint}")
