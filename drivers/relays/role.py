"""What the driver of a relay board must do. The bench adds the names and the interlocks."""

from typing import Protocol


class Relays(Protocol):
    identity: str

    def switch(self, channel: int, on: bool) -> None: ...

    def is_on(self, channel: int) -> bool | None:
        """The board's own idea of a relay, for none senses its contacts. None if it cannot say."""
