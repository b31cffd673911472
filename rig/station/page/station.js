// Shows the state that the station sends, and sends it what the operator does.

import { $, SIGNS, changed, element, say, send } from "./dom.js";
import { showPanel } from "./panel.js";
import { drawSweep } from "./plots.js";
import { loadReport, scrollReport } from "./report.js";
import { outcomeOf, percent, reportOf, search, showShift, sourceOf, when } from "./shift.js";

const SILENCE_MS = 4000;
const DOUBLE_ENTER_MS = 500; // some scanners end a label with two
const LABEL_GAP_MS = 1000; // the keys of one label come closer together than this
const BETWEEN_BOARDS = ["sign-in", "ready", "retest", "rescan", "verdict"];
const SCANNING = ["ready", "retest", "rescan", "verdict", "report"];

let state = null;
let screen = "lost";
let wantsShift = false;
let wantsReport = false;
let enteredAt = -Infinity;
let stray = { text: "", at: -Infinity };

function screenOf() {
  if (!state) return "lost";
  if (state.power.maybe_on.length) return "alarm";
  const wanted = state.phase === "ready" && !state.operator ? "sign-in" : state.phase;
  wantsShift &&= BETWEEN_BOARDS.includes(wanted);
  wantsReport &&= BETWEEN_BOARDS.includes(wanted);
  return wantsReport ? "report" : wantsShift ? "shift" : wanted;
}

function show() {
  screen = screenOf();
  for (const section of document.querySelectorAll("section")) section.hidden = section.id !== screen;
  $("scanner").hidden = !SCANNING.includes(screen);
  $("show-shift").hidden = !BETWEEN_BOARDS.includes(screen);
  $("open-panel").hidden = ![...BETWEEN_BOARDS, "blocked"].includes(screen);
  $("sign-out").hidden = screen === "report" || !SCANNING.includes(screen);
  $("hands-off").hidden = !["running", "panel"].includes(screen);
  say("notice", state?.notice ?? "");
  $("after").hidden = !state?.after.length;
  if (screen !== "verdict") $("word").textContent = "";
  if (!state) return;
  showFrame();
  ({ alarm: showAlarm, blocked: showProblems, retest: showRetest, rescan: showRescan, running: showRun, verdict: showVerdict })[screen]?.();
  if (screen === "panel") showPanel(state.panel);
  keepFocus();
}

function showFrame() {
  const { title, shift, faults, after } = state;
  $("title").textContent = title;
  document.title = `${title}${state.simulated ? " (SIMULATED)" : ""}: test station`;
  $("simulated").hidden = !state.simulated;
  $("tally").textContent = shift?.units && $("hands-off").hidden ? `${shift.units} tested, ${percent(shift.final)} good` : "";
  $("operator").textContent = state.operator;
  showShift(shift);
  if (changed("faults", faults)) {
    const options = Object.entries(faults).map(([value, text]) => element("option", { value }, text));
    $("fault").replaceChildren(element("option", { value: "" }, "Next board: no fault"), ...options);
  }
  $("fault").hidden = !Object.keys(faults).length;
  if (changed("choices", [state.fault, state.stop_at_failure])) {
    $("fault").value = state.fault;
    $("stop-at-failure").checked = state.stop_at_failure;
  }
  if (after.length) {
    const units = [...new Set(after.map((each) => each.serial))];
    const serials = units.slice(0, 3).join(", ") + (units.length > 3 ? ` and ${units.length - 3} more` : "");
    $("after-text").textContent = `The result of ${serials} is stored, but was not handed on: ${after.at(-1).cause}`;
  }
}

function showAlarm() {
  $("alarm-what").textContent = state.power.maybe_on.join(", ");
  say("alarm-why", state.verdict?.reasons[0]?.text ?? "");
  $("switch-off").replaceChildren(...(state.switching_off ? ["Switching off…"] : ["Try to switch off again ", element("kbd", {}, "Enter")]));
}

function showProblems() {
  $("problems").replaceChildren(...state.problems.map((text) => element("li", {}, text)));
}

function showRetest() {
  const { earlier } = state;
  $("retest-serial").textContent = earlier.serial;
  $("retest-last").replaceChildren(element("b", {}, outcomeOf(earlier) + sourceOf(earlier)), ` on ${when(earlier)}${earlier.operator && `, by ${earlier.operator}`}`);
}

function showRescan() {
  $("rescan-serial").textContent = state.run.serial;
}

