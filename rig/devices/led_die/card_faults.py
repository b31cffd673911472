"""The faults of the card and of the pins that drive it, from Kirchhoff's laws."""

import math
from collections.abc import Iterable

from rig.devices.diagnosis import Suspect
from rig.devices.led_die.card_evidence import ALIKE, OF_THE_GHOST, CardEvidence, Odd, doubt, least
from rig.devices.led_die.faces import CHANNEL_LEDS

PIN_CHANNELS = ("AB", "CD", "E")
PIN_OF = {channel: pin for pin, channels in enumerate(PIN_CHANNELS) for channel in channels}
LEVEL_OF = {"A": "high", "B": "low", "C": "high", "D": "low", "E": "high"}
KINDS = {  # the limits file, then a pair's amps at 1.9 V and at 3 V, and the ghost's at 3 V
    "old green (GaP)": ("green", 1.2e-3, 31e-3, 3.1e-6),
    "bright green (InGaN)": ("ingan", 1.4e-6, 10e-3, 0.0),
    "white or blue": ("white", 27e-6, 5.7e-3, 5.5e-6),
    "red, with resistors": ("resistor", 1.8e-3, 12e-3, 24e-6),
}
USE = "give --limits test_plans/led_die/cards/{}.toml"
UNPLUGGED = Suspect("the card is unplugged", ("card_absent",))
ACROSS, PAST_AN_LED = 1.8, 17.0  # the most of `growth_in_the_dark` for each kind of leak
SOUND_PATHS_DIFFER = 2e-6  # amps, at most
FLOATING_AMPS = 5e-6  # the most that a card with nothing on a rail draws at the gate
SHORTED_AMPS = 12e-3  # less may be a leak, or a short among LEDs that need more voltage
FIRST_TESTS = ("test_no_pin_held_low", "test_no_short")


def upsetting_everything(card: CardEvidence) -> Suspect | None:
    """A fault that stops the run at its gate, or one of a pin, which every plan then meets."""
    if at_the_gate := _at_the_gate(card):
        return at_the_gate
    if card.seen.tests_with("keeps_resetting"):
        text = "the controller resets under load, as with a cracked joint in its supply"
        return Suspect(text, ("brown_out",))
    is_leaky = (card.growth_in_the_dark() or math.inf) < PAST_AN_LED
    return _stuck_pin(card) or (None if is_leaky else _bridge(card) or _dead_pin(card))


def of_the_leds(card: CardEvidence) -> Suspect | None:
    """A fault that only the currents and the operator show."""
    if found := _unplugged(card) or _other_kind(card):
        return found
    if card.growth_in_the_dark() is not None:
        return _leak(card)
    if card.stray_leds or card.seen.failed("unlit_current") or card.seen.failed("idle_current"):
        return None
    odd = card.odd_channels()
    if odd and odd.channels:
        return _weak(card, odd) if odd.share < 1 else _strong(card, odd)
    if card.unlit_leds:  # on a bare card, the operator is all there is
        return _open(card.unlit_leds) if len(card.lit) < len(CHANNEL_LEDS) else None
    return _all_alike(card) if odd else _from_pairs_alone(card)


