"""The checks that `run` makes inside its virtual machine, where gpio-sim plays the header."""

import threading
import time
from importlib import import_module
from pathlib import Path

from drivers.bare_card import BareCard
from drivers.captures.gpiod import GpiodCapture
from drivers.clock import SystemClock
from drivers.connections import Connections
from drivers.errors import BenchError
from drivers.links.link import Link
from drivers.links.wire_log import WireLog
from drivers.relays.gpio import GpioRelays

CHIP = next(Path("/sys/devices/platform").glob("gpio-sim.*/gpiochip*"))
CLOCK = SystemClock()


def open_driver(driver, **keys):
    settings = driver.Settings(**keys)
    link = Link("it", lambda: settings.open_through(import_module, "it"), 1, CLOCK, WireLog(CLOCK))
    return driver(settings, Connections("it", CLOCK, lambda _: link, import_module)), link


def level(line):
    return int((CHIP / f"sim_gpio{line}/value").read_text())


def pulse(line, count, pause=0.002):
    for pull in ["pull-up", "pull-down"] * count:
        (CHIP / f"sim_gpio{line}/pull").write_text(pull)
        time.sleep(pause)


def error_of(action):
    try:
        action()
    except BenchError as error:
        return str(error)
    raise AssertionError("no error was raised")


def every_edge_arrives_on_its_own_line():
    capture, _ = open_driver(GpiodCapture, channels={"sync": 17, "idle": 4})
    with capture.watch() as look:
        threading.Thread(target=pulse, args=(17, 100)).start()
        traces = look(60, 2)
    assert (len(traces["sync"].rising), len(traces["sync"].falling)) == (100, 100)
    assert len(traces["idle"].ticks) == 0


def the_kernel_keeps_more_than_its_usual_16_unread_edges():
    with open_driver(GpiodCapture, channels={"sync": 17})[0].watch() as look:
        pulse(17, 100)
        assert len(look(0.2, None)["sync"].ticks) == 200


def an_overflow_is_an_error():
    with open_driver(GpiodCapture, channels={"sync": 17})[0].watch() as look:
        pulse(17, 600)
        assert "buffer overflowed" in error_of(lambda: look(0.2, None))


def an_active_low_relay_is_driven_and_stays_off_when_released():
    relays, link = open_driver(GpioRelays, channels={"motor": 26}, active="low")
    for on in (False, True, False):
        relays.switch(26, on)
        assert level(26) == (not on)
    assert "busy" in error_of(lambda: open_driver(GpiodCapture, channels={"sync": 26}))
    link.close()
    assert level(26) == 1


def a_bare_card_drives_one_pin_and_floats_the_rest():
    card, link = open_driver(BareCard, channels={"p0": 22, "p1": 23, "p2": 24})
    gpiod = import_module("gpiod")

    def driven():
        with gpiod.Chip(f"/dev/{CHIP.name}") as chip:
            lines = [chip.get_line_info(line) for line in (22, 23, 24)]
        assert all(
            each.direction.name == "OUTPUT" or each.bias.name == "DISABLED" for each in lines
        )
        return {
            each.offset: level(each.offset) for each in lines if each.direction.name == "OUTPUT"
        }

    for channel, expected in [("A", {22: 1}), ("D", {23: 0}), ("E", {24: 1})]:
        card.drive(channel)
        assert driven() == expected
    card.make_safe()
    assert driven() == {}
    link.close()


for check in (
    every_edge_arrives_on_its_own_line,
    the_kernel_keeps_more_than_its_usual_16_unread_edges,
    an_overflow_is_an_error,
    an_active_low_relay_is_driven_and_stays_off_when_released,
    a_bare_card_drives_one_pin_and_floats_the_rest,
):
    check()
    print("ok", check.__name__.replace("_", " "))
print("All checks passed")
