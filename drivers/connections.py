"""All that a driver is given of the outside world."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from drivers.clock import Clock
from drivers.links.link import Link
from drivers.settings import LinkSettings


@dataclass(frozen=True)
class Connections:
    name: str
    """The instrument's table in the bench file. Error messages begin with it."""
    clock: Clock
    link: Callable[[LinkSettings], Link]
    """Tables that share an address get the same link."""
    module: Callable[[str], Any]
    """Imports a hardware library, such as `gpiod`."""