function timeLeft(seconds) {
  if (seconds == null) return "";
  return `, about ${seconds < 90 ? `${Math.ceil(seconds)} s` : `${Math.round(seconds / 60)} min`} left`;
}

function showRun() {
  const { serial, steps, step, rows, plot, failures, caution, question, stopping } = state.run;
  $("run-serial").textContent = `Testing ${serial}${failures ? `: ${failures} did not pass` : ""}`;
  $("run-count").textContent = step.number ? `Step ${step.number} of ${steps}${question ? "" : timeLeft(step.seconds_left)}` : "";
  Object.assign($("progress"), { max: steps || 1, value: (step.number ?? 1) - 1 });
  const purpose = step.number ? `${step.purpose || step.test}${step.point && ` (${step.point})`}` : "Starting…";
  $("purpose").textContent = stopping ? "Stopping, and switching off…" : purpose;
  say("caution", caution);
  $("live").hidden = Boolean(question);
  $("question").hidden = !question;
  if (changed("question", [serial, question?.number]) && question) showQuestion(question);
  if (question) return;
  $("rows").replaceChildren(...rows.map((row) => element(
    "tr",
    { className: row.verdict },
    element("td", {}, element("small", {}, row.label), element("b", {}, row.shown)),
    element("td", {}, row.limits),
    element("td", {}, row.verdict === "INFO" ? "" : `${SIGNS[row.verdict]} ${row.verdict}`),
  )));
  drawSweep($("plot"), plot);
}

function showQuestion({ text, options, error, picture, needs_answer }) {
  $("question-text").textContent = text;
  say("question-error", error);
  $("picture").hidden = !picture;
  $("picture").src = picture || "data:,";
  $("choices").replaceChildren(...options.map((option) => element("button", { type: "button", onclick: () => answer(option) }, option)));
  $("answer").value = "";
  $("answer").placeholder = needs_answer ? (options.length ? "or type it" : "Type the answer") : "Press Enter when it is done";
  $("answer-ok").replaceChildren(needs_answer ? "OK " : "Done ", element("kbd", {}, "Enter"));
}

function answer(text) {
  const { number, needs_answer } = state.run.question;
  // A label that is scanned by mistake must not say that an instruction was followed.
  if (needs_answer === Boolean(text.trim())) send("answer", { number, text });
  else if (!needs_answer) send("ignore", { text });
  $("answer").value = "";
}

function showVerdict() {
  const { word, serial, meaning, reasons, more, diagnosis, folder } = state.verdict;
  $("verdict").className = word;
  $("word").textContent = `${SIGNS[word]} ${word}`;
  $("verdict-serial").textContent = serial;
  $("meaning").textContent = meaning;
  const times = state.failed_before === 1 ? "once" : `${state.failed_before} times`;
  say("failed-before", state.failed_before ? `This board failed ${times} before.` : "");
  say("diagnosis", diagnosis);
  const items = [];
  reasons.forEach(({ step, text }, at) => {
    if (!step || step !== reasons[at - 1]?.step) items.push(element("li", {}, step ? `Expected: ${step}` : text));
    if (step) items.at(-1).append(element("small", {}, text));
  });
  $("reasons").replaceChildren(...items, ...(more ? [element("li", {}, `And ${more} more, in the report.`)] : []));
  const { unconfirmed } = state.power;
  const off = unconfirmed.length ? `See that ${unconfirmed.join(", ")} is off before you remove the board.` : "Power is off: safe to remove.";
  $("power").textContent = folder ? off : "The test did not start.";
  $("show-report").hidden = !folder;
}

function showReport(address) {
  wantsReport = Boolean(address);
  loadReport(address ?? "about:blank");
  show();
}

// The field that a scanner or the keyboard should reach, unless the operator is on a control.
function keepFocus(always = false) {
  const asks = screen === "running" && state.run.question;
  const wanted = asks ? "answer" : SCANNING.includes(screen) ? "serial" : { "sign-in": "name", shift: "search" }[screen];
  const active = document.activeElement;
  if (changed("focus", [screen, wanted]) || always || active === document.body) {
    if (wanted) $(wanted).focus();
    else if (screen !== "panel") active.blur();
  }
}

function onSubmit(form, action) {
  $(form).onsubmit = (event) => {
    event.preventDefault();
    action();
  };
}

function take(id) {
  const text = $(id).value;
  $(id).value = "";
  return text;
}

