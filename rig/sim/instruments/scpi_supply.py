"""What the SCPI supplies have alike: numbered channels, one of which is selected."""

from collections.abc import Mapping, Sequence

from rig.bench.tables import Table
from rig.sim.instruments.scpi import Handler, ScpiError, ScpiInstrument, boolean, number
from rig.sim.instruments.supply_channel import Rating, SupplyChannel
from rig.sim.world import World

LEVEL = "[:LEVel][:IMMediate][:AMPLitude]"


class ScpiSupply(ScpiInstrument):
    def __init__(
        self,
        world: World,
        tables: Sequence[Table],
        identity: str,
        ratings: Sequence[Rating],
        commands: Mapping[str, Handler],
    ) -> None:
        wired = {table.key("channel", 1): table.name for table in tables}
        self.channels = {
            str(n): SupplyChannel(world, wired.get(n, f"{tables[0].name} CH{n}"), rating)
            for n, rating in enumerate(ratings, start=1)
        }
        self.selected = "1"
        super().__init__(world, identity, commands)

    def channel(self, word: str | None = None) -> SupplyChannel:
        """The channel of this number, or else the selected one."""
        if (word or self.selected) not in self.channels:
            raise ScpiError(-224, "Illegal parameter value")
        return self.channels[word or self.selected]

    def select(self, n: str) -> None:
        self.channel(n)
        self.selected = n

    def set_volts(self, word: str | None, volts: str) -> None:
        channel = self.channel(word)
        if not channel.set_volts(number(volts, 0, channel.rating.volts)):
            raise ScpiError(-221, "Settings conflict")

    def set_amps(self, word: str | None, amps: str) -> None:
        channel = self.channel(word)
        channel.set_amps(number(amps, channel.rating.min_amps, channel.rating.amps))

    def switch(self, word: str | None, state: str) -> None:
        self.channel(word).switch(boolean(state))

    def regulation(self, word: str | None) -> int:
        """The mode as SCPI's status registers have it: 1 for constant current, 2 for voltage."""
        channel = self.channel(word)
        return 0 if not channel.on else 1 if channel.is_limiting() else 2
