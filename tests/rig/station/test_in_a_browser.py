"""The station as an operator meets it: in Chromium, on a Pi's screen, with a keyboard alone."""

import http.server
import threading
from pathlib import Path

import pytest

pytestmark = pytest.mark.usefixtures("lamp_project")


@pytest.fixture
def open_page(browser):
    """Opens a station's page, which must raise no error and ask no other host for anything."""
    context, strays = browser.new_context(viewport={"width": 800, "height": 480}), []
    context.set_default_timeout(120_000)

    def open_(station):
        page = context.new_page()
        page.on("pageerror", lambda error: strays.append(error))
        ours = (station.address, "data:")
        page.on("request", lambda asked: asked.url.startswith(ours) or strays.append(asked.url))
        page.goto(station.address)
        return page

    yield open_
    context.close()
    assert not strays


def enter(page, text, then):
    """As a scanner types. Returns all that the screen says, once it shows `then`."""
    page.keyboard.type(f"{text}\n")
    return shown(page, then)


def shown(page, selector):
    page.wait_for_selector(selector)
    return page.inner_text("body")


def sign_in(page):
    page.wait_for_selector("#name:focus")
    enter(page, "Kim", "#ready")
    return page


def verdict_of(serial, word):
    return f"#verdict.{word}:has(#verdict-serial:text-is('{serial}'))"


def test_a_shift_of_five_boards(start_station, open_page):
    station = start_station("--serial-pattern", r"(A|ASK|<i>)\d")
    page = sign_in(open_page(station))
    assert "is not the serial of this product" in enter(page, "4006381333931", "#notice")

    screen = enter(page, "A1", verdict_of("A1", "PASS"))
    assert "safe to remove" in screen
    assert "SIMULATED" in screen
    Path("dark").touch()
    screen = enter(page, "A2", verdict_of("A2", "FAIL"))
    assert "The lamp lights.\nlit: 0, below 1" in screen
    Path("dark").unlink()
    assert "PASS" not in enter(page, "junk", "#notice")
    enter(page, "<i>3", verdict_of("<i>3", "PASS"))

    assert "FAIL" in enter(page, "A2", "#retest")
    assert len(station.runs()) == 3
    page.wait_for_timeout(600)  # a second Enter at once is the scanner's
    assert "failed once before" in enter(page, "", verdict_of("A2", "PASS"))

    assert "Is the <b>lamp</b> lit?" in enter(page, "ASK4", "#answer:focus")
    assert page.eval_on_selector("#picture", "it => it.decode().then(() => it.naturalWidth)") == 64
    assert "'perhaps' is not a choice" in enter(page, "perhaps", "#question-error")
    enter(page, "y", verdict_of("ASK4", "PASS"))
    enter(page, "A5", verdict_of("A5", "PASS"))
    assert [run["verdict"] for run in station.runs()] == ["PASS", "FAIL", *["PASS"] * 4]
    assert {(run["operator"], run["complete"]) for run in station.runs()} == {("Kim", True)}

    station.process.terminate()
    assert "PASS" not in shown(page, "#lost")
    page = sign_in(open_page(station := start_station()))
    page.keyboard.press("F4")
    screen = " ".join(shown(page, "#failures td").split())
    assert "5 units 80 % first-pass yield 100 % final yield" in screen
    assert "lamp: lit 1" in screen
    assert page.locator("#attempts a").first.evaluate("it => it.getClientRects().length") == 1
    page.keyboard.type("a2")
    page.wait_for_selector("#attempts tr:nth-child(2):last-child")
    report = station.client.get(page.get_attribute("#attempts tr.FAIL a", "href"))
    assert "A2" in report.text


def test_a_scan_at_the_wrong_moment_is_never_taken_for_something_else(start_station, open_page):
    station = start_station("--serial-pattern", r"\w+")
    page = open_page(station)
    page.wait_for_selector("#name:focus")
    assert "Type your name first" in enter(page, "A1", "#notice")
    sign_in(page)
    # Each key gets the same time, as from a scanner, however busy the machine is.
    page.evaluate("Object.defineProperty(KeyboardEvent.prototype, 'timeStamp', {get: () => now})")
    page.evaluate("now = 0")

    assert "leave the board in" in enter(page, "SLOW1", "#purpose:text('The lamp lights.')")
    page.keyboard.type("A")
    Path("go").touch()
    page.wait_for_selector(verdict_of("SLOW1", "PASS"))
    assert "'A2' was ignored: it came during the test of SLOW1" in enter(page, "2\n", "#notice")
    assert page.is_visible(verdict_of("SLOW1", "PASS"))

    page.keyboard.press("F3")
    page.frame_locator("#report-frame").get_by_text("Test report").wait_for()
    page.keyboard.press("PageDown")
    assert page.eval_on_selector("#report-frame", "it => it.contentWindow.scrollY") > 0
    page.click("#report-frame")
    page.wait_for_selector("#serial:focus")
    enter(page, "TELL3", "#answer:focus")
    assert "Press the button." in enter(page, "A4\n", "#notice")
    assert station.until(bool)["run"]["question"]
    page.evaluate("now = 1000")
    enter(page, "", verdict_of("TELL3", "PASS"))

    page.keyboard.press("F4")
    enter(page, "A5", "text=No test was found.")
    page.keyboard.press("Escape")
    assert "PASS" not in shown(page, "#ready")

    page.keyboard.type("A")
    page.keyboard.press("Escape")
    enter(page, "0417", "#answer:focus")
    assert "looks like a label" in enter(page, "0418", "#notice")
    enter(page, "0.4", verdict_of("0417", "PASS"))

    page.keyboard.press("F2")  # with another board put in
    assert "To retest 0417, scan its label" in shown(page, "#rescan")
    page.evaluate("now = 2000")
    enter(page, "\nA6", verdict_of("A6", "PASS"))
    assert [run["serial"] for run in station.runs()] == ["SLOW1", "TELL3", "0417", "A6"]


