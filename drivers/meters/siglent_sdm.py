"""Siglent SDM3055 and SDM3065X.

Commands: SDM3055 Remote Manual, and libsigrok's driver. Neither was seen to use an error queue.
"""

from drivers.connections import Connections
from drivers.links.scpi import Dialect, Scpi
from drivers.meters.configure_and_read import ConfigureAndRead
from drivers.meters.ranges import FIVE_DIGITS, SIX_DIGITS
from drivers.settings import VisaSettings

MODELS = {"SDM3055": FIVE_DIGITS, "SDM3065X": SIX_DIGITS}


class SiglentSdm(ConfigureAndRead):
    Settings = VisaSettings

    def __init__(self, settings: VisaSettings, connections: Connections) -> None:
        scpi = Scpi(
            connections.link(settings),
            identity=rf"Siglent[^,]*, *(?P<model>{'|'.join(MODELS)})(A|-SC)? *,",
            kind=f"a Siglent {' or '.join(MODELS)}",
            dialect=Dialect(error_queue="none"),
        )
        super().__init__(scpi, MODELS[scpi.model], (1, 10), settings.timeout)
