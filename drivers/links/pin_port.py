"""GPIO outputs as a port, so that each change is in the wire log and can be replayed.

A message is `17=1`, `17=0` or `17=z`, for a line that floats. Nothing comes back.
"""

from collections.abc import Callable
from typing import Any

from drivers.gpio_chip import header_chip
from drivers.links.port import keep_from_children

FLOATING = "z"


def message(line: int, level: int | str) -> bytes:
    return f"{line}={level}".encode()


def _parse(data: bytes) -> tuple[int, int | None]:
    line, level = data.decode().split("=")
    return int(line), None if level == FLOATING else int(level)


class GpiodPins:
    def __init__(self, gpiod: Any, chip: str | None, name: str) -> None:
        self._gpiod, self._chip = gpiod, chip or header_chip(gpiod, name)
        self._requests: dict[int, Any] = {}

    def write(self, data: bytes) -> None:
        line, level = _parse(data)
        config = {line: self._settings(level)}
        if line in self._requests:
            self._requests[line].reconfigure_lines(config)
        else:
            self._requests[line] = self._gpiod.request_lines(
                self._chip, config=config, consumer="dice-rig"
            )
            keep_from_children(self._requests[line], "release")

    def read(self, timeout: float) -> bytes:
        return b""

    def close(self) -> None:
        while self._requests:
            self._requests.popitem()[1].release()

    def _settings(self, level: int | None) -> Any:
        names = self._gpiod.line
        if level is None:
            return self._gpiod.LineSettings(
                direction=names.Direction.INPUT, bias=names.Bias.DISABLED
            )
        # Some kernels make a released line an input. The pull then keeps it at its last level.
        return self._gpiod.LineSettings(
            direction=names.Direction.OUTPUT,
            output_value=names.Value.ACTIVE if level else names.Value.INACTIVE,
            bias=names.Bias.PULL_UP if level else names.Bias.PULL_DOWN,
        )


class RpiGpioPins:
    """It never calls `cleanup`, which would leave a relay's input floating."""

    def __init__(self, gpio: Any) -> None:
        self._gpio = gpio
        self._outputs: set[int] = set()
        self._call(gpio.setwarnings, False)  # an earlier run left its lines driven on purpose
        self._call(gpio.setmode, gpio.BCM)

    def write(self, data: bytes) -> None:
        gpio = self._gpio
        line, level = _parse(data)
        if level is None:
            self._outputs.discard(line)
            self._call(gpio.setup, line, gpio.IN, pull_up_down=gpio.PUD_OFF)
        elif line in self._outputs:
            self._call(gpio.output, line, level)
        else:  # without `initial` the line first drives whatever its latch held
            self._call(gpio.setup, line, gpio.OUT, initial=level)
            self._outputs.add(line)

    def read(self, timeout: float) -> bytes:
        return b""

    def close(self) -> None:
        pass

    @staticmethod
    def _call(function: Callable[..., object], *arguments: object, **keywords: object) -> None:
        try:
            function(*arguments, **keywords)
        except Exception as error:  # rpi-lgpio raises a class of its own
            raise OSError(str(error)) from error