onSubmit("name-form", () => send("sign-in", { text: take("name") }));
onSubmit("question", () => answer($("answer").value));
onSubmit("scan-form", () => {
  const text = take("serial").trim();
  if (text) {
    wantsShift = wantsReport = false;
    send("scan", { text });
  } else if (["retest", "verdict"].includes(screen)) {
    send(screen === "retest" ? "retest" : "next");
  }
});

const BUTTONS = {
  "sign-out": "sign-in", "open-panel": "open-panel", "after-again": "after", "give-up": "give-up", "switch-off": "switch-off",
  check: "check", "retest-yes": "retest", "retest-no": "next", "rescan-no": "next", stop: "stop", next: "next", again: "retest",
};
for (const [id, command] of Object.entries(BUTTONS)) $(id).onclick = () => send(command);
for (const id of ["show-shift", "hide-shift"]) {
  $(id).onclick = () => {
    wantsShift = id === "show-shift";
    $("search").value = "";
    search();
    show();
  };
}
$("show-report").onclick = () => showReport(reportOf(state.verdict.folder));
$("hide-report").onclick = () => showReport(null);
$("attempts").onclick = (event) => {
  if (!event.target.href) return;
  event.preventDefault();
  showReport(event.target.href);
};
// The label may be the next board's, so Back must not lead to the last board's PASS.
$("search").addEventListener("change", () => $("search").value && send("next"));
for (const id of ["fault", "stop-at-failure"]) {
  $(id).onchange = () => send("choose", { fault: $("fault").value, stop_at_failure: $("stop-at-failure").checked });
}

const KEYS = {
  Escape: ["stop", "retest-no", "rescan-no", "hide-report", "hide-shift", "close-panel"], Enter: ["switch-off", "check"],
  F2: ["again"], F3: ["show-report", "print"], F4: ["show-shift"], F6: ["give-up"], F7: ["sign-out"], F8: ["open-panel"], F9: ["after-again"],
};
const isCharacter = (event) => /^\S$/.test(event.key) && !event.ctrlKey && !event.metaKey;

// An Enter that is held, bounces or is a scanner's second must not confirm what comes next.
function isSecondEnter(event) {
  if (event.key !== "Enter") return false;
  const soon = event.repeat || event.timeStamp - enteredAt < DOUBLE_ENTER_MS;
  enteredAt = event.timeStamp;
  return soon && ["serial", "answer"].includes(event.target.id) && !event.target.value;
}

// Takes the whole of a label that is begun during a test, so that its end is no serial or answer.
function takesAsStray(event) {
  const begun = event.timeStamp - stray.at < LABEL_GAP_MS ? stray.text : "";
  if (begun && event.key === "Enter") {
    send("ignore", { text: begun });
    stray.text = "";
  } else if (isCharacter(event) && (begun || (screen === "running" && !state.run.question))) {
    stray = { text: begun + event.key, at: event.timeStamp };
  } else {
    return false;
  }
  return true;
}

addEventListener("keydown", (event) => {
  if ([isSecondEnter(event), takesAsStray(event)].includes(true)) return event.preventDefault();
  if (screen === "report") scrollReport(event.key);
  if (event.key in KEYS && event.key !== "Enter") $("serial").value = ""; // or the next label would be added to it
  const shown = KEYS[event.key]?.map($).find((button) => button.offsetParent);
  if (shown) {
    event.preventDefault();
    shown.click();
  } else if (SCANNING.includes(screen) && isCharacter(event)) {
    $("serial").focus(); // a scanner types wherever the focus is
  }
});
addEventListener("click", (event) => state && !event.target.closest("select, input, label") && keepFocus(true));
addEventListener("blur", () => setTimeout(() => document.activeElement === $("report-frame") && keepFocus(true)));
addEventListener("resize", show);

let stream, silence;

function lose() {
  state = null;
  show();
}

function connect() {
  stream?.close();
  stream = new EventSource("events");
  const expect = () => {
    clearTimeout(silence);
    silence = setTimeout(() => (lose(), connect()), SILENCE_MS);
  };
  stream.onerror = lose;
  stream.onmessage = ({ data }) => {
    expect();
    const news = JSON.parse(data);
    if (news) (state = news), show();
    // Sent on each message and not by a timer, which a browser slows in a hidden tab.
    if (screen === "panel") send("panel-seen");
  };
  expect();
}

connect();
