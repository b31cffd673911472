"""Runs are ended in every way, at a random moment, while an instrument has a bad day."""

import json
import os
import random
import signal
import statistics
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

DOINGS = ["measuring", "sleeping", "sweeping", "blocked", "hogging", "measuring"]
ENDINGS = ["SIGKILL", "SIGINT", "suspended", "SIGTERM", "guardian killed", "SIGHUP", "SIGINT x3"]
TROUBLES = ["one connection", "silent", "unplugged", "silent", "none"]
CHANCES = {"load": 0.6, "generator": 0.6, "psu": 0.3}
"""How often each is on the bench, beside the supply and the relays."""
AT_ONCE = 6
WATCH_SECONDS = 3.0
MAX_SECONDS = 2.0


def end(run, ending, rng):
    """Gives the moment from which everything is to go off."""
    kill = rng.choice([os.kill, os.killpg])
    if ending == "suspended":  # Ctrl-Z, and then `kill %1` or the closing of the terminal
        os.killpg(run.pid, signal.SIGSTOP)
        time.sleep(rng.uniform(0.1, 0.6))
        os.killpg(run.pid, rng.choice([signal.SIGTERM, signal.SIGHUP]))
        os.killpg(run.pid, signal.SIGCONT)
    elif ending == "guardian killed":
        os.kill(run.guardian, signal.SIGKILL)
    else:
        kill(run.pid, getattr(signal, ending.split()[0]))
    moment = time.monotonic()
    for _ in range(2 if ending.endswith("x3") else 0):
        time.sleep(rng.uniform(0.02, 0.2))
        with suppress(ProcessLookupError):
            kill(run.pid, signal.SIGINT)
    return moment


def overstated(day):
    """The outputs that are on although the record, as stored or as read, calls them off."""
    run = day.run()
    stored = json.loads((run.folder / "run.json").read_text())["safe_state"]
    claims = [*stored.items(), *run.record.safe_state.items()]
    return {what for what, state in claims if "off" in state} & day.on


def trial(new_day, seed):
    """The lengths of the three lists share no factor, so 210 seeds give every combination."""
    rng = random.Random(seed)
    doing, ending, trouble = (each[seed % len(each)] for each in (DOINGS, ENDINGS, TROUBLES))
    if (doing, ending) == ("hogging", "guardian killed"):  # nothing at all would be left to act
        doing = "blocked"
    as_plan, keeps = rng.random() < 0.4, rng.random() < 0.4
    case = f"seed {seed}: {'plan' if as_plan else 'script'} {doing}, {ending}, {trouble}"
    extras = [table for table, chance in CHANCES.items() if rng.random() < chance]
    case += f", with {extras}" + ", kept" * keeps
    with new_day("supply", "relays", "ir_sync", *extras) as day:
        server = day.server
        server.one_connection |= {"supply"} if trouble == "one connection" else set()
        run = day.start(doing, as_plan, keeps)
        time.sleep(rng.uniform(0.2, 2.5 if doing == "measuring" else 0.8))

        away = {"silent": rng.choice(sorted(day.outputs.values())), "unplugged": "relays"}
        if table := away.get(trouble):
            getattr(server, trouble).add(table)
            time.sleep(0.05)
        stopped = end(run, ending, rng)
        back, claims = stopped + (rng.uniform(0.5, 5) if table else 0), set()
        while day.on or time.monotonic() < back + WATCH_SECONDS:
            if (server.silent or server.unplugged) and time.monotonic() >= back:
                server.silent.clear(), server.unplugged.clear()
                back = time.monotonic()
            claims |= overstated(day)
            assert time.monotonic() < back + 60, f"{case}: {day.on} stay on\n{run.output()}"
            time.sleep(0.1)

        if doing in ("blocked", "hogging"):
            run.kill()
        day.wait_until(lambda: run.poll() is not None and not day.is_alive(run.guardian))
        stored = day.run()
        assert len(list(stored.rows())) >= (day.folder / "returned").stat().st_size, case
        assert not stored.record.accepted, case
        assert run.returncode, f"{case}\n{run.output()}"
        assert not claims, f"{case}: the record overstates {claims}"
        assert not day.on, case

    seconds, went_off = 0.0, set()
    for moment, output, is_on in server.changes:
        if moment > stopped and is_on:
            assert output not in went_off, f"{case}: {output} came on again\n{run.output()}"
        elif moment > stopped:
            went_off.add(output)
            reachable = back if day.outputs[output] == table else stopped
            seconds = max(seconds, moment - reachable)
    return seconds, case


@pytest.mark.study
def test_every_reachable_output_goes_off_and_stays_off(new_day, study_size):
    def attempt(seed):
        try:
            result = trial(new_day, seed)
        except AssertionError as error:
            result = None, str(error)
        print(*result, flush=True)
        return result

    with ThreadPoolExecutor(AT_ONCE) as pool:
        results = list(pool.map(attempt, range(study_size(8, 200))))
    times = sorted(seconds for seconds, _ in results if seconds is not None)
    assert [case for seconds, case in results if seconds is None] == []
    print(
        f"{len(times)} runs: off after {statistics.median(times):.2f} s, {times[-1]:.2f} s at worst"
    )
    # Among other tests the machine may be busy, so only the full study is held to a time.
    assert [r for r in results if r[0] > study_size(float("inf"), MAX_SECONDS)] == []
