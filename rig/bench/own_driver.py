"""Loads a user's own driver or a PyMeasure class, which a bench file names as `module:Class`."""

import re
import sys
from importlib.util import find_spec
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from drivers.errors import InputError
from drivers.settings import Settings
from rig.collisions import advice, collisions_in

INSTRUMENT = "pymeasure.instruments.instrument"
"""The module of PyMeasure's `Instrument`, which is loaded only for a table that needs it."""


def import_own(key: str, name: str, folder: Path) -> Any:
    """The module is installed, or lies in `folder`, where the guardian finds it too."""
    if str(folder.absolute()) not in sys.path:
        sys.path.append(str(folder.absolute()))  # last, so that it hides no installed package
    try:
        return resolve_name(name)
    except Exception as error:  # importing runs the user's code, which may raise anything
        for theirs in collisions_in(folder.absolute()):
            if isinstance(error, ImportError | AttributeError) and theirs.stem in str(error):
                raise InputError(f"{key}: cannot load {name}: {advice(theirs)}") from None
        raise InputError(
            f"{key}: cannot load {name} ({type(error).__name__}: {error}); "
            "write module:Class, with the module installed or beside the bench file"
        ) from None


def load_driver(name: str, folder: Path) -> Any:
    driver = import_own("driver", name, folder)
    settings = getattr(driver, "Settings", None)
    if not (isinstance(settings, type) and issubclass(settings, Settings)):
        raise InputError(f"driver: {name} needs a `Settings` class, derived from rig.driver_kit's")
    return driver


def lacking_methods(driver: object, protocol: type | None) -> list[str]:
    members = vars(protocol) if protocol else {}
    wanted = [name for name, member in members.items() if callable(member) and name[0] != "_"]
    return [method for method in wanted if not hasattr(driver, method)]


def pymeasure_class(driver: object, folder: Path) -> type | None:
    """The class that `module:Class` names, if PyMeasure or a user derives it from `Instrument`."""
    if not isinstance(driver, str):
        return None
    is_theirs = bool(re.match(r"pymeasure[.:]", driver))
    if is_theirs and not find_spec("pymeasure"):
        raise InputError(
            "driver: PyMeasure is missing; run pip install '.[pymeasure]' in dice-rig's folder"
        )
    if not (is_theirs or ":" in driver):
        return None
    kind = import_own("driver", driver, folder)
    if isinstance(kind, type) and any(base.__module__ == INSTRUMENT for base in kind.__mro__):
        return None if hasattr(kind, "Settings") and not is_theirs else kind
    if is_theirs:
        raise InputError(
            f"driver: {driver} is no class derived from PyMeasure's Instrument, so it cannot talk "
            "through the rig's link; name such a class, or see docs/adding-a-driver.md"
        )
    return None
