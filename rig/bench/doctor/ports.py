"""This computer's serial ports, and who has them open. No port is opened to find out."""

import os
import re
from contextlib import suppress
from pathlib import Path

from serial.tools import list_ports

STABLE_NAMES = Path("/dev/serial/by-path")  # not by-id: a CH340 has no serial number


def serial_ports() -> list[dict[str, str]]:
    stable = {str(link.resolve()): str(link) for link in STABLE_NAMES.glob("*")}
    return [
        {
            "address": stable.get(port.device, port.device),
            "device": port.device,
            "description": port.description,
            "usb_id": f"{port.vid:04x}:{port.pid:04x}" if port.vid else "",
        }
        for port in sorted(list_ports.comports())
    ]


def holders_of(address: str) -> list[str]:
    """The other processes that have this device open, as far as Linux lets this user see."""
    if not (match := re.fullmatch(r"(?:ASRL)?(/dev/.*?)(?:::INSTR)?", address)):
        return []
    device, holders = Path(match[1]).resolve(), []
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if int(process.name) != os.getpid() and _has_open(process, device):
                name = (process / "comm").read_text(encoding="utf-8", errors="replace").strip()
                holders.append(f"{name} (process {process.name})")
    return holders


def _has_open(process: Path, device: Path) -> bool:
    return any(file.readlink() == device for file in (process / "fd").iterdir())
