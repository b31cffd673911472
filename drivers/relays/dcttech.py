"""The HID relay boards that call themselves www.dcttech.com USBRelay1, 2, 4 or 8.

Reports: those of libsigrok's driver. A write is not acknowledged; the mask shows its effect.
"""

import re
from collections.abc import Callable
from typing import Any

from drivers.connections import Connections
from drivers.links.hid_port import FeatureReports, open_device
from drivers.links.port import Port
from drivers.settings import HidSettings

PRODUCT = "USBRelay"
REPORT_BYTES, MASK_AT = 8, 7
ON, OFF = 0xFF, 0xFD


class Dcttech:
    class Settings(HidSettings):
        usb_id = (0x16C0, 0x05DF)

        def open_through(self, module: Callable[[str], Any], name: str) -> Port:
            device = open_device(module("hid"), self.usb_id, self.path, PRODUCT)
            product, highest = device.get_product_string(), max(self.channels.values())
            if not (match := re.fullmatch(rf"{PRODUCT}(\d)", product)) or int(match[1]) < highest:
                device.close()
                raise OSError(f"it is a {product}, which has no relay {highest}")
            return FeatureReports(device, REPORT_BYTES)

    def __init__(self, settings: Settings, connections: Connections) -> None:
        self._link = connections.link(settings)
        self.identity = f"dcttech {PRODUCT}"
        self._link.exchange(self._link.open)

    def switch(self, channel: int, on: bool) -> None:
        report = bytes([ON if on else OFF, channel]).ljust(REPORT_BYTES, b"\0")
        self._link.exchange(lambda: self._link.send(report))

    def is_on(self, channel: int) -> bool:
        report = self._link.exchange(lambda: self._link.read_exactly(REPORT_BYTES))
        return bool(report[MASK_AT] >> (channel - 1) & 1)
