"""The faults of the controller's clock and program, and of pi and po."""

from collections.abc import Callable
from statistics import fmean

from reports.rows import Row
from rig.devices.diagnosis import Evidence, Suspect

FRAME_SECONDS, PADDED_FROM, USUAL_VCC = 0.005, 128, 3.0
SAME_RATE = 0.06

SLOTS = {"slot_width", "slot_shortest", "slot_longest"}
FRAMES = {"frame_period", "frame_longest"}
PATTERNS = {"face_shown", "wrong_channels", "bad_frames", "stray_pulses", "face_missing"}
TABLE = {"table_length", "imbalance", "repeats", "longest_alternation", "time_spread", "no_cycle"}
RATES = {"faces_per_second", "speed_error", "speed_pressed", "slowing"}
FLICKER = {"duty", "longest_dark"}
REST = {"face_at_rest", "restless_rolls", "restless", "chi_squared"}
TOTALS = {"levels", "totals_misread", "weight"}
AT_THE_PROBE = SLOTS | FRAMES | PATTERNS | TABLE | RATES | FLICKER | REST
AT_THE_PROBE |= {"slot_overlap", "slots_out_of_order", "face_held", "dwell", "no_scan", "no_spin"}


def explaining(symptoms: set[str], seen: Evidence) -> Suspect | None:
    """The cause, nearest to the root, that the values show and that can give all these symptoms."""
    found = (rule(seen) for rule, may_fail in RULES if symptoms <= may_fail)
    return next(filter(None, found), None)


def _no_scan(seen: Evidence) -> Suspect | None:
    if seen.tests_with("no_scan") and not any(row.value for row in seen.rows("face_shown")):
        return Suspect("the probe is not connected, or the controller does not scan", ())
    return None


def _clock(seen: Evidence) -> Suspect | None:
    """Every time is stretched alike, so duty and the rate per frame stay right."""
    frames = [row.base_value for row in seen.rows("frame_period")]
    if not frames or abs((stretch := fmean(frames) / FRAME_SECONDS) - 1) < 0.04:
        return None
    is_uneven = max(frames) > 1.03 * min(frames) or _failed_in(seen, "duty", "multiplex_timing")
    if is_uneven or any(abs(rate - 1) > 2 * SAME_RATE for rate in _rates(seen).values()):
        return None
    way = "slow" if stretch > 1 else "fast"
    text = f"the controller's clock, or the timer of its scan, is {abs(1 / stretch - 1):.0%} {way}"
    return Suspect(text.replace("%", " %"), (f"{way}_clock",))


def _overlap(seen: Evidence) -> Suspect | None:
    if not seen.failed("slot_overlap"):
        return None
    text = "a pin is released too late, or falls too slowly for the probe"
    if not seen.rows("ghost_path") and seen.failed("face_shown"):
        text += ", or two pins are bridged"
    return Suspect(text, ("channels_overlap",))


def _slots(seen: Evidence) -> Suspect | None:
    if seen.failed("slots_out_of_order") and not seen.failed("frame_period"):
        return Suspect("the program scans its channels in the wrong order, or unevenly", ())
    if seen.failed("frame_longest") and not seen.failed("frame_period"):
        return Suspect("the scan drops a slot, or stalls, now and then", ())
    if seen.failed("slot_shortest") or seen.failed("slot_width", "low"):
        return Suspect("the program cuts slots short", ())
    if seen.failed("stray_pulses") and not seen.failed("face_shown"):
        return Suspect("a pin glitches, as when it changes before it is released", ())
    return None


def _pattern(seen: Evidence) -> Suspect | None:
    wrong = seen.failed("wrong_channels") or seen.failed("face_shown")
    if not wrong:
        return None
    faces = [f"{'turned ' * bool(r.conditions.get('turned'))}{r.conditions['face']}" for r in wrong]
    text = f"the program has a wrong pattern for the {', '.join(faces)}"
    if len(faces) > 2 or not seen.rows("wrong_channels"):
        text += ", or a line of the probe is faulty" + ", or a pin" * (not seen.rows("lit_current"))
    return Suspect(text, ("face_table_wrong",))


def _accumulator(seen: Evidence) -> Suspect | None:
    """The unpadded speeds are all out by one factor."""
    if seen.tests_with("no_spin"):
        return Suspect("the program never moves on from its first face", ())
    rates = [rate for speed, rate in _rates(seen).items() if speed <= 64]
    if not (seen.failed("faces_per_second") and rates) or max(rates) > 1.15 * min(rates):
        return None
    if min(abs(rate - 1) for rate in rates) < SAME_RATE:
        return None
    is_fast = rates[0] > 1
    text = f"the die spins too {'fast' if is_fast else 'slowly'} for its speed: the accumulator "
    text += f"overflows too {'soon' if is_fast else 'late'}"
    if not seen.rows("frame_period"):
        text += ", or the clock is off"
    if abs(rates[0] - 0.5) < SAME_RATE:
        text += ", or every speed is padded"
    return Suspect(text, ("spin_too_fast",) * is_fast)


def _padding(seen: Evidence) -> Suspect | None:
    """Padding halves the rate of the faces, and evens out the duty."""
    rates = _rates(seen)
    if any(abs(rate - 0.5) < SAME_RATE for speed, rate in rates.items() if speed < PADDED_FROM):
        return Suspect("faces are padded from too low a speed", ())
    uneven = _failed_in(seen, "duty", "flicker") or seen.failed("longest_dark")
    if uneven or any(abs(rate - 2) < 4 * SAME_RATE for rate in rates.values()):
        text = "faces are not padded at high speeds, or only from too high a speed"
        return Suspect(text, ("padding_missing",))
    return None


