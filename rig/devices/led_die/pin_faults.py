"""The faults that stop a run at its gate, and those of the pins that drive the card."""

import math
from collections.abc import Iterable

from rig.devices.diagnosis import Suspect
from rig.devices.led_die.card_evidence import PAST_AN_LED, CardEvidence, least
from rig.devices.led_die.faces import CHANNEL_LEDS, LEVEL_OF, PIN_CHANNELS, PIN_OF

USE = "give --limits test_plans/led_die/cards/{}.toml"
FLOATING_AMPS = 5e-6  # the most that a card with nothing on a rail draws at the gate
SHORTED_AMPS = 12e-3  # less may be a leak, or a short among LEDs that need more voltage
RED_AMPS = 30e-3  # more than a pair of any colour draws at the gate
FIRST_TESTS = ("test_undriven", "test_no_short")


def upsetting_everything(card: CardEvidence) -> Suspect | None:
    """A fault that stops the run at its gate, or one of a pin, which every plan then meets."""
    if at_the_gate := _at_the_gate(card):
        return at_the_gate
    if card.seen.tests_with("keeps_resetting"):
        text = "the controller resets under load, as with a cracked joint in its supply"
        return Suspect(text, ("brown_out",))
    is_leaky = (card.growth_in_the_dark() or math.inf) < PAST_AN_LED
    return _stuck_pin(card) or (None if is_leaky else _bridge(card) or _dead_pin(card))


def _at_the_gate(card: CardEvidence) -> Suspect | None:
    overloads = card.seen.tests_with("would_overload")
    if card.seen.tests_with("short_scanning") or (
        overloads and least(card.seen.rows("check_current")[-1]) > RED_AMPS
    ):
        return Suspect("LED 5 is shorted, or current leaks heavily elsewhere", ("led5_shorted",))
    if overloads or card.seen.failed("knee_current"):
        return Suspect(f"the LEDs conduct early, as red ones do: {USE.format('red')}", ())
    if low := card.seen.failed("pull_up_level"):
        return _held_low(card, [int(str(row.conditions["pin"])) for row in low])
    if card.seen.failed("floating_current"):
        return _held_high(card)
    if card.seen.tests_with("channel_fixed"):
        return Suspect("an LED on that channel's pin is shorted, or the pin is stuck", ())
    if card.seen.tests_with("short_p2_low"):
        return Suspect("vcc is shorted to p2", ())
    for channel, leds in CHANNEL_LEDS.items():
        if card.seen.tests_with(f"short_{channel}"):
            rail = "gnd" if LEVEL_OF[channel] == "high" else "vcc"
            text = f"LED {either(leds)} is shorted, or p{PIN_OF[channel]} leaks heavily to {rail}"
            return Suspect(text, tuple(f"led{led}_shorted" for led in leds))
    if any(test.test in FIRST_TESTS for test in card.seen.tests_with("current_limit")):
        return Suspect("vcc is shorted to gnd", ())
    return None


def _held_low(card: CardEvidence, pins: list[int]) -> Suspect | None:
    """A pin that is truly low lights the pair above it. p2 has none, so its causes look alike."""
    if len(pins) > 1:
        return None
    pin, floating = pins[0], card.seen.rows("floating_current")
    if pin == 2:
        text = "p2 is stuck low or never drives, or LED 5 is shorted, or current leaks past it"
        return Suspect(text, ("p2_stuck_low", "p2_dead", "led5_shorted", "led5_leaky"))
    leds, amps = CHANNEL_LEDS[PIN_CHANNELS[pin][0]], card.seen.value("floating_current")
    shorted = Suspect(
        f"LED {either(leds)} is shorted, or p{pin} is stuck low",
        (*(f"led{led}_shorted" for led in leds), f"p{pin}_stuck_low"),
    )
    leaky = Suspect(
        f"current leaks past LED {either(leds)}, from p{pin} to gnd, as through flux", ()
    )
    dead = Suspect(f"p{pin} cannot drive high, or never drives", (f"p{pin}_dead",))
    if not floating:
        return any_of([shorted, leaky, dead])
    if amps > SHORTED_AMPS:
        return shorted
    return any_of([leaky, shorted]) if least(floating[0]) > FLOATING_AMPS else dead


