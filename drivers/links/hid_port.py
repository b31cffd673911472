"""Ports through hidapi, for devices whose reports have no number."""

import re
from typing import Any

NO_NUMBER = b"\0"  # hidapi wants it first, and does not send it
UDEV_RULE = 'SUBSYSTEMS=="usb", ATTRS{{idVendor}}=="{:04x}", ATTRS{{idProduct}}=="{:04x}"'


def open_device(hid: Any, usb_id: tuple[int, int], path: str | None, product: str = "") -> Any:
    """The one device with this id whose name begins with `product`: others share some ids."""
    found = [
        each["path"]
        for each in hid.enumerate(*usb_id)
        # Without permission, the name cannot be read.
        if re.match(product, each["product_string"] or product)
        and path in (None, each["path"].decode())
    ]
    if not found:
        raise OSError("no USB device {:04x}:{:04x} of that kind is plugged in".format(*usb_id))
    if len(found) > 1:
        paths = " or ".join(f'"{each.decode()}"' for each in found)
        raise OSError(f"several such boards are plugged in; write path = {paths}")
    return _open(hid, usb_id, found[0])


def _open(hid: Any, usb_id: tuple[int, int], path: bytes) -> Any:
    device = hid.device()
    try:
        device.open_path(path)
    except OSError:
        raise OSError(
            f"the board is there but will not open. On Linux it needs a udev rule: put "
            f'{UDEV_RULE.format(*usb_id)}, MODE="0660", GROUP="plugdev" '
            "in /etc/udev/rules.d/60-dice-rig.rules, and plug it in again"
        ) from None
    return device


class OutputReports:
    def __init__(self, device: Any) -> None:
        self._device = device

    def write(self, data: bytes) -> None:
        _check(self._device.write(NO_NUMBER + data))

    def read(self, timeout: float) -> bytes:
        return b""

    def close(self) -> None:
        self._device.close()


class FeatureReports:
    """Each read fetches a fresh report, so none can be late or doubled."""

    def __init__(self, device: Any, size: int) -> None:
        self._device, self._size = device, size

    def write(self, data: bytes) -> None:
        _check(self._device.send_feature_report(NO_NUMBER + data))

    def read(self, timeout: float) -> bytes:
        report = bytes(self._device.get_feature_report(0, self._size + 1))
        if len(report) != self._size + 1:
            raise OSError(f"its report is {report!r}, which is not {self._size} bytes and a number")
        return report[1:]

    def close(self) -> None:
        self._device.close()


def _check(count: int) -> None:
    if count < 0:  # hidapi does not raise
        raise OSError("the report could not be sent")
