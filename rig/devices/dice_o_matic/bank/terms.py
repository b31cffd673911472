"""What every bank takes and gives, whether it is a file or a server."""

from typing import TYPE_CHECKING, Annotated, Protocol

from pydantic import BaseModel, ConfigDict, Field

from drivers.errors import InputError, RigError

if TYPE_CHECKING:
    from rig.devices.dice_o_matic.bank.audit import Audit

BLOCK = 1000
MAX_TAKEN = 1_000_000
TOKEN_VARIABLE = "RIG_BANK_TOKEN"

Id = Annotated[str, Field(pattern=r"^[A-Za-z0-9_.:-]{1,80}$")]
UnixTime = Annotated[int, Field(gt=-(2**40), lt=2**40)]


class BankAway(RigError):
    """The bank gave no answer. It may or may not have acted, and it is safe to ask again."""


class OtherKindError(InputError):
    """A file is for simulated rolls where real ones were meant, or the reverse."""


class _Message(BaseModel):
    model_config = ConfigDict(frozen=True, strict=True)


class Block(_Message):
    id: Id
    simulated: bool
    rolls: Annotated[str, Field(pattern=rf"^[1-6]{{{BLOCK}}}$")]
    time: UnixTime | None = None
    """When its last roll was read. Without it, the bank notes when the block arrived."""


class Take(_Message):
    id: Id
    count: Annotated[int, Field(ge=1, le=MAX_TAKEN)]


class Level(_Message):
    simulated: bool
    level: int
    """Rolls that are still to be dealt."""
    dealt: int


class Hand(_Message):
    id: Id
    simulated: bool
    rolls: list[int]


class Bank(Protocol):
    def level(self) -> Level: ...

    def add(self, block: Block) -> Level:
        """Stores a block, unless its id is known."""

    def take(self, take: Take) -> Hand:
        """Deals the oldest rolls. A take whose id is known gets the same rolls as before."""

    def audit(self, since: int | None = None, until: int | None = None) -> "Audit":
        """Counts and tests the blocks whose Unix time is `since` or later, and before `until`."""


def kind(simulated: bool) -> str:
    """The word for such rolls."""
    return "simulated" if simulated else "real"


def check_kind(bank: bool, rolls: bool) -> None:
    """Refuses rolls for a served bank of the other kind. Each flag is true for simulated."""
    if bank != rolls:
        raise InputError(
            f"a bank of {kind(bank)} rolls takes no {kind(rolls)} ones; name another, "
            f"or start `rig dice bank serve` {'with' if rolls else 'without'} --simulated"
        )
