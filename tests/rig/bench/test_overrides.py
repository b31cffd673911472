"""What a bench file may put in the place of ours: accuracy, models, and drivers."""

import re
import sys
from pathlib import Path

import pytest

import rig
from drivers.errors import InputError

GUIDE = Path(__file__).parents[3] / "docs/adding-a-driver.md"
CERTIFIED = {"full_scale": 1e-4, "unit": "A", "percent": 0.01, "offset": 1e-9}
FAN = """
from rig.driver_kit import Settings

class Fan:
    class Settings(Settings):
        speed: int = 1

    identity = "a fan"

    def __init__(self, settings, connections):
        self.speed = settings.speed

    def make_safe(self):
        self.speed = 0
"""


@pytest.fixture(autouse=True)
def _forget_the_users_modules(monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    yield
    sys.modules.pop("my_drivers", None)


def ghost_run(run_plans, file):
    return run_plans(f"--bench={file}", "-k3.3", plans=["ghost_glow"])


def test_a_certificate_narrows_the_interval_and_lifts_the_flag(run_plans, bench_file):
    korad = {"driver": "korad", "envelope": {"volts": 3.6, "amps": 0.1}}
    certificate = {"accuracy": {"read_volts": {"percent": 0.1, "offset": 0.02}}}
    meter = {"driver": "keysight_344xx", "accuracy": [CERTIFIED]}
    plain = ghost_run(run_plans, bench_file("meter", supply=korad))
    better = ghost_run(run_plans, bench_file(supply=korad | certificate, meter=meter))
    widths = [float(run.rows(name="vcc_card")[0]["uncertainty"]) for run in (plain, better)]
    assert widths == pytest.approx(  # without it, a Korad's setting says more than its readback
        [2 / 3**0.5 * (b**2 + 0.005**2) ** 0.5 for b in (0.0365, 0.0233)], rel=0.03
    )
    for table, figure in [("supply", "read_volts"), ("meter", "100 µA")]:
        before, after = (
            r.record["instruments"][table]["accuracy_unconfirmed"] for r in (plain, better)
        )
        assert set(before) - set(after) == {figure}


def test_a_meters_certificate_is_used(bench_file):
    with rig.sim.bench(bench_file("supply", "meter", meter={"accuracy": [CERTIFIED]})) as bench:
        bench.supply.apply(3.3)
        amps = bench.meter.current()
    assert amps.uncertainty == pytest.approx(2 / 3**0.5 * (amps.value * 1e-4 + 1e-9))


def test_a_certificate_does_not_vouch_for_the_leads(bench_file):
    ohms = {"full_scale": 100, "unit": "Ω", "percent": 0.001, "offset": 1e-3}
    with rig.sim.bench(bench_file("meter", meter={"accuracy": [ohms]})) as bench:
        bench._host.simulation.world.taps["meter"].resistance = lambda: 1.0
        reading = bench.meter.resistance()
    assert reading.low < 1.0 < 1.1 < reading.value


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"meter": {"accuracy": [CERTIFIED | {"full_scale": 2e-4}]}}, "no range of 200 µA.*100 µA"),
        ({"meter": {"accuracy": [CERTIFIED | {"offest": 1}]}}, "accuracy.0.offest: unknown key"),
        ({"supply": {"accuracy": {"read_volt": {}}}}, "did you mean 'read_volts'"),
        ({"supply": {"accuracy": {"read_volts": {"percent": 1}}}}, "read_volts.offset: missing"),
        ({"simulator": {"models": {"supply": "DP833"}}}, "did you mean 'DP83"),
        ({"simulator": {"models": {"suply": "DP832"}}}, "did you mean 'supply'"),
        ({"relays": {"driver": "gpio", "channels": {"a": 1}}}, 'active = "high" or "low"'),
        ({"fan": {"role": "fan", "driver": "fan"}}, 'needs driver = "module:Class"'),
        ({"fan": {"role": "fan", "driver": "absent:Fan"}}, "No module named 'absent'"),
        ({"fan": {"role": "fan", "driver": "pathlib:Path"}}, "needs a `Settings` class"),
        ({"meter": {"driver": "drivers.relays.lcus:Lcus"}}, "needs select, read"),
        (
            {
                "relays": {"driver": "gpio", "active": "low", "channels": {"motor": 17}},
                "ir_sync": {"driver": "gpiod", "channels": {"sync": 17}},
            },
            "GPIO line 17 is already that of relays",
        ),
    ],
)
def test_a_mistake_is_named(bench_file, changes, words):
    with (
        pytest.raises(InputError, match=words),
        rig.sim.bench(bench_file("supply", "meter", **changes)) as bench,
    ):
        bench.meter.current()


@pytest.mark.parametrize(("rule", "verdict"), [("warning", "PASS"), ("error", "ERROR")])
def test_overdue_calibration_is_shown_and_may_be_an_error(run_plans, bench_file, rule, verdict):
    overdue = {"calibration_due": "2020-01-01"}
    result = ghost_run(
        run_plans, bench_file("supply", "meter", supply=overdue, overdue_calibration=rule)
    )
    assert "supply: calibration was due on 2020-01-01" in result.output
    assert result.record["instruments"]["supply"]["calibration_overdue"]
    assert (result.record["verdict"], result.record["safe_state"]["supply"]) == (
        verdict,
        "confirmed off",
    )


def test_a_role_of_ones_own_is_handed_over_and_made_safe(bench_file):
    file = bench_file(fan={"role": "fan", "driver": "my_drivers:Fan", "speed": 3})
    file.with_name("my_drivers.py").write_text(FAN)
    with rig.sim.bench(file) as bench:
        fan = bench["fan"]
        fan.speed = 2
    assert fan.speed == 0


def test_the_guides_supply_runs_a_plan_unchanged(run_plans, bench_file):
    supply = {"driver": "my_drivers:MySupply", "envelope": {"volts": 3.6, "amps": 0.1}}
    code = re.search(r"```python\n(.*?)```", GUIDE.read_text(encoding="utf-8"), re.DOTALL)[1]
    unnamed = bench_file("meter", supply=supply)
    named = bench_file("meter", supply=supply, simulator={"models": {"supply": "DP832"}})
    for file in (unnamed, named):
        file.with_name("my_drivers.py").write_text(code)
    assert "[simulator] models.supply" in ghost_run(run_plans, unnamed).output
    assert ghost_run(run_plans, named).record["verdict"] == "PASS"
