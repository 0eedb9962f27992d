/** @import { Frame, State, Stop } from "./types.js" */
import { byId, fill, html } from "./dom.js";
import { Lease } from "./lease.js";
import { drawMap } from "./map.js";
import { refreshBlock, watchMemory } from "./memory.js";
import { get, poll } from "./sidecar.js";

/** The last answer, and when it was asked for. @type {{state: State, asked: number} | undefined} */
let last;
/** Why the last request failed; empty if it did not. */
let failure = "";

const present = new Lease(showSummary);
const contact = new Lease((held) => document.body.classList.toggle("lost", !held));
const picture = new Lease((held) => document.body.classList.toggle("old-picture", !held));

/** @param {boolean} fresh */
function showSummary(fresh) {
  const state = fresh ? last?.state : undefined;
  document.body.classList.toggle("stale", !state);
  document.title = `${state ? "" : "STALE · "}${last?.state.entity ?? ""} depthwatch`;
  byId("decision").dataset.advice = state?.decision ?? "";
  fill("decision", state?.decision ?? "unknown");
  fill("sentence", state?.sentence ?? "The way ahead is unknown.");
  fill("condition", state ? "live" : (!failure && last?.state.trouble && last.state.condition) || "no contact");
  fill("trouble", state ? "" : trouble());
}

function trouble() {
  if (last?.state.trouble && !failure) return last.state.trouble;
  const heard = last ? ` It was last heard at ${new Date(last.asked).toLocaleTimeString()}.` : "";
  return (failure || "The sidecar is slow to answer.") + heard;
}

/** @param {Stop} stop */
function stopItem({ id, name, current }) {
  return html("li", current ? { "aria-current": "step" } : {}, html("b", {}, id), name === id ? "" : name);
}

async function refreshState() {
  const asked = Date.now();
  /** @type {State} */
  const state = await (await get("view/state")).json();
  // The block must not go on ticking what the header calls stale.
  if (last && last.state.condition !== state.condition) refreshBlock();
  last = { state, asked };
  failure = "";
  present.renew(asked, state.fresh_for);
  contact.renew(asked, state.stale_after);

  fill("entity", state.entity);
  fill("stand-in", state.stand_in);
  fill("route", ...state.route.map(stopItem));
  fill("sources", ...state.sources.map(({ name, value, age, fresh }) =>
    html("tr", { class: fresh ? "fresh" : "old" }, html("th", {}, name), html("td", {}, value), html("td", { class: "age" }, age))));
  fill("events", ...state.events.map(({ text, age }) => html("tr", {}, html("td", {}, text), html("td", { class: "age" }, age))));
}

async function refreshFrame() {
  const asked = Date.now();
  const response = await get("view/frame");
  if (response.status === 204) return;
  /** @type {Frame} */
  const frame = await response.json();
  const { floor, ahead } = frame.summary;

  byId("image").setAttribute("src", frame.image);
  byId("image").hidden = false;
  fill("legend", ...frame.classes.map(({ name, colour }) => {
    const item = html("li", {}, name);
    item.style.setProperty("--swatch", colour);
    return item;
  }));
  fill("floor", floor.source === "none" ? "no floor in view"
    : `floor ${floor.source === "mount" ? "from the mount" : "fitted"}: ${floor.height.toFixed(2)} m, pitch ${floor.pitch}°, roll ${floor.roll}°`);
  fill("ahead", `${ahead.free.toFixed(1)} m free, until ${ahead.until}`);
  drawMap(frame, last?.state.route ?? []);
  // The frame came after the request, and the next may be as long in coming.
  picture.renew(asked, 2 * (last?.state.stale_after ?? 1));
}

poll(200, refreshState, (reason) => {
  failure = reason;
  present.end();
  contact.end();
});
poll(150, refreshFrame, () => picture.end());
watchMemory();
