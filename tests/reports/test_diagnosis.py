"""The match, on dictionaries whose paths are straight lines, so that the answer is known."""

import numpy as np
import pytest

from reports.diagnosis.dictionary import FaultDictionary, FaultPath, Point
from reports.diagnosis.matching import diagnose
from reports.diagnosis.signature import Signature, settings_of
from reports.stored_run import StoredRun

KEYS = ["a", "b", "c", "d"]
TEST = "plan::test"


def dictionary(**ends):
    """Sound values are 10 ± 0.1, and each fault leads from there to its end."""
    sound = np.random.default_rng(1).normal(10, 0.1, (40, len(KEYS)))
    faults = [
        FaultPath(
            name=name,
            part=name.partition("_")[0],
            description=name,
            gradual=True,
            points=[end if isinstance(end, Point) else Point(growth=1, values=end)],
        )
        for name, end in ends.items()
    ]
    return FaultDictionary(
        files={},
        settings={"plan.vin": [5]},
        keys=KEYS,
        nominal=Point(values=[10] * len(KEYS), symptoms={TEST: ""}),
        sound=[Point(values=list(values)) for values in sound],
        faults=faults,
    )


def run(*values, symptom=""):
    held = dict(zip(KEYS, values, strict=False))
    return Signature(held, dict.fromkeys(held, 0.0), {TEST: symptom})


KNOWN = dictionary(
    R1_high=[20, 10, 10, 10],
    R2_high=[20, 12, 10, 10],
    R3_high=[10, 10, 20, 10],
    R4_low=[10, 10, 20, 10],
    C1_short=Point(growth=1, values=[None] * 4, symptoms={TEST: "current limit"}),
)


@pytest.mark.parametrize(
    ("seen", "candidates"),
    [
        (run(16.3, 10.1, 9.9, 10), ["R1_high"]),
        (run(16.3, 11.2, 9.9, 10), ["R2_high"]),  # told apart by a value that would pass
        (run(10, 10, 13, 10), ["R3_high", "R4_low"]),
        (run(16.3), ["R1_high", "R2_high"]),  # of a run of only some tests
        (run(symptom="current limit"), ["C1_short"]),
    ],
)
def test_it_names_the_parts_that_the_values_cannot_tell_apart(seen, candidates):
    assert sorted(diagnose(KNOWN, seen).candidates) == candidates


def test_a_value_that_no_simulated_unit_moves_hides_no_fault_and_names_none():
    typed = dictionary(R1_high=[20, 10, 10, 10])
    for point in typed.sound:
        point.values[-1] = 10
    assert diagnose(typed, run(16, 10, 10, 7)).candidates == ["R1_high"]
    assert diagnose(typed, run(10, 10, 10, 7)).text == "it is like no known fault"


@pytest.mark.parametrize(
    ("seen", "words"),
    [
        (run(4, 10, 10, 10), "like no known fault"),
        (run(40, 10, 10, 10), "like no known fault"),
        (run(16, 10, 10, 13), "like no known fault"),
        (run(symptom="on fire"), "like no known fault"),
        (run(10, 10, 10, 10, symptom="on fire"), "like no known fault"),
        (run(10.2, 10, 9.9, 10), "like those of sound units"),
    ],
)
def test_it_says_when_it_does_not_know(seen, words):
    found = diagnose(KNOWN, seen)
    assert (list(found.candidates), words in found.text) == ([], True)


@pytest.mark.parametrize("key", [TEST, "plan.version"])
@pytest.mark.parametrize("first", [10, 10.35, 10.6])
def test_a_symptom_points_to_the_faults_that_show_it_and_never_to_the_limits(key, first):
    old = Point(growth=1, values=[10] * 4, symptoms={key: "FAIL"})
    known = dictionary(R1_high=[20, 10, 10, 10], U1_old=old)
    known.nominal.symptoms[key] = ""
    seen = run(first, 10, 10, 10)
    seen.symptoms[key] = "FAIL"
    found = diagnose(known, seen)
    assert found.text == ("U1_old" if first < 10.5 else "it is like no known fault")


def test_a_text_that_failed_once_stays_a_symptom(run_with):
    with run_with('fw.text = "1.10"') as made:
        made.record("fw", "1.9"), made.record("fw", "1.10")
    assert Signature.of(StoredRun(made.folder)).complaints == {("glow.fw", "FAIL")}


def test_it_picks_no_four_from_five_that_are_alike():
    alike = dictionary(**{f"R{n}_open": [0, 0, 0, 0] for n in range(5)})
    assert diagnose(alike, run(0, 0, 0, 0)) == (
        "the tests cannot tell the faults of 5 parts apart",
        (),
    )


def test_a_sweep_or_a_mask_outdates_it_and_a_limit_does_not(tmp_path):
    def change(**plan):
        return KNOWN.change(tmp_path, run(), settings_of({"version": 1, "plan": plan}))

    assert change(vin=[5], vout={"high": "3 V"}) == ""
    assert change(vin=[6]) == "plan.vin has changed in the limits"
    assert "plan.rise" in settings_of({"plan": {"rise": {"high": [["0 s", "1 V"]]}}})
