"""The bank as a file. Nothing is ever deleted from it, so any take can be repeated and audited.

Rolls are numbered from 0 in the order of their blocks, and a take is a range of those numbers.
"""

import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from sqlite3 import Connection
from typing import TYPE_CHECKING

from drivers.errors import InputError
from rig.devices.dice_o_matic.bank.store import Format, Store
from rig.devices.dice_o_matic.bank.terms import BLOCK, Block, Hand, Level, Take, check_kind

if TYPE_CHECKING:
    from rig.devices.dice_o_matic.bank.audit import Audit

FORMAT = Format(
    "bank",
    int.from_bytes(b"DICE"),
    (
        "blocks (number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, rolls TEXT NOT NULL)",
        "takes (stop INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, count INTEGER NOT NULL)",
    ),
    {2: ("ALTER TABLE blocks ADD COLUMN time INTEGER",)},
)
_TOTALS = """SELECT (SELECT coalesce(max(number), 0) FROM blocks),
                    (SELECT coalesce(max(stop), 0) FROM takes)"""


class BankFile:
    def __init__(self, path: Path, simulated: bool | None = None) -> None:
        """Without `simulated`, the file must exist, and may be of either kind."""
        self._store = Store(path, FORMAT, simulated)
        self.simulated = self._store.simulated

    def level(self) -> Level:
        blocks, dealt = self._store.query(_TOTALS)
        return Level(simulated=self.simulated, level=blocks * BLOCK - dealt, dealt=dealt)

    def add(self, block: Block) -> Level:
        check_kind(self.simulated, block.simulated)
        self._store.migrate()
        with self._store.transaction() as db:
            known = db.execute("SELECT rolls FROM blocks WHERE id = ?", [block.id]).fetchone()
            if not known:
                at = int(time.time()) if block.time is None else block.time
                values = block.id, block.rolls, at
                db.execute("INSERT INTO blocks (id, rolls, time) VALUES (?, ?, ?)", values)
            elif known[0] != block.rolls:
                raise InputError(f"block {block.id} is banked with other rolls; use a new id")
        return self.level()

    def take(self, take: Take) -> Hand:
        with self._store.transaction() as db:
            known = db.execute("SELECT stop, count FROM takes WHERE id = ?", [take.id]).fetchone()
            stop, count = known or _reserve(db, take)
            if count != take.count:
                raise InputError(f"take {take.id} was for {count:,} rolls; use a new id")
            rolls = _rolls(db, stop - count, stop)
        return Hand(id=take.id, simulated=self.simulated, rolls=list(map(int, rolls)))

    def _rolls_of(self, numbers: Iterable[int]) -> Iterator[int]:
        for number in numbers:
            (rolls,) = self._store.query("SELECT rolls FROM blocks WHERE number = ?", number)
            yield from map(int, rolls)

    def audit(self, since: int | None = None, until: int | None = None) -> "Audit":
        from rig.devices.dice_o_matic.bank.audit import MAX_BLOCKS, Audit  # these load NumPy
        from rig.devices.fairness.order import check_order
        from rig.devices.fairness.rolls import Rolls

        column = "time" if self._store.version > 1 else "NULL"
        times = self._store.rows(f"SELECT number, {column} FROM blocks ORDER BY number")
        numbers, untimed = [number for number, _ in times], 0
        if since is not None or until is not None:
            stretch = range(-(2**62) if since is None else since, 2**62 if until is None else until)
            numbers = [number for number, at in times if at is not None and at in stretch]
            untimed = sum(at is None for _, at in times)
        rolls = Rolls.in_order(self._rolls_of(numbers[-MAX_BLOCKS:]), sides=6)
        return Audit.model_validate(
            {
                "simulated": self.simulated,
                "counts": rolls.counts,
                "order": None if rolls.sequence is None else check_order(rolls.sequence),
                "older": max(0, len(numbers) - MAX_BLOCKS),
                "untimed": untimed,
            }
        )

    def close(self) -> None:
        self._store.close()


def is_database(path: Path) -> bool:
    if not path.is_file():  # a look would eat the start of a pipe
        return False
    try:
        with path.open("rb") as file:
            return file.read(16) == b"SQLite format 3\0"
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None


def _reserve(db: Connection, take: Take) -> tuple[int, int]:
    blocks, dealt = db.execute(_TOTALS).fetchone()
    if take.count > (left := blocks * BLOCK - dealt):
        raise InputError(f"the bank has only {left:,} rolls; take fewer, or wait for more")
    db.execute("INSERT INTO takes VALUES (?, ?, ?)", [dealt + take.count, take.id, take.count])
    return dealt + take.count, take.count


def _rolls(db: Connection, start: int, stop: int) -> str:
    blocks = db.execute(
        "SELECT rolls FROM blocks WHERE number BETWEEN ? AND ? ORDER BY number",
        [start // BLOCK + 1, (stop - 1) // BLOCK + 1],
    )
    return "".join(rolls for (rolls,) in blocks)[start % BLOCK :][: stop - start]
