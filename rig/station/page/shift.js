// The shift's figures, and the search by serial.

import { $, SIGNS, changed, element } from "./dom.js";

export const percent = (share) => (share === null ? "–" : `${Math.round(share * 1000) / 10} %`);
export const reportOf = (folder) => `runs/${folder.split("/").map(encodeURIComponent).join("/")}/report.html`;
export const when = (attempt) => new Date(attempt.started).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });

export function outcomeOf({ outcome, complete }) {
  const word = outcome === "PASS" && !complete ? "NOT COMPLETE" : ({ ABORTED: "STOPPED" }[outcome] ?? outcome);
  return `${SIGNS[word] ?? ""} ${word}`;
}

export const sourceOf = ({ source }) => (source === "measured" ? "" : ` (${source})`);

let recent = [];

function list(attempts) {
  const rows = attempts.map((attempt) => element(
    "tr",
    { className: attempt.outcome },
    element(
      "td",
      {},
      element("a", { href: reportOf(attempt.folder) }, attempt.serial || "(no serial)"),
      element("small", {}, [when(attempt), attempt.operator].filter(Boolean).join(", ")),
    ),
    element("td", {}, outcomeOf(attempt), element("small", {}, sourceOf(attempt))),
  ));
  $("attempts").replaceChildren(...(rows.length ? rows : [element("tr", {}, element("td", {}, "No test was found."))]));
}

export function showShift(shift) {
  if (!shift || !changed("shift", shift)) return;
  const figure = (value, label) => element("span", {}, element("b", {}, value), label);
  $("figures").replaceChildren(
    figure(shift.units, "units"),
    figure(percent(shift.first_pass), "first-pass yield"),
    figure(percent(shift.final), "final yield"),
    figure(shift.not_counted, "runs with no verdict"),
  );
  $("failures").replaceChildren(...shift.failures.map((cells) => element("tr", {}, ...cells.map((cell) => element("td", {}, cell)))));
  recent = shift.recent;
  search();
}

let searching = false;

// One request at a time: a scanner types faster than a search answers.
export async function search() {
  const serial = $("search").value.trim();
  if (!serial) return list(recent);
  if (searching) return;
  searching = true;
  const found = await fetch(`history?serial=${encodeURIComponent(serial)}`).then((reply) => reply.json(), () => []);
  searching = false;
  return serial === $("search").value.trim() ? list(found) : search();
}

$("search").oninput = search;
$("search").onchange = () => $("search").select();