def _held_high(card: CardEvidence) -> Suspect:
    """The meter tells p0 from p1, unless the current passes neither."""
    pins = [int(row.value) for row in card.seen.rows("pin_fed_from_vcc")] or [0, 1]
    if not card.seen.rows("pull_up_level"):  # so the side of the short is not known either
        text = "an LED other than 5 is shorted, or a pin is stuck, or vcc leaks to gnd"
        return Suspect(text, tuple(f"led{led}_shorted" for led in range(1, 10) if led != 5))
    leds = [led for pin in pins for led in CHANNEL_LEDS[PIN_CHANNELS[pin][1]]]
    shorted = Suspect(f"LED {either(leds)} is shorted", tuple(f"led{led}_shorted" for led in leds))
    if len(pins) > 1:
        text = f"{shorted.text}, or a pin is held high, or the card's vcc leaks to gnd"
        return Suspect(text, shorted.candidates)
    if card.seen.value("floating_current") > SHORTED_AMPS:
        return shorted
    text = f"current leaks past LED {either(leds)}, from vcc to p{pins[0]}; or {shorted.text}"
    return Suspect(text, ("leaky_led", *shorted.candidates))


def _stuck_pin(card: CardEvidence) -> Suspect | None:
    """Its channel is on already, so to drive it adds nothing. Only a low pin loads the meter."""
    is_low = card.seen.failed("ghost_current", "high")
    if not card.seen.failed("idle_current"):
        return None
    lit = {led for case, led in card.stray_leds if case == "none"}
    channels = [name for name, leds in CHANNEL_LEDS.items() if lit >= set(leds)]
    if not card.was_looked_at:
        levels = {"low" if is_low else "high"} if card.ghosts else {"low", "high"}
        channels = [name for name in sorted(card.dark) if LEVEL_OF[name] in levels]
    if len({PIN_OF[name] for name in channels}) != 1:
        return None
    ways = [(PIN_OF[name], LEVEL_OF[name]) for name in channels]
    text = ", or ".join(f"p{pin} is stuck {level}" for pin, level in ways)
    return Suspect(text, tuple(f"p{pin}_stuck_{level}" for pin, level in ways))


def _bridge(card: CardEvidence) -> Suspect | None:
    if card.dark or card.seen.failed("idle_current") or card.growth_in_the_dark() is not None:
        return None
    if card.seen.failed("unlit_current"):  # and LED 5 adds to that pin's ghost path
        strays = {led for case, led in card.stray_leds if case == "p2_low"}
        pins = [pin for pin, name in enumerate("BD") if strays & set(CHANNEL_LEDS[name])]
        return _bridged([(pin, 2) for pin in pins or (0, 1)])
    if len(card.seen.failed("ghost_path", "low")) == 2:
        # Either pin shuts both paths, although they are open while no pin is driven.
        idle = next((row.base_value for row in card.seen.rows("unlit_current")), 0.0)
        if idle > 5 * sum(card.paths) and idle > 0.5e-6:
            return _bridged([(0, 1)])
    return None


def _dead_pin(card: CardEvidence) -> Suspect | None:
    """A channel that draws nothing. The probe, if it was used, tells the pin from the LEDs."""
    seen, dark = card.seen, "".join(sorted(card.dark))
    probed = seen.rows("face_shown")
    if dark not in ("A", "B", "C", "D", "E", "AB", "CD") or seen.failed("idle_current"):
        return None
    if not seen.failed("face_shown") if probed else len(dark) == 1:
        return None
    if (pin := PIN_OF[dark[0]]) == 2:
        return Suspect("p2 is stuck low or never drives", ("p2_stuck_low", "p2_dead"))
    if len(dark) == 1:
        return Suspect(f"p{pin} cannot drive {LEVEL_OF[dark]}", ())
    return Suspect(f"p{pin} never drives, or its wire to the card is open", (f"p{pin}_dead",))


def _bridged(pairs: list[tuple[int, int]]) -> Suspect:
    text = ", or ".join(f"p{a} is bridged to p{b}" for a, b in pairs)
    return Suspect(text, tuple(f"p{a}_p{b}_bridged" for a, b in pairs))


def any_of(causes: list[Suspect]) -> Suspect | None:
    """One suspect of several that look alike."""
    text = "; or ".join(cause.text for cause in causes)
    return Suspect(text, tuple(n for cause in causes for n in cause.candidates)) if causes else None


def either(leds: Iterable[int]) -> str:
    """As in `1 or 9`."""
    return " or ".join(map(str, leds))
