// The recovery block, the snapshot window and the diff between two of its snapshots.

/** @import { Diff, Saved } from "./types.js" */
import { byId, fill, html, onButton } from "./dom.js";
import { Lease } from "./lease.js";
import { get, poll } from "./sidecar.js";

/** @typedef {"from" | "to"} End */

/** What the user chose, which outlasts the window. Without a choice, the diff is that of the newest two. @type {Partial<Record<End, Saved>>} */
let chosen = {};
/** @type {Saved[]} */
let saved = [];
/** The query of the diff that is shown or on its way. */
let compared = "";

const blockLease = new Lease(() => {
  byId("recovery").classList.toggle("outdated", !blockLease.held);
  fill("block-note", blockLease.held ? "as the agent gets it" : "out of date");
});

let blockRequests = 0;

export async function refreshBlock() {
  const asked = Date.now();
  const request = ++blockRequests;
  const block = await get("context/check").then((response) => response.text()).catch(() => "");
  if (request !== blockRequests) return;
  if (!block) return blockLease.end();
  // Every character is kept; a line's mark only chooses its colour. A line stays the same one while only its ages change.
  const marks = { "- [x]": "confirmed", "- [!]": "changed", "## ": "heading" };
  fill("block", ...block.split(/(?<=\n)/).map((line) => html("span", {
    class: Object.entries(marks).find(([mark]) => line.startsWith(mark))?.[1] ?? "",
    "data-key": line.replace(/[\d.]+ (s|min|h|d)\b ?/g, ""),
  }, line)));
  blockLease.renew(asked, 4);
}

/** @returns {Record<End, Saved | undefined>} */
function ends() { return { from: chosen.from ?? saved[1], to: chosen.to ?? saved[0] }; }

/**
 * @param {End} end
 * @param {string} id
 */
function choice(end, id) {
  const attributes = { "data-end": end, value: id, "aria-pressed": String(ends()[end]?.id === id), "aria-label": `compare ${end} ${id}` };
  return html("button", attributes, end);
}

/** @param {Saved} snapshot */
function title({ kind, id, note }) {
  return [html("b", {}, kind), " ", html("code", {}, id), note ? html("q", {}, note) : ""];
}

async function showWindow() {
  const { from, to } = ends();
  const gone = [from, to].find((end) => end && !saved.some(({ id }) => id === end.id));
  fill("window-note", gone ? `${gone.id} has left the window` : saved.length > 1 ? "choose any two to compare" : "");
  fill("window", ...saved.map((snapshot) => html("tr", { "data-key": snapshot.id },
    html("td", { class: "choice" }, saved.length > 1 ? html("div", {}, choice("from", snapshot.id), choice("to", snapshot.id)) : ""),
    html("td", {}, ...title(snapshot), html("small", {}, snapshot.sentence)),
    html("td", { class: "age" }, snapshot.age))));

  const query = from && to ? String(new URLSearchParams({ from: from.id, to: to.id })) : "";
  if (query === compared) return;
  compared = query;
  fill("diff");
  if (!from || !to) return;
  /** @type {Diff} */
  const diff = await (await get(`context/diff?${query}`)).json();
  if (query !== compared) return; // the user has chosen again meanwhile
  fill("diff", html("dl", {},
    html("dt", {}, "Comparing"), html("dd", {}, html("del", {}, ...title(from)), html("ins", {}, ...title(to))),
    ...diff.changes.flatMap(({ what, was, now }) => [
      html("dt", {}, what),
      html("dd", {}, was ? html("del", {}, was) : "", now ? html("ins", {}, now) : ""),
    ]),
    diff.changes.length === 0 ? html("dt", {}, "No difference.") : ""));
}

/** @param {string} reason */
function windowFailed(reason) {
  compared = "";
  fill("window-note", reason);
}

export function watchMemory() {
  onButton("window", (value, button) => {
    chosen = { ...ends(), [String(button.dataset.end)]: saved.find(({ id }) => id === value) };
    showWindow().catch((error) => windowFailed(error.message));
  });
  poll(1000, refreshBlock);
  poll(2000, async () => {
    saved = await (await get("view/window")).json();
    await showWindow();
  }, windowFailed);
}