def test_a_reload_or_a_second_tab_shows_the_same_run_and_stop_ends_it(start_station, open_page):
    station = start_station()
    page = sign_in(open_page(station))
    waiting = "#purpose:text('The lamp lights.')"
    before = enter(page, "SLOW1", waiting)
    page.reload()
    for tab in (page, other := open_page(station)):
        screen = shown(tab, waiting)
        assert "Step 4 of 4" in screen
        assert "rail at vcc=2.5 V" in screen
        assert tab.locator("#plot .mark").count() == 3
    assert "1.9 V to 3.1 V" in before
    station.do("scan", text="A2")
    other.keyboard.press("Escape")
    assert "has not passed" in shown(page, verdict_of("SLOW1", "STOPPED"))
    assert [(run["serial"], run["aborted"]) for run in station.runs()] == [("SLOW1", True)]

    enter(page, "SLOW2", waiting)
    page.close()
    other.close()
    Path("go").touch()
    assert station.at("verdict")["verdict"]["word"] == "PASS"


def test_a_killed_station_stops_its_run_and_leaves_the_bench_safe(
    serve, start_station, open_page, wait_until
):
    served = serve("--bench", "bench.toml")
    station = start_station("--bench", served.file, fresh=True)
    page = sign_in(open_page(station))
    assert "safe to remove" in enter(page, "A1", verdict_of("A1", "PASS"))
    enter(page, "SLOW1", "#purpose:text('The lamp lights.')")
    wait_until(served.switched_on)
    station.process.kill()
    assert "NO CONNECTION" in shown(page, "#lost")
    wait_until(lambda: not served.switched_on() and station.runs()[-1]["aborted"])


def test_the_panel_keeps_to_the_envelope_and_goes_off_without_its_page(
    serve, start_station, open_page, wait_until
):
    served = serve("--bench", "bench.toml")
    station = start_station("--bench", served.file)
    page = open_page(station)
    page.click("#open-panel")
    volts = page.get_by_label("supply volts")
    volts.fill("12")
    volts.press("Enter")
    assert "outside its envelope" in shown(page, "#panel-trouble")
    volts.fill("0000003")
    volts.press("Enter")
    shown(page, "#panel-trouble:text('looks like a label')")
    assert not served.switched_on()
    volts.fill("2500 mV")
    volts.press("Enter")
    shown(page, "#charts b:text-matches('^2.[45].* V ± ')")
    assert served.switched_on() == {"supply"}
    with page.expect_download() as saving:
        page.click("text=Save CSV")
    saved = Path(saving.value.path()).read_text(encoding="utf-8-sig").splitlines()
    assert saved[0] == "time,name,value,uncertainty,unit,source"
    values = [float(line.split(",")[2]) for line in saved if ",supply voltage," in line]
    assert values[-1] == pytest.approx(2.5, abs=0.03)
    page.close()
    wait_until(lambda: not served.switched_on())
    assert "page had gone" in station.at("ready")["notice"]


def test_another_page_in_the_browser_can_start_nothing(start_station, browser):
    station = start_station()
    station.at("ready")
    station.do("sign-in", text="Kim")
    Path("other.html").write_text("<!doctype html><title>Another site</title>")
    with http.server.HTTPServer(("127.0.0.1", 0), http.server.SimpleHTTPRequestHandler) as other:
        threading.Thread(target=other.serve_forever, daemon=True).start()
        page = browser.new_page()
        page.goto(f"http://127.0.0.1:{other.server_port}/other.html")
        with page.expect_response(f"{station.address}/do/scan") as reply:
            post = (
                "url => fetch(url, {method: 'POST', mode: 'no-cors', body: '{\"text\": \"A1\"}'})"
            )
            page.evaluate(post, f"{station.address}/do/scan")
        status = reply.value.status
        page.close()
        other.shutdown()
    assert status == 403
    assert station.until(bool)["phase"] == "ready"
