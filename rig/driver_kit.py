"""All that a driver of your own is made from. docs/adding-a-driver.md shows how."""

from drivers.accuracy import Accuracy, ErrorSources
from drivers.connections import Connections
from drivers.generators.role import GeneratorSpec, Signal
from drivers.links.link import LinkFault
from drivers.links.scpi import Dialect, Scpi
from drivers.loads.role import LoadSpec
from drivers.meters.role import Range
from drivers.scopes.role import Trace
from drivers.settings import RelayChannels, SerialSettings, Settings, VisaSettings
from drivers.supplies.role import SupplySpec

__all__ = [
    "Accuracy",
    "Connections",
    "Dialect",
    "ErrorSources",
    "GeneratorSpec",
    "LinkFault",
    "LoadSpec",
    "Range",
    "RelayChannels",
    "Scpi",
    "SerialSettings",
    "Settings",
    "Signal",
    "SupplySpec",
    "Trace",
    "VisaSettings",
]
