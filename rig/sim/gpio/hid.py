"""The `hid` module of hidapi, over the simulated host's USB ports."""

from typing import Any

from rig.sim.gpio.header import Header, RemoteHeader


class Hid:
    def __init__(self, header: Header | RemoteHeader) -> None:
        self._header = header

    def enumerate(self, vendor_id: int, product_id: int) -> list[dict[str, Any]]:
        return [
            {"path": path.encode(), "product_string": product}
            for path, (usb_id, product) in self._header.usb_devices().items()
            if tuple(usb_id) == (vendor_id, product_id)
        ]

    def device(self) -> "Device":
        return Device(self._header)


class Device:
    """As in hidapi, a report's first byte is its number, and a failed write gives -1."""

    def __init__(self, header: Header | RemoteHeader) -> None:
        self._header = header

    def open_path(self, path: bytes) -> None:
        self._path = path.decode()
        if self._path not in self._header.usb_devices():
            raise OSError("open failed")

    def get_product_string(self) -> str:
        return str(self._header.usb_devices()[self._path][1])

    def write(self, report: bytes) -> int:
        return self._send("write", report)

    def send_feature_report(self, report: bytes) -> int:
        return self._send("set_feature", report)

    def get_feature_report(self, number: int, most: int) -> list[int]:
        if (report := self._header.usb_transfer(self._path, "feature")) is None:
            raise OSError("read error")
        return (report if number else [0, *report])[:most]

    def close(self) -> None:
        pass

    def _send(self, kind: str, report: bytes) -> int:
        data = list(report if report[0] else report[1:])
        return -1 if self._header.usb_transfer(self._path, kind, data) is None else len(report)
