"""All that a driver of your own is made from. docs/adding-a-driver.md shows how."""

from drivers.connections import Connections
from drivers.links.link import LinkFault
from drivers.links.scpi import Dialect, Scpi
from drivers.reading import Accuracy
from drivers.roles import Range, SupplySpec
from drivers.settings import RelayChannels, SerialSettings, Settings, VisaSettings

__all__ = [
    "Accuracy",
    "Connections",
    "Dialect",
    "LinkFault",
    "Range",
    "RelayChannels",
    "Scpi",
    "SerialSettings",
    "Settings",
    "SupplySpec",
    "VisaSettings",
]
