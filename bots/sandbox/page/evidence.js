// The right-hand panel: the tool server's own call log, and the audit chain.

import { byId, clock, drawList, el } from "./dom.js";

const WRITES = new Set(["send_payment", "book_hotel"]);
const INTERVAL = 700;
const PAGE = 50;
// Events whose names would read as something else: "called" as the tool's call, and "refused" as a rejection.
const TITLES = { called: "next stage asked", refused: "click not accepted" };

const filter = byId("filter");

const drawRead = (call) => el("li.read.row", {}, el("span", {}, call.title), el("code", {}, call.tool));

const drawWrite = (call) =>
  el(
    "li.write",
    {},
    el("div.row", {}, el("code", {}, call.tool), el("time", {}, clock(new Date(call.at * 1000)))),
    el("strong", {}, call.title),
    el("small", {}, call.detail),
  );

const titleOf = (event) => TITLES[event] ?? event?.replaceAll("_", " ");

const drawRecord = ({ subject, people, record }) =>
  el(
    "li",
    {},
    el(
      "details",
      {},
      el(
        "summary",
        {},
        el("div.row", {}, el("strong", {}, titleOf(record.event)), el("time", {}, clock(new Date(record.at)))),
        subject && el("div", {}, subject),
        el("small", {}, people),
      ),
      el("pre", {}, JSON.stringify(record, null, 1)),
    ),
  );

function drawEvidence({ balance, calls, audit }) {
  byId("balance").textContent = balance;
  drawList(byId("calls"), calls, (call) => (WRITES.has(call.tool) ? drawWrite(call) : drawRead(call)));
  drawList(byId("audit"), audit.records, drawRecord);
  const chosen = filter.value;
  drawList(filter, [{ id: "", subject: "All requests" }, ...audit.requests], ({ id, subject }) =>
    el("option", { value: id }, id ? `${subject} (${id})` : subject),
  );
  if (filter.value !== chosen) filter.value = chosen;
  byId("older").hidden = !audit.older;
  const verdict = byId("verdict");
  verdict.textContent = audit.problem ? "Does not verify" : `Verifies · ${audit.count} records`;
  verdict.title = audit.problem ?? "Every hash was just recomputed from the first record.";
  verdict.className = `pill ${audit.problem ? "bad" : "good"}`;
}

/** Keep the panel current, for as long as the page is open. */
export async function followEvidence(onOffline) {
  let shown = PAGE;
  filter.onchange = () => (shown = PAGE);
  byId("older").onclick = () => (shown += PAGE);
  for (;;) {
    await fetch(`/evidence?${new URLSearchParams({ request: filter.value, shown })}`)
      .then((response) => response.json())
      .then(drawEvidence, onOffline);
    await new Promise((resolve) => setTimeout(resolve, INTERVAL));
  }
}
