"""The LED die's likely fault. A cause is named only if it accounts for all that failed.

The card's currents say nothing of the program, and the probe nothing of the LEDs, so each has its
own rules. Only a fault of a pin upsets both.
"""

from collections.abc import Iterator

from rig.devices.diagnosis import Evidence, Suspect
from rig.devices.led_die import card_faults, pin_faults, program_faults
from rig.devices.led_die.card_evidence import OF_THE_CARD, CardEvidence
from rig.devices.rules import UNKNOWN


def suspects(seen: Evidence) -> Iterator[Suspect]:
    """The one suspect, which lists every cause that would look the same."""
    card = CardEvidence(seen)
    symptoms = card.symptoms
    if of_a_pin := pin_faults.upsetting_everything(card):
        yield of_a_pin
        return
    found = [card_faults.of_the_leds(card)] if symptoms & OF_THE_CARD else []
    if rest := symptoms - OF_THE_CARD:
        found.append(program_faults.explaining(rest, seen))
    if not found or not all(found):
        yield UNKNOWN
        return
    texts, names = zip(*filter(None, found), strict=True)
    yield Suspect("; and ".join(texts), sum(names, ()))