def _table(seen: Evidence) -> Suspect | None:
    signs = {
        "imbalance": ("holds some faces more often", "shuffle_loaded"),
        "repeats": ("has a face twice running", "shuffle_repeats"),
        "longest_alternation": ("alternates two faces", "shuffle_alternates"),
    }
    if not (found := [sign for name, sign in signs.items() if seen.failed(name)]):
        if seen.failed("time_spread") and seen.rows("imbalance"):
            return Suspect("the table's length shares a factor with that speed, which loads it", ())
        return None
    texts, names = zip(*found, strict=True)
    lingers = seen.failed("imbalance") and seen.failed("repeats")
    return Suspect(
        f"the table {', and '.join(texts)}{', or a face lingers' * bool(lingers)}", names
    )


def _lingering(seen: Evidence) -> Suspect | None:
    ways = [
        f"face {row.conditions['face']} {'lingers' if row.value > row.high else 'is cut short'}"
        for row in seen.failed("dwell")
    ]
    return Suspect(f"at low speeds, {' and '.join(ways)}", ("face_lingers",)) if ways else None


def _no_stop(seen: Evidence) -> Suspect | None:
    return Suspect("at speed 0 the program holds no face", ()) if seen.failed("face_held") else None


def _pi(seen: Evidence) -> Suspect | None:
    """The speeds that the port sets are right, and those from pi are not."""
    errors = {float(str(r.conditions["pi"])): r.base_value for r in seen.rows("speed_error")}
    speeds = [volts / USUAL_VCC + error for volts, error in errors.items()]
    creeps = seen.failed("face_at_rest") or seen.failed("restless_rolls")
    if creeps and not seen.failed("speed_error", "low"):
        text = "something lifts pi above its source: its pull-up is on, or Vcc leaks to it"
        return Suspect(text, ("pi_pulled_up", "pi_leaky"))
    if creeps:
        return Suspect("pi floats, or the program does not read it rightly", ("pi_open",))
    if seen.failed("speed_error", "high") and not seen.failed("speed_error", "low"):
        return Suspect("the level on pi is read too high", ("pi_leaky",))
    if not (seen.failed("speed_error", "low") or seen.failed("speed_pressed")):
        return None
    speeds = speeds or [row.base_value for row in seen.rows("speed_pressed")]
    if max(speeds) < 0.03:
        return Suspect("the level on pi does not reach the controller", ("pi_open",))
    return Suspect("the level on pi is read too low, as through a leak to gnd", ())


def _rest(seen: Evidence) -> Suspect | None:
    if seen.failed("chi_squared"):
        return Suspect("the die favours a face as it comes to rest", ("rest_rewinds",))
    return None


def _po(seen: Evidence) -> Suspect | None:
    levels, wrong = [row.base_value for row in seen.rows("po_level")], seen.failed("po_level")
    if wrong and len(levels) > 2 and max(levels) - min(levels) < 0.1:
        return Suspect("po is stuck or open, or sends one level for every face", ("po_level_off",))
    if wrong:
        faces = " and ".join(str(row.conditions["face"]) for row in wrong)
        return Suspect(f"po sends the wrong level for face {faces}", ("po_level_off",))
    return None


def _servo(seen: Evidence) -> Suspect:
    or_po = "" if seen.rows("po_level") else ", or po sends wrong levels"
    return Suspect(f"the servo's driver has the wrong span{or_po}", ("servo_span_short",))


def _shared_wire(seen: Evidence) -> Suspect:
    return Suspect("another die on po sends wrong levels, or the dice's clocks differ", ())


def _rates(seen: Evidence) -> dict[int, float]:
    """The faces in a frame, over what is due, by speed."""
    frame = fmean([row.base_value for row in seen.rows("frame_period")] or [FRAME_SECONDS])
    by_speed = {
        int(str(r.conditions["speed"])): r.base_value for r in seen.rows("faces_per_second")
    }
    return {
        speed: rate * frame * 256 / speed * (2 if speed >= PADDED_FROM else 1)
        for speed, rate in by_speed.items()
        if speed
    }


def _failed_in(seen: Evidence, name: str, plan: str) -> list[Row]:
    return [row for row in seen.failed(name) if row.plan == plan]


RULES: list[tuple[Callable[[Evidence], Suspect | None], set[str]]] = [
    (_no_scan, AT_THE_PROBE),
    (_clock, SLOTS | FRAMES | TOTALS | {"faces_per_second", "longest_dark", "slot_overlap"}),
    (_overlap, AT_THE_PROBE),
    (_pattern, AT_THE_PROBE - {"frame_period", "slot_overlap"}),
    (_slots, AT_THE_PROBE),
    (_accumulator, RATES | TABLE | FLICKER | {"dwell", "no_spin", "chi_squared"}),
    (_padding, TABLE | FLICKER | {"faces_per_second", "dwell"}),
    (_table, TABLE | RATES | FLICKER | {"dwell", "chi_squared", "face_missing"}),
    (_lingering, {"dwell", "chi_squared", "faces_per_second", "speed_error"}),
    (_no_stop, REST | {"face_held"}),
    (_pi, REST | RATES - {"faces_per_second"} | {"servo_pulse"}),
    (_rest, {"chi_squared"}),
    (_po, TOTALS | {"po_level", "servo_pulse"}),
    (_servo, {"servo_pulse"}),
    (_shared_wire, TOTALS),
]
"""Each rule, and all that its fault can make fail."""
