"""Carries blocks from the spool to the bank. A block leaves the spool only once the bank has it."""

import threading
from contextlib import AbstractContextManager

from rig.devices.dice_o_matic.background import in_thread
from rig.devices.dice_o_matic.bank.spool import Spool
from rig.devices.dice_o_matic.bank.terms import BLOCK, Bank, BankAway, Block, Level, check_kind

ROUND_SECONDS = 2.0


class Courier:
    def __init__(self, spool: Spool, bank: Bank) -> None:
        self._spool, self._bank = spool, bank
        self.level: int | None = None
        """The number of rolls in the bank, as last heard."""
        self.banked: int | None = None
        """Likewise the number that it has ever been given, dealt or not."""
        self.outage = ""
        """Why the last round failed."""
        self._failure: Exception | None = None
        self._counting = threading.Lock()
        self._ending = threading.Event()

    def stock(self) -> int | None:
        """The level once all that waits is in. It raises what stopped the background's rounds."""
        if self._failure:
            raise self._failure
        with self._counting:
            return None if self.level is None else self.level + BLOCK * self._spool.count()

    def deliver(self) -> None:
        """Sends every block that waits. An outage ends the round quietly; a refusal is raised."""
        try:
            while not self._ending.is_set() and (block := self._spool.oldest()):
                self._hear(self._bank.add(block), block)
            self._hear(self._bank.level())
            self.outage = ""
        except BankAway as error:
            self.outage = str(error)

    def in_background(self) -> AbstractContextManager[None]:
        """Has a thread make a round every ROUND_SECONDS, until the block ends."""
        return in_thread(self._rounds, self._ending)

    def _rounds(self) -> None:
        try:
            while not self._ending.wait(ROUND_SECONDS):
                self.deliver()
        except Exception as error:
            self._failure = error

    def _hear(self, answer: Level, delivered: Block | None = None) -> None:
        check_kind(answer.simulated, self._spool.simulated)
        with self._counting:
            self.level, self.banked = answer.level, answer.level + answer.dealt
            if delivered:
                self._spool.remove(delivered)