def _at_the_gate(card: CardEvidence) -> Suspect | None:
    if card.seen.failed("knee_current"):
        return Suspect(f"the LEDs conduct early, as red ones do: {USE.format('red')}", ())
    if low := card.seen.failed("pull_up_level"):
        return _held_low(card, [int(str(row.conditions["pin"])) for row in low])
    if card.seen.failed("floating_current"):
        return _held_high(card)
    for test in card.seen.failed_tests:
        if test.test not in FIRST_TESTS or "keeps_resetting" in test.codes:
            continue
        if "channel_fixed" in test.codes:
            return Suspect("an LED on that channel's pin is shorted, or the pin is stuck", ())
        case = test.conditions.removeprefix("case=")
        if case not in CHANNEL_LEDS:
            return Suspect(f"vcc is shorted to {'p2' if case == 'p2_low' else 'gnd'}", ())
        leds, rail = CHANNEL_LEDS[case], "gnd" if LEVEL_OF[case] == "high" else "vcc"
        text = f"LED {_or(leds)} is shorted, or p{PIN_OF[case]} leaks heavily to {rail}"
        return Suspect(text, tuple(f"led{led}_shorted" for led in leds))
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
        f"LED {_or(leds)} is shorted, or p{pin} is stuck low",
        (*(f"led{led}_shorted" for led in leds), f"p{pin}_stuck_low"),
    )
    leaky = Suspect(f"current leaks past LED {_or(leds)}, from p{pin} to gnd, as through flux", ())
    dead = Suspect(f"p{pin} cannot drive high, or never drives", (f"p{pin}_dead",))
    if not floating:
        return _any_of([shorted, leaky, dead])
    if amps > SHORTED_AMPS:
        return shorted
    return _any_of([leaky, shorted]) if least(floating[0]) > FLOATING_AMPS else dead


def _held_high(card: CardEvidence) -> Suspect:
    """The meter tells p0 from p1, unless the current passes neither."""
    pins = [int(row.value) for row in card.seen.rows("pin_fed_from_vcc")] or [0, 1]
    leds = [led for pin in pins for led in CHANNEL_LEDS[PIN_CHANNELS[pin][1]]]
    shorted = Suspect(f"LED {_or(leds)} is shorted", tuple(f"led{led}_shorted" for led in leds))
    if len(pins) > 1:
        text = f"{shorted.text}, or a pin is held high, or the card's vcc leaks to gnd"
        return Suspect(text, shorted.candidates)
    if card.seen.value("floating_current") > SHORTED_AMPS:
        return shorted
    text = f"current leaks past LED {_or(leds)}, from vcc to p{pins[0]}; or {shorted.text}"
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


def _unplugged(card: CardEvidence) -> Suspect | None:
    if any(least(row) > 0 for row in [*card.ghosts.values(), *filter(None, [card.knee])]):
        return None
    if card.dark == set(CHANNEL_LEDS):
        if card.seen.rows("face_shown") and card.seen.failed("face_shown"):
            return Suspect("no pin drives", ())
        return UNPLUGGED
    if card.lit and card.dark != {"B", "D"}:
        return None
    fuse = "the card's vcc is open, or the meter's fuse is blown"
    if len(card.lit) == len(CHANNEL_LEDS):
        return Suspect(fuse, ())
    ingan = "" if card.knee else ", or its LEDs are bright green (InGaN) ones"
    return Suspect(f"{UNPLUGGED.text}, or {fuse}{ingan}", UNPLUGGED.candidates)


def _other_kind(card: CardEvidence) -> Suspect | None:
    """All the LEDs are alike, but not what the limits are for."""
    seen, lit = card.seen, card.lit
    misfits = len(seen.failed("lit_current") + seen.failed("ghost_current"))
    if not card.knee or not misfits or (lit and not _are_pairs_alike(card)):
        return None
    for colour, (file, knee, pair, ghost) in KINDS.items():
        fits = _is_near(card.knee.base_value, knee, 2.2 if knee > 1e-3 else 6)
        fits &= "B" not in lit or _is_near(lit["B"].base_value, pair, 1.4)
        if (found := card.ghost(3.0)) is not None:
            fits &= _is_near(found, ghost, 3) if ghost else found < 0.5e-6
        is_leaky = (card.ghost(2.0) or 0) > (1e-6 if file == "white" else 0.1e-6)
        if fits and not is_leaky and (file != "green" or misfits > 1):
            return Suspect(f"the LEDs look {colour}: {USE.format(file)}", ())
    if seen.failed("lit_current") and not _is_near(card.knee.base_value, 1.2e-3, 4):
        return Suspect("the LEDs are of another colour or type than the limits are for", ())
    return None


def _are_pairs_alike(card: CardEvidence) -> bool:
    pairs = [card.lit[name] for name in "ABCD" if name in card.lit]
    low = max(least(row) for row in pairs)
    return low > 0 and low < 1.2 * min(row.base_value + doubt(row) for row in pairs)


