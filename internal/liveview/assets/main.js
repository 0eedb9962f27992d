/** @import { Frame, State, Stop } from "./types.js" */
import { drawDepth } from "./depth.js";
import { byId, fill, html } from "./dom.js";
import { watchJournal } from "./journal.js";
import { Lease } from "./lease.js";
import { showOnMap, watchMap } from "./map.js";
import { refreshBlock, watchMemory } from "./memory.js";
import { follow } from "./sidecar.js";

/** The last state, and when it was asked for. @type {{state: State, asked: number} | undefined} */
let last;
/** @type {Frame | undefined} */
let frame;
/** Why the last request failed; empty if it did not. */
let failure = "";

const present = new Lease(showSummary);
const picture = new Lease(showSummary);
const contact = new Lease(() => document.body.classList.toggle("lost", !contact.held));

/** The words are those of the frame in the pictures. Only while that is marked as old are they the state's. */
function showSummary() {
  const pictured = present.held && picture.held ? frame : undefined;
  const words = pictured ? { decision: pictured.summary.decision, sentence: pictured.summary.summary } : present.held ? last?.state : undefined;
  document.body.classList.toggle("stale", !words);
  if (document.body.classList.contains("old-map") !== !pictured) showOnMap({ current: !!pictured }, true);
  document.body.classList.toggle("old-map", !pictured);
  document.body.classList.toggle("old-picture", !pictured?.image);
  const warning = document.hidden ? "paused · " : words ? "" : "STALE · ";
  document.title = `${warning}${last?.state.entity ?? ""} depthwatch`;
  byId("decision").dataset.advice = words?.decision ?? "";
  fill("decision", words?.decision ?? "unknown");
  fill("sentence", words?.sentence ?? "The way ahead is unknown.");
  fill("condition", words ? "live" : (!failure && last?.state.trouble && last.state.condition) || "no contact");
  fill("trouble", words ? "" : trouble());
}

function trouble() {
  if (last?.state.trouble && !failure) return last.state.trouble;
  const heard = last ? ` It was last heard at ${new Date(last.asked).toLocaleTimeString()}.` : "";
  return (failure || "The sidecar is slow to answer.") + heard;
}

/** @param {Stop} stop */
function stopItem({ id, name, reached, next, claimed }) {
  const attributes = { class: `${next ? "next" : ""} ${claimed ? "claimed" : ""}`, ...(reached && { "aria-current": "step" }) };
  return html("li", attributes, html("b", {}, id), name === id ? "" : name);
}

/**
 * @param {State} state
 * @param {number} asked
 */
function takeState(state, asked) {
  const contactLasts = 3; // seconds, within which a report confirms
  // The block must not go on ticking what the header calls stale.
  if (last && last.state.condition !== state.condition) refreshBlock();
  last = { state, asked };
  failure = "";
  present.renew(asked, state.fresh_for);
  contact.renew(asked, contactLasts);

  fill("entity", state.entity);
  fill("stand-in", state.stand_in);
  fill("position", state.position);
  fill("route", ...state.route.map(stopItem));
  fill("sources", ...state.sources.map(({ name, value, age, fresh }) => html("tr", { class: fresh ? "fresh" : "old" },
    html("th", {}, name), html("td", { title: value }, html("div", {}, value)), html("td", { class: "age" }, age))));
  showOnMap({ state }, !picture.held);
}

/**
 * @param {Frame} next
 * @param {number} asked
 */
function takeFrame(next, asked) {
  frame = next;
  drawDepth(frame);
  showOnMap({ frame }, true);
  picture.renew(asked, frame.fresh_for);
}

follow("view/state", 3, takeState, (reason) => {
  failure = reason;
  present.end();
  contact.end();
});
follow("view/frame", 2, takeFrame, () => picture.end());
new ResizeObserver(() => frame && drawDepth(frame)).observe(byId("camera"));
watchMap();
watchJournal();
watchMemory();
