// The day's events, newest first. A row is never redrawn, and what is being read does not move.

/** @import { Entry } from "./types.js" */
import { byId, fill, html, onButton, press } from "./dom.js";
import { findOnMap } from "./map.js";
import { get, poll } from "./sidecar.js";

const mostRows = 3000;
const list = byId("events");
/** The number of the newest event that has come. */
let newest = 0;
/** Those that wait while the pointer is on the list. @type {Entry[]} */
let waiting = [];

/** @param {Entry} entry */
function row({ time, text, topic, trouble, place }) {
  const when = new Date(time);
  const today = when.toDateString() === new Date().toDateString();
  const clock = when.toLocaleString([], { weekday: today ? undefined : "short", hour: "2-digit", minute: "2-digit", second: "2-digit", hour12: false });
  const item = html("li", { class: trouble ? `${topic} trouble` : topic }, html("time", { datetime: time }, clock), html("span", {}, text));
  if (!place) return item;
  item.appendChild(html("button", { "aria-label": `find on the map: ${text}` }, "find")).addEventListener("click", () => {
    const found = findOnMap(place, `${clock} ${text}`);
    fill("journal-note", found ? "" : "that place is on another map");
  });
  return item;
}

function show() {
  const pointedAt = list.matches(":hover") && matchMedia("(hover: hover)").matches;
  if (waiting.length > 0) fill("journal-note", pointedAt ? `${waiting.length} new` : "");
  if (pointedAt) return;
  const { scrollTop, scrollHeight } = list;
  list.prepend(...waiting.map(row).reverse());
  waiting = [];
  if (scrollTop > 0) list.scrollTop = scrollTop + list.scrollHeight - scrollHeight;
  while (list.childElementCount > mostRows) list.lastElementChild?.remove();
}

export function watchJournal() {
  onButton("topics", (topic) => {
    press("topics", topic);
    list.dataset.topic = topic;
  });
  list.addEventListener("pointerleave", show);
  poll(1000, async () => {
    /** @type {Entry[]} */
    const entries = await (await get(`view/journal?after=${newest}`)).json();
    newest = Math.max(newest, ...entries.map(({ number }) => number));
    waiting.push(...entries);
    show();
  });
}