def _leak(card: CardEvidence) -> Suspect | None:
    """Current flows where no two LEDs in series could conduct."""
    growth, total = card.growth_in_the_dark() or 0.0, card.ghost(3.0)
    if growth > PAST_AN_LED:
        return None
    odd = card.odd_channels()
    if growth < ACROSS:
        is_alone = not (odd and odd.channels) and not card.unlit_leds
        return Suspect("current leaks from the card's vcc to gnd", ()) if is_alone else None
    anywhere = Suspect("current leaks past an LED, as through flux", ("leaky_led",))
    if len(card.paths) < 2 or not total:
        return anywhere
    if any(row.base_value > 1.5 * total for row in card.seen.rows("unlit_current")):
        return Suspect("current leaks from vcc to p2", ())
    if abs(card.paths[0] - card.paths[1]) < max(SOUND_PATHS_DIFFER, 0.05 * total):
        return anywhere
    pin = card.paths.index(max(card.paths))
    own = {led for name in PIN_CHANNELS[pin] for led in CHANNEL_LEDS[name]}
    if set(card.unlit_leds) - own or (odd and set(odd.channels) - set(PIN_CHANNELS[pin])):
        return None
    # A pin that is driven high stays short of Vcc, so a leak from there flows on, and counts twice.
    from_vcc = sum(card.paths) > 1.12 * total
    leds = CHANNEL_LEDS[PIN_CHANNELS[pin][from_vcc]]
    where = f"from vcc to p{pin}" if from_vcc else f"from p{pin} to gnd"
    text = f"current leaks past LED {_or(leds)}, {where}, as through flux"
    return Suspect(text, ("leaky_led",))


def _weak(card: CardEvidence, odd: Odd) -> Suspect | None:
    channels, dark = odd.channels, card.unlit_leds
    leds = [led for name in channels for led in CHANNEL_LEDS[name]]
    if set(dark) - set(leds):
        return None
    if card.dark >= set(channels):
        return _dark_channels(card, channels, leds)
    if channels == "E":
        text = "LED 5 or p2 has a resistive joint, or LED 5 is of a colour that needs more voltage"
        return Suspect(text, ())
    like_one_open = abs(odd.share - card.single) < ALIKE + 0.02
    names = {"AC": ("high_pairs_open",), "BD": ("low_pairs_open",)}.get(channels, ())
    if dark and like_one_open and len(dark) == len(channels):
        found = _open(dark)
        return Suspect(found.text, names or found.candidates)
    causes = []
    if like_one_open and not card.was_looked_at:
        pairs = " and ".join(f"LED {_or(CHANNEL_LEDS[name])}" for name in channels)
        verb = "is" if len(channels) == 1 else "are"
        causes.append(Suspect(f"{pairs} {verb} open or reversed", names or _open(leds).candidates))
    if resistive := _resistive(channels, one_led_will_do=odd.share > card.single - ALIKE):
        causes.append(resistive)
    return _any_of(causes) if not dark or set(dark) == set(leds) else None


def _resistive(channels: str, *, one_led_will_do: bool) -> Suspect | None:
    pin = PIN_OF[channels[0]]
    if channels == "BD":
        return Suspect("the card's vcc has a resistive joint", ("vcc_joint",))
    if channels in PIN_CHANNELS:
        return Suspect(f"p{pin} has a resistive joint, or drives weakly", ())
    if len(channels) > 1:
        return None
    first, second = CHANNEL_LEDS[channels]
    who = f"LED {first} or {second} has" if one_led_will_do else f"LEDs {first} and {second} have"
    driver = f"p{pin} drives {LEVEL_OF[channels]} weakly"
    return Suspect(f"{who} a resistive joint or a high forward voltage, or {driver}", ())


