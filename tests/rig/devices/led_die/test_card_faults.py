"""The diagnosis of faults whose size, place or side effects the catalogue does not have."""

from dataclasses import replace

import pytest

from rig.sim.led_die.card import LED_TYPES, Card


def led(number, kind=None, **changes):
    def change(card):
        return card.with_led(number, replace(LED_TYPES.get(kind, card.leds[number - 1]), **changes))

    return change


CASES = [
    ([led(1, leak_ohms=1e3)], "current leaks past LED 1 or 9, from p0 to gnd"),
    ([led(1, leak_ohms=100e3), led(4, open=True)], "like no known fault"),
    ([led(6, leak_ohms=200.0)], "current leaks past LED 4 or 6, from vcc to p1"),
    ([led(7, leak_ohms=300e3)], "current leaks past LED 3 or 7, from p1 to gnd"),
    ([led(3, series_ohms=70.0)], "LED 3 or 7 has a resistive joint"),
    ([led(8, "red")], "LED 2 or 8 is of a colour that needs less voltage"),
    ([lambda card: replace(card, vcc_ohms=8.0)], "the card's vcc has a resistive joint"),
]


@pytest.mark.study(seeds=(2, len(CASES)))
def test_it_is_named_rightly_or_not_at_all(run_plans, monkeypatch, seed):
    (changes, text), card = CASES[seed], Card.of("green")
    for change in changes:
        card = change(card)
    monkeypatch.setattr(Card, "of", lambda *_: card)
    result = run_plans(plans=["wiring", "ghost_glow"])
    assert result.record["diagnosis"]["text"].startswith(text), result.output


def test_a_die_that_creeps_is_not_taken_for_a_bad_servo(run_plans):
    result = run_plans("--fault=pi_leaky", plans=["spin", "roll", "bynase"])
    assert "pi_leaky" in result.record["diagnosis"]["candidates"]


def test_a_run_that_stops_early_does_not_guess_at_the_colour(run_plans):
    result = run_plans("--fault=leaky_led", "-x", plans=["ghost_glow", "wiring"])
    assert result.record["verdict"] == "FAIL"
    assert "--limits" not in result.record["diagnosis"]["text"]
