"""The faults of the card's LEDs and joints, from Kirchhoff's laws."""

import math

from rig.devices.diagnosis import Suspect
from rig.devices.led_die.card_evidence import (
    ACROSS,
    ALIKE,
    OF_THE_GHOST,
    PAST_AN_LED,
    CardEvidence,
    Odd,
    doubt,
    least,
)
from rig.devices.led_die.faces import CHANNEL_LEDS, LEVEL_OF, PIN_CHANNELS, PIN_OF
from rig.devices.led_die.pin_faults import USE, any_of, either

KINDS = {  # the limits file, then a pair's amps at 1.9 V and at 3 V, and the ghost's at 3 V
    "old green (GaP)": ("green", 1.2e-3, 31e-3, 3.1e-6),
    "bright green (InGaN)": ("ingan", 1.4e-6, 10e-3, 0.0),
    "white or blue": ("white", 27e-6, 5.7e-3, 5.5e-6),
    "red, with resistors": ("resistor", 1.8e-3, 12e-3, 24e-6),
}
BARE_AMPS = 3e-3  # of an old green pair at 3 V, through the resistor of a GPIO line
BARE_BRIGHT_AMPS = 1.3e-3  # and of a bright green or white one
UNPLUGGED = Suspect("the card is unplugged", ("card_absent",))
SOUND_PATHS_DIFFER = 2e-6  # amps, at most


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
    if "B" not in lit and card.ghost(3.0) is None:  # the knee alone does not tell the kinds apart
        return None
    bare = lit["B"].base_value if set(lit) == {"B", "D"} else 0.0
    if seen.failed("lit_current", "low") and _is_near(bare, BARE_AMPS, 1.4):
        return Suspect(f"the card looks bare, behind 330 Ω: {USE.format('bare')}", ())
    for colour, (file, knee, pair, ghost) in KINDS.items():
        is_bare = file in ("ingan", "white") and _is_near(bare, BARE_BRIGHT_AMPS, 1.4)
        fits = _is_near(card.knee.base_value, knee, 2.2 if knee > 1e-3 else 6)
        fits &= "B" not in lit or is_bare or _is_near(lit["B"].base_value, pair, 1.4)
        if (found := card.ghost(3.0)) is not None:
            fits &= _is_near(found, ghost, 3) if ghost else found < 0.5e-6
        is_leaky = (card.ghost(2.0) or 0) > (1e-6 if file == "white" else 0.1e-6)
        if fits and not is_leaky and (file != "green" or misfits > 1):
            return Suspect(f"the LEDs look {colour}: {USE.format('bare_' * is_bare + file)}", ())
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
    text = f"current leaks past LED {either(leds)}, {where}, as through flux"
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
        pairs = " and ".join(f"LED {either(CHANNEL_LEDS[name])}" for name in channels)
        verb = "is" if len(channels) == 1 else "are"
        causes.append(Suspect(f"{pairs} {verb} open or reversed", names or _open(leds).candidates))
    if resistive := _resistive(channels, one_led_will_do=odd.share > card.single - ALIKE):
        causes.append(resistive)
    return any_of(causes) if not dark or set(dark) == set(leds) else None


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
        return any_of(causes if probed else [*causes, stuck])
    if channels in PIN_CHANNELS:
        return Suspect(f"p{pin}'s wire to the card is open", ())
    if len(channels) > 1:
        return None
    driver = [] if probed else [Suspect(f"p{pin} cannot drive {LEVEL_OF[channels]}", ())]
    return any_of([_open(leds), *driver])


def _strong(card: CardEvidence, odd: Odd) -> Suspect | None:
    if odd.channels == "BD":  # the rest return through the card's gnd
        what = "is open" if card.dark >= set("ACE") else "has a resistive joint"
        return Suspect(f"the card's gnd {what}", ())
    if odd.channels == "E":
        if len(card.unlit_leds) == len("ABCD"):
            return _open(card.unlit_leds)
        opens = [] if card.was_looked_at else [Suspect("each pair has an open LED", ())]
        return None if card.unlit_leds else any_of([_strong_centre(), *opens])
    if len(odd.channels) > 1 or set(card.unlit_leds) - set(leds := CHANNEL_LEDS[odd.channels]):
        return None
    return Suspect(f"LED {either(leds)} is of a colour that needs less voltage", ())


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


def _is_near(value: float, usual: float, factor: float) -> bool:
    return value > 0 and abs(math.log(value / usual)) < math.log(factor)
