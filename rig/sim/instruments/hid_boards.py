"""The relay boards that are USB HID devices."""

from collections.abc import Sequence

from rig.bench.tables import Table
from rig.sim.instruments.coils import Coils
from rig.sim.world import World


class HidBoard:
    """Reports come and go without their number. One that is not understood is ignored."""

    usb_id: tuple[int, int]
    product: str

    def __init__(self, world: World, tables: Sequence[Table]) -> None:
        self.coils = Coils(world, tables)
        self.unplugged = False

    def write(self, report: list[int]) -> None:
        pass

    def set_feature(self, report: list[int]) -> None:
        pass

    def feature(self) -> list[int]:
        return []


class DcttechBoard(HidBoard):
    usb_id = (0x16C0, 0x05DF)

    def __init__(self, world: World, tables: Sequence[Table]) -> None:
        super().__init__(world, tables)
        self.product = f"USBRelay{len(self.coils.states)}"

    def set_feature(self, report: list[int]) -> None:
        if len(report) == 8 and report[0] in (0xFF, 0xFD):
            self.coils.switch(report[1], report[0] == 0xFF)

    def feature(self) -> list[int]:
        states = self.coils.states
        unused_bits = 0xFF << len(states) & 0xFF
        return [*b"BITFT", 0, 0, unused_bits | sum(on << (n - 1) for n, on in states.items())]


class LcusBoard(HidBoard):
    usb_id = (0x5131, 0x2007)
    product = ""

    def write(self, report: list[int]) -> None:
        if len(report) >= 4 and report[0] == 0xA0 and sum(report[:3]) % 256 == report[3]:
            self.coils.switch(report[1], bool(report[2]))


BOARDS = {"dcttech": DcttechBoard, "lcus_hid": LcusBoard}
