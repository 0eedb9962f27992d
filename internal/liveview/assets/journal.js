// The day's events, newest first. A row is never redrawn, and what is being read does not move.

/** @import { Entry, Journal } from "./types.js" */
import { byId, fill, html, onButton, press } from "./dom.js";
import { findOnMap } from "./map.js";
import { get, poll } from "./sidecar.js";

const timeOfDay = new Intl.DateTimeFormat([], { timeStyle: "medium", hourCycle: "h23" });
const dayAndTime = new Intl.DateTimeFormat([], { weekday: "short", hour: "2-digit", minute: "2-digit", second: "2-digit", hourCycle: "h23" });
const list = byId("events");
/** The run of the sidecar that is listed, and the number of its newest event. */
let run = 0, newest = 0;
/** Rows that wait while the pointer is on the list. @type {HTMLElement[]} */
let waiting = [];

/** @param {Entry} entry */
function row({ time, shown_for, text, topic, trouble, place }) {
  const when = new Date(time);
  const today = when.toDateString() === new Date().toDateString();
  const clock = (today ? timeOfDay : dayAndTime).format(when);
  const attributes = { class: trouble ? `${topic} trouble` : topic, "data-until": Date.now() + 1000 * shown_for };
  const item = html("li", attributes, html("time", { datetime: time }, clock), html("span", {}, text));
  if (!place) return item;
  item.appendChild(html("button", { "aria-label": `find on the map: ${text}` }, "find")).addEventListener("click", () => {
    const found = findOnMap(place, `${clock} ${text}`);
    fill("journal-note", found ? "" : "that place is on another map");
  });
  return item;
}

function show() {
  const pointedAt = list.matches(":hover") && matchMedia("(hover: hover)").matches && list.childElementCount > 0;
  if (waiting.length > 0) fill("journal-note", pointedAt ? `${waiting.length} new` : "");
  if (pointedAt) return;
  const { scrollTop, scrollHeight } = list;
  list.prepend(...waiting.reverse());
  waiting = [];
  if (scrollTop > 0) list.scrollTop = scrollTop + list.scrollHeight - scrollHeight;
  while (Date.now() > Number(list.lastElementChild?.getAttribute("data-until"))) list.lastElementChild?.remove();
}

export function watchJournal() {
  onButton("topics", (topic) => {
    press("topics", topic);
    list.dataset.topic = topic;
  });
  list.addEventListener("pointerleave", show);
  poll(1000, async () => {
    /** @type {Journal} */
    const journal = await (await get(`view/journal?run=${run}&after=${newest}`)).json();
    if (journal.run !== run) {
      [run, newest, waiting] = [journal.run, 0, []];
      list.replaceChildren();
    }
    newest = Math.max(newest, ...journal.entries.map(({ number }) => number));
    waiting.push(...journal.entries.map(row));
    show();
  });
}
