"""Work that must never hold up the watch for a jam, such as the disk's and the network's."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Event, Thread


@contextmanager
def in_thread(work: Callable[[], None], ending: Event) -> Iterator[None]:
    """Runs `work` beside the block. At the block's end it sets `ending`, and waits for `work`."""
    thread = Thread(target=work, daemon=True)
    thread.start()
    try:
        yield
    finally:
        ending.set()
        thread.join()
        ending.clear()
