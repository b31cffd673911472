"""What the machine must not forget: rolls on their way to the bank, and why it halted."""

import time
import uuid
from collections.abc import Iterable
from pathlib import Path

from rig.devices.dice_o_matic.bank.store import Format, Store
from rig.devices.dice_o_matic.bank.terms import BLOCK, Block

FORMAT = Format(
    "spool",
    int.from_bytes(b"SPOL"),
    (
        "machine AS SELECT '' AS loose, '' AS halt",
        "blocks (id TEXT PRIMARY KEY, rolls TEXT NOT NULL, held INTEGER NOT NULL DEFAULT 0)",
    ),
    {2: ("ALTER TABLE blocks ADD COLUMN time INTEGER",)},
)


class Spool:
    def __init__(self, path: Path, simulated: bool) -> None:
        self._store = Store(path, FORMAT, simulated)
        self.simulated = simulated
        self._store.query("PRAGMA journal_mode = WAL")  # so that a picture need not await the disk

    def add(self, rolls: Iterable[int]) -> None:
        """Keeps rolls loose, until there are enough to seal."""
        with self._store.transaction(durable=False) as db:
            db.execute("UPDATE machine SET loose = loose || ?", ["".join(map(str, rolls))])

    def unsealed(self) -> list[int]:
        """A block's worth of loose rolls, or none while there are fewer."""
        (loose,) = self._store.query("SELECT loose FROM machine")
        return list(map(int, loose[:BLOCK])) if len(loose) >= BLOCK else []

    def seal(self, halt: str = "") -> None:
        """Makes a block of loose rolls.

        With the `halt` that they call for, neither it nor any block that waits is ever sent.
        """
        with self._store.transaction() as db:
            db.execute(
                "INSERT INTO blocks (id, rolls, time) "
                "SELECT ?, substr(loose, 1, ?), ? FROM machine",
                [uuid.uuid4().hex, BLOCK, int(time.time())],
            )
            db.execute("UPDATE machine SET loose = substr(loose, ?)", [BLOCK + 1])
            if halt:
                db.execute("UPDATE blocks SET held = 1")
                db.execute("UPDATE machine SET halt = ?", [halt])

    def oldest(self) -> Block | None:
        first, id_, rolls, at = self._store.query(
            "SELECT min(rowid), id, rolls, time FROM blocks WHERE NOT held"
        )
        return Block(id=id_, simulated=self.simulated, rolls=rolls, time=at) if first else None

    def remove(self, block: Block) -> None:
        """Drops a banked block. After a power cut it may be sent again, which does no harm."""
        with self._store.transaction(durable=False) as db:
            db.execute("DELETE FROM blocks WHERE id = ?", [block.id])

    def count(self, held: bool = False) -> int:
        """The number of blocks that wait, or that are held back."""
        return int(self._store.query("SELECT count(*) FROM blocks WHERE held = ?", held)[0])

    def rolls(self) -> int:
        """The number of rolls in it: loose, waiting or held back."""
        (loose,) = self._store.query("SELECT length(loose) FROM machine")
        return int(loose) + BLOCK * (self.count() + self.count(held=True))

    @property
    def halt(self) -> str:
        return str(self._store.query("SELECT halt FROM machine")[0])

    def latch(self, halt: str) -> None:
        """Stores a halt, or lifts it if empty. Only `close` awaits the disk: the motor may run."""
        with self._store.transaction(durable=False) as db:
            db.execute("UPDATE machine SET halt = ?", [halt])

    def close(self) -> None:
        self._store.close()
