// The right-hand panel: the tool server's own books, and the audit chain.

import { byId, clock, drawList, el } from "./dom.js";

const WRITES = new Set(["send_payment", "book_hotel"]);

const drawCall = (call) =>
  el(
    `li.${WRITES.has(call.tool) ? "write" : "read"}`,
    {},
    el("div.row", {}, el("code", {}, call.tool), el("time", {}, clock(new Date(call.at * 1000)))),
    el("strong", {}, call.title),
    call.detail && el("small", {}, call.detail),
  );

const drawRecord = (record) =>
  el(
    "li",
    {},
    el(
      "details",
      {},
      el(
        "summary",
        {},
        el("div.row", {}, el("strong", {}, record.event.replaceAll("_", " ")), el("code", {}, record.hash.slice(0, 8))),
        el("small", {}, [record.actor, record.tool].filter(Boolean).join(" · ")),
      ),
      el("pre", {}, JSON.stringify(record.full, null, 1)),
    ),
  );

export function drawEvidence({ balance, calls, audit }) {
  byId("balance").textContent = balance;
  drawList(byId("calls"), calls.toReversed(), drawCall);
  drawList(byId("audit"), audit.records.toReversed(), drawRecord);
  const verdict = byId("verdict");
  verdict.textContent = audit.problem ? "Does not verify" : `Verifies · ${audit.count} records`;
  verdict.title = audit.problem ?? "Every hash was just recomputed from the first record.";
  verdict.className = `pill ${audit.problem ? "bad" : "good"}`;
}