def _dark_channels(card: CardEvidence, channels: str, leds: list[int]) -> Suspect | None:
    pin, probed = PIN_OF[channels[0]], bool(card.seen.rows("face_shown"))
    if channels == "E":
        causes = [_open(leds), Suspect("p2's wire to the card is open", ())]
        stuck = Suspect("p2 is stuck low or never drives", ("p2_stuck_low", "p2_dead"))
        return _any_of(causes if probed else [*causes, stuck])
    if channels in PIN_CHANNELS:
        return Suspect(f"p{pin}'s wire to the card is open", ())
    if len(channels) > 1:
        return None
    driver = [] if probed else [Suspect(f"p{pin} cannot drive {LEVEL_OF[channels]}", ())]
    return _any_of([_open(leds), *driver])


def _strong(card: CardEvidence, odd: Odd) -> Suspect | None:
    if odd.channels == "BD":  # the rest return through the card's gnd
        what = "is open" if card.dark >= set("ACE") else "has a resistive joint"
        return Suspect(f"the card's gnd {what}", ())
    if odd.channels == "E":
        if len(card.unlit_leds) == len("ABCD"):
            return _open(card.unlit_leds)
        opens = [] if card.was_looked_at else [Suspect("each pair has an open LED", ())]
        return None if card.unlit_leds else _any_of([_strong_centre(), *opens])
    if len(odd.channels) > 1 or set(card.unlit_leds) - set(leds := CHANNEL_LEDS[odd.channels]):
        return None
    return Suspect(f"LED {_or(leds)} is of a colour that needs less voltage", ())


def _strong_centre() -> Suspect:
    text = "current leaks past LED 5, or it is of a colour that needs less voltage"
    return Suspect(text, ("led5_leaky",))


def _all_alike(card: CardEvidence) -> Suspect | None:
    """The lit currents match, so only a ghost path or all of them together can be wrong."""
    seen = card.seen
    if len(seen.failed("lit_current", "low")) >= len("ABCD"):
        return Suspect("the supply's lead to the whole board has a resistive joint", ())
    return _ghost_path(card) if not card.symptoms & {"lit_current", "sides_mismatch"} else None


def _ghost_path(card: CardEvidence) -> Suspect | None:
    """A pull-up lifts its pin, and so all but shuts the path from vcc."""
    seen = card.seen
    shut = [int(str(row.conditions["pin"])) for row in seen.failed("ghost_path", "low")]
    if len(shut) == 2:
        return Suspect("the pull-ups of p0 and p1 are on", ("pins_pulled_up",))
    if not shut and seen.failed("ghost_paths_mismatch"):
        pin = card.paths.index(min(card.paths))
        if max(card.paths) > 3 * SOUND_PATHS_DIFFER:
            text = f"an LED on p{1 - pin} conducts early, or a little current leaks past it"
            return Suspect(text, ("leaky_led",))
        shut = [pin]
    return Suspect(f"p{shut[0]}'s pull-up is on", (f"p{shut[0]}_pulled_up",)) if shut else None


def _from_pairs_alone(card: CardEvidence) -> Suspect | None:
    """A bare card, or a run of some tests only."""
    if len(card.lit) == len(CHANNEL_LEDS):
        return None
    return _ghost_path(card) if card.symptoms <= OF_THE_GHOST else None


def _open(leds: list[int]) -> Suspect:
    who = f"LED {leds[0]} is" if len(leds) == 1 else f"LEDs {' and '.join(map(str, leds))} are"
    names = tuple(f"led{led}_{way}" for led in leds for way in ("open", "reversed"))
    return Suspect(f"{who} open, reversed, or of a colour that needs more voltage", names)


def _bridged(pairs: list[tuple[int, int]]) -> Suspect:
    text = ", or ".join(f"p{a} is bridged to p{b}" for a, b in pairs)
    return Suspect(text, tuple(f"p{a}_p{b}_bridged" for a, b in pairs))


def _any_of(causes: list[Suspect]) -> Suspect | None:
    text = "; or ".join(cause.text for cause in causes)
    return Suspect(text, tuple(n for cause in causes for n in cause.candidates)) if causes else None


def _is_near(value: float, usual: float, factor: float) -> bool:
    return value > 0 and abs(math.log(value / usual)) < math.log(factor)


def _or(leds: Iterable[int]) -> str:
    return " or ".join(map(str, leds))
