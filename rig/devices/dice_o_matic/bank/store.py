"""An SQLite file that says what it is, which version it has, and whether its rolls are real."""

import sqlite3
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from drivers.errors import InputError
from rig.devices.dice_o_matic.bank.terms import BankAway, OtherKindError, kind

VERSION = 2


@dataclass(frozen=True)
class Format:
    name: str
    application_id: int
    tables: tuple[str, ...]
    """The tables as version 1 had them. A new file is made so, and migrated like any other."""
    migrations: Mapping[int, tuple[str, ...]]
    """The statements that lead to each later version."""


class Store:
    def __init__(self, path: Path, form: Format, simulated: bool | None) -> None:
        """Told which kind of rolls it is for, it makes the file if need be, and refuses another.

        Only then does it migrate the file, so that a mere look leaves an old one as it is.
        """
        self.path, self._form = path, form
        self._turn = threading.Lock()
        if simulated is None and not path.exists():
            raise InputError(f"there is no {form.name} {path}; name another with --{form.name}")
        with self._explained():
            self._db = sqlite3.connect(path, isolation_level=None, check_same_thread=False)
        try:
            self.simulated = self._identify(simulated)
            if simulated is not None:
                self.migrate()
        except BaseException:
            self.close()
            raise

    @contextmanager
    def transaction(self, durable: bool = True) -> Iterator[sqlite3.Connection]:
        """A transaction. Unless it is `durable`, it outlives a kill but not a power cut."""
        with self._turn, self._explained():
            self._db.execute(f"PRAGMA synchronous = {'EXTRA' if durable else 'NORMAL'}")
            with self._db:
                self._db.execute("BEGIN IMMEDIATE")
                yield self._db

    @property
    def version(self) -> int:
        return int(self.query("PRAGMA user_version")[0])

    def migrate(self) -> None:
        """Brings the file to this release's version, in one transaction, which a kill undoes."""
        if self.version < VERSION:
            with self.transaction() as db:
                (found,) = db.execute("PRAGMA user_version").fetchone()  # another may have done it
                for version in range(found + 1, VERSION + 1):
                    for statement in self._form.migrations[version]:
                        db.execute(statement)
                    db.execute(f"PRAGMA user_version = {version}")

    def query(self, sql: str, *values: object) -> sqlite3.Row:
        """The first row of the answer."""
        return self.rows(sql, *values)[0]

    def rows(self, sql: str, *values: object) -> list[sqlite3.Row]:
        with self._turn, self._explained():
            return self._db.execute(sql, values).fetchall()

    def close(self) -> None:
        with self._turn:
            self._db.close()

    def _identify(self, wanted: bool | None) -> bool:
        if wanted is not None:
            self._create(wanted)
        name = self._form.name
        if self.query("PRAGMA application_id")[0] != self._form.application_id:
            raise InputError(f"{self.path} is not a {name}; name another file")
        if not 1 <= (version := self.version) <= VERSION:
            raise InputError(f"{self.path} is a {name} of version {version}; update dice-rig")
        simulated = bool(self.query("SELECT simulated FROM kind")[0])
        if wanted is not None and wanted != simulated:
            raise OtherKindError(
                f"{self.path} is a {name} for {kind(simulated)} rolls, not {kind(wanted)} ones; "
                "name another file"
            )
        return simulated

    def _create(self, simulated: bool) -> None:
        with self.transaction() as db:
            if db.execute("SELECT 1 FROM sqlite_master").fetchall():
                return
            db.execute(f"PRAGMA application_id = {self._form.application_id}")
            db.execute("PRAGMA user_version = 1")
            for table in ("kind (simulated INTEGER NOT NULL)", *self._form.tables):
                db.execute(f"CREATE TABLE {table}")
            db.execute("INSERT INTO kind VALUES (?)", [simulated])

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            code = getattr(error, "sqlite_errorcode", 0) & 0xFF
            passing = code in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR)
            advice = "check the disk, and try again" if passing else "check the path and the file"
            message = f"cannot use {self.path} as a {self._form.name}: {error}; {advice}"
            raise (BankAway if passing else InputError)(message) from None
