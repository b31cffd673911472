"""A bank by the name that a user gave it."""

import os
import re
from contextlib import AbstractContextManager, closing
from importlib.util import find_spec
from pathlib import Path

from drivers.errors import InputError
from rig.devices.dice_o_matic.bank.file import BankFile, is_database
from rig.devices.dice_o_matic.bank.terms import TOKEN_VARIABLE, Bank


def default_bank(simulated: bool) -> str:
    return "simulated-bank.sqlite" if simulated else "bank.sqlite"


def is_bank(name: str) -> bool:
    return _is_address(name) or is_database(Path(name).expanduser())


def _is_address(name: str) -> bool:
    return bool(re.match(r"https?://", name, re.IGNORECASE))


def open_bank(name: str, simulated: bool | None = None) -> AbstractContextManager[Bank]:
    """The bank at an address or in a file. With `simulated`, a missing file is made, as such."""
    if not _is_address(name):
        return closing(BankFile(Path(name).expanduser(), simulated))
    if not find_spec("httpx"):
        raise InputError("HTTP needs an extra; run pip install '.[bank]' in dice-rig's folder")
    from rig.devices.dice_o_matic.bank.client import BankClient

    return closing(BankClient(name, token()))


def token() -> str:
    """The bank's token. It comes from the environment, since any user can read a command line."""
    text = os.environ.get(TOKEN_VARIABLE, "").strip()
    if not re.fullmatch(r"[!-~]*", text):
        raise InputError(f"{TOKEN_VARIABLE} may hold only ASCII letters, digits and signs")
    return text
