"""How fast the rig commands, and how well it tells the time."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from drivers.errors import BenchError
from drivers.reading import Reading
from drivers.units import engineering
from rig.bench.bench import Bench
from rig.signals import deviation_of, mean_of

INSTRUMENTS = ("supply", "die_input", "meter", "relays", "pulse_out", "die")
EDGE_SECONDS = 0.005  # long enough for even RPi.GPIO's callbacks to keep up
STRAGGLER_SECONDS = 0.1  # the wait for the last edge


def timed_instruments(bench: Bench) -> list[str]:
    """Those that the bench can time. A meter that is read by hand would only time the operator."""
    tables = bench.describe()["instruments"]
    found = [name for name in INSTRUMENTS if name in bench and tables[name]["driver"] != "by_hand"]
    return [name for name in found if name != "die" or "supply" in bench]


def command_latencies(bench: Bench, repeats: int, vcc: float) -> Iterator[tuple[str, Reading]]:
    """The mean time that each instrument takes over its simplest harmless command."""
    for name in timed_instruments(bench):
        command = _simplest_command(bench, name, vcc)
        command()  # the first also connects
        times = [bench.timed(command) for _ in range(repeats)]
        yield name, mean_of([(end - start) / 1e9 for start, end in times], "s")


def _simplest_command(bench: Bench, name: str, vcc: float) -> Callable[[], object]:
    if name == "die":
        bench.supply.apply(vcc)
        bench.die.float_pins()  # no gate need have looked for shorts
        return partial(bench.die.confirm)
    if name == "meter":
        return bench.meter.current
    if name in ("supply", "die_input"):
        return partial(bench[name].voltage)
    # Switching a motor off waits for it to stop, which is not the relay board's time.
    board = bench[name]
    idle = [relay for relay in board.names if relay not in board.motors]
    return partial(board.off, idle[0]) if idle else partial(board.is_on, board.names[0])


@dataclass(frozen=True)
class Loopback:
    delay: Reading
    """The time from the call that makes an edge to its timestamp."""
    jitter: Reading
    """The standard deviation of that."""
    claimed_error: float
    """The input's `stamp_error`, on which the uncertainty of every capture rests."""

    def doubts(self) -> Iterator[str]:
        """Errors spread evenly over ± the claim would have a deviation of claim / √3."""
        if self.jitter.low > self.claimed_error / math.sqrt(3):
            needed = engineering(math.sqrt(3) * self.jitter.high, "s", 2)
            yield (
                "Timestamps scatter more than the bench file allows for, so timing verdicts are "
                f'too sure: set stamp_error = "{needed}" for its captures.'
            )


def loop_back(bench: Bench, count: int) -> Loopback:
    """Makes `count` edges on `pulse_out`, and compares their times with those of `pulse_in`."""
    calls: list[tuple[int, int]] = []
    output, line = bench["pulse_out"], bench["pulse_out"].names[0]

    def toggle() -> None:
        for number in range(count):
            bench.clock.sleep(EDGE_SECONDS)
            calls.append(bench.timed(partial(output.off if number % 2 else output.on, line)))

    edges, *_ = bench["pulse_in"].capture_while(STRAGGLER_SECONDS, toggle).values()
    if len(edges.ticks) != count:
        raise BenchError(
            f"pulse_in saw {len(edges.ticks)} of the {count} edges that pulse_out made; "
            "check the wire between them"
        )
    starts, ends = np.array(calls).T
    delays, spans = (edges.ticks - starts) / 1e9, (ends - starts) / 1e9
    # The line moved at some moment within each call, so the calls' own scatter blurs the result.
    jitter = deviation_of(delays, "s")
    blurred = jitter.widened("scatter of the calls", float(spans.std()))
    return Loopback(mean_of(delays, "s"), blurred, edges.stamp_error)
