// The recovery block, the snapshot window and the diff between two of its snapshots.

/** @import { Diff, Saved } from "./types.js" */
import { byId, fill, html } from "./dom.js";
import { Lease } from "./lease.js";
import { get, poll } from "./sidecar.js";

/** @typedef {"from" | "to"} End */

/** The ids that the user chose. Without a choice, the diff is that of the newest two. @type {Partial<Record<End, string>>} */
let chosen = {};
/** @type {Saved[]} */
let saved = [];
/** The query of the diff that is shown or on its way. */
let compared = "";

const blockLease = new Lease((held) => {
  byId("recovery").classList.toggle("outdated", !held);
  fill("block-note", held ? "as the agent would get it now" : "out of date");
});

let blockRequests = 0;

export async function refreshBlock() {
  const asked = Date.now();
  const request = ++blockRequests;
  const block = await get("context/check").then((response) => response.text()).catch(() => "");
  if (request !== blockRequests) return;
  if (!block) return blockLease.end();
  // Every character is kept; a line's mark only chooses its colour.
  const marks = { "- [x]": "confirmed", "- [!]": "changed", "## ": "heading" };
  fill("block", ...block.split(/(?<=\n)/).map((line) =>
    html("span", { class: Object.entries(marks).find(([mark]) => line.startsWith(mark))?.[1] ?? "" }, line)));
  blockLease.renew(asked, 4);
}

/** @returns {Record<End, string | undefined>} */
function ends() {
  const kept = (/** @type {string | undefined} */ wanted) => saved.find(({ id }) => id === wanted)?.id;
  return { from: kept(chosen.from) ?? saved[1]?.id, to: kept(chosen.to) ?? saved[0]?.id };
}

/**
 * @param {End} end
 * @param {string} id
 */
function choice(end, id) {
  const attributes = { "data-end": end, value: id, "aria-pressed": String(ends()[end] === id), "aria-label": `compare ${end} ${id}` };
  return html("button", attributes, end);
}

async function showWindow() {
  fill("window-note", saved.length > 1 ? "choose any two to compare" : "");
  fill("window", ...saved.map(({ id, kind, age, sentence }) => html("tr", {},
    ...(saved.length > 1 ? [html("td", { class: "choice" }, html("div", {}, choice("from", id), choice("to", id)))] : []),
    html("td", {}, html("b", {}, kind), " ", html("code", {}, id), html("small", {}, sentence)),
    html("td", { class: "age" }, age))));

  const { from, to } = ends();
  const query = from && to ? String(new URLSearchParams({ from, to })) : "";
  if (query === compared) return;
  compared = query;
  fill("diff");
  if (!query) return;
  /** @type {Diff} */
  const diff = await (await get(`context/diff?${query}`)).json();
  if (query !== compared) return; // the user has chosen again meanwhile
  fill("diff", diff.changes.length === 0 ? html("p", {}, "No difference.") : html("dl", {}, ...diff.changes.flatMap(({ what, was, now }) => [
    html("dt", {}, what),
    html("dd", {}, was ? html("del", {}, was) : "", now ? html("ins", {}, now) : ""),
  ])));
}

/** @param {string} reason */
function windowFailed(reason) {
  compared = "";
  fill("window-note", reason);
}

export function watchMemory() {
  byId("window").addEventListener("click", ({ target }) => {
    if (!(target instanceof HTMLButtonElement)) return;
    chosen = { ...ends(), [String(target.dataset.end)]: target.value };
    showWindow().catch((error) => windowFailed(error.message));
  });
  poll(1000, refreshBlock);
  poll(2000, async () => {
    saved = await (await get("view/window")).json();
    await showWindow();
  }, windowFailed);
}
