"""Finds the figures for one channel of the model that has answered."""

from collections.abc import Mapping, Sequence

from drivers.errors import BenchError
from drivers.links.scpi import Scpi
from drivers.supplies.role import SupplySpec


def spec_of(scpi: Scpi, models: Mapping[str, Sequence[SupplySpec]], channel: int) -> SupplySpec:
    """A channel that the model lacks is refused here, or its commands might reach another."""
    specs = models[scpi.model]
    if channel > len(specs):
        raise BenchError(
            f"{scpi.link.name}: the rig can use channels 1 to {len(specs)} of the {scpi.model}; "
            "change `channel` in the bench file"
        )
    return specs[channel - 1]
