// The map: which part of the world it shows, and in what order its layers and labels are drawn.

/** @import { Floor, Frame, Place, Pose, State } from "./types.js" */
/** @import { Label } from "./labels.js" */
import { byId, fill, onButton, press, svg } from "./dom.js";
import { layOut } from "./labels.js";
import { aroundRobot, knownFloor, robotBody, route, scaleBar } from "./layers.js";
import { get, poll } from "./sidecar.js";
import { Viewport } from "./viewport.js";

/** @type {{state?: State, frame?: Frame, current?: boolean, floor?: Floor, found?: {place: Place, text: string}}} */
const shown = {};
/** "robot" follows it, heading up. "floor" has x to the right and y up. */
let view = "robot";
/** Takes the world to the picture. The whole floor holds still once the user has moved it. */
let framing = new DOMMatrix();

const viewport = new Viewport(byId("map"), draw);

/**
 * @param {typeof shown} news
 * @param {boolean} redraw
 */
export function showOnMap(news, redraw) {
  Object.assign(shown, news);
  if (redraw) draw();
}

/**
 * Marks a place on the whole floor, and reports whether that has its coordinates.
 * @param {Place} place
 * @param {string} text
 */
export function findOnMap(place, text) {
  if (place.frame !== coordinates()) return false;
  shown.found = { place, text };
  choose("floor");
  byId("above").scrollIntoView({ block: "nearest" });
  return true;
}

/** @param {string} chosen */
function choose(chosen) {
  view = chosen;
  press("views", view);
  byId("above").dataset.view = view;
  viewport.reset();
}

/** While the frame is not current, the robot is where it last said it was, and without what it saw then if it has moved since. */
function located() {
  const seen = shown.frame?.summary.pose, reported = shown.state?.pose;
  const moved = seen && reported && !shown.current && Math.hypot(seen.x - reported.x, seen.y - reported.y) > 0.5;
  return seen && !moved ? { pose: seen, frame: shown.frame } : { pose: reported };
}

function coordinates() { return located().pose?.frame ?? shown.floor?.frame ?? "map"; }

/** @param {Pose} pose */
function fromBase({ x, y, theta }) { return new DOMMatrix().translate(x, y).rotate((theta * 180) / Math.PI); }

/**
 * @param {Pose} pose
 * @param {{width: number, height: number}} size
 */
function frameRobot(pose, { width, height }) {
  const ahead = 0.6; // of the picture's height
  const scale = Math.min(width / 2, ahead * height) / ((shown.frame?.range ?? 6) + 0.7);
  return new DOMMatrix([0, -scale, -scale, 0, width / 2, ahead * height]).multiply(fromBase(pose).inverse());
}

/**
 * @param {{x: number, y: number}[]} places that must be in sight
 * @param {{width: number, height: number}} size
 */
function frameFloor(places, { width, height }) {
  const span = (/** @type {number[]} */ values) => {
    const low = Math.floor(Math.min(...values)) - 1, high = Math.ceil(Math.max(...values)) + 1;
    return values.length > 0 ? { middle: (low + high) / 2, length: Math.max(high - low, 6) } : { middle: 0, length: 10 };
  };
  const x = span(places.map((place) => place.x)), y = span(places.map((place) => place.y));
  const scale = Math.min(width / x.length, height / y.length);
  return new DOMMatrix([scale, 0, 0, -scale, width / 2, height / 2]).translate(-x.middle, -y.middle);
}

function draw() {
  const size = byId("map").getBoundingClientRect();
  const { pose, frame } = located();
  const floor = shown.floor?.frame === coordinates() ? shown.floor : undefined;
  const found = shown.found?.place.frame === coordinates() ? shown.found : undefined;
  const stops = coordinates() === "estimated" ? [] : (shown.state?.route ?? []);
  if (view === "robot" && pose) {
    framing = frameRobot(pose, size);
  } else if (!viewport.moved) {
    const corners = floor?.known.map(([x, y]) => ({ x, y })) ?? [];
    framing = frameFloor([...corners, ...stops.flatMap(({ at }) => (at ? [{ x: at[0], y: at[1] }] : [])), ...(pose ? [pose] : []), ...(found ? [found.place] : [])], size);
  }
  const world = viewport.matrix.multiply(framing);
  const base = pose && world.multiply(fromBase(pose));

  const layers = [
    floor && knownFloor(floor, world),
    frame && base && aroundRobot(frame, base, view === "robot"),
    route(stops, world),
    base && robotBody(shown.frame, base),
    scaleBar(world, size),
  ].filter((layer) => layer !== undefined);
  /** @type {Label[]} */
  const labels = found ? [{ at: world.transformPoint(found.place), text: found.text, kind: "found" }] : [];
  const rank = (/** @type {Label} */ { kind, stays }) => (kind.startsWith("told") ? 0 : stays === "on" ? 1 : stays ? 3 : 2);
  labels.push(...layers.flatMap((layer) => layer.labels).sort((a, b) => rank(a) - rank(b)));
  const tools = ["views", "zoom"].map((id) => {
    const { x, y, width, height } = byId(id).getBoundingClientRect();
    return { x: x - size.x, y: y - size.y, width, height };
  });
  fill("map", ...layers.map((layer) => layer.shapes), svg("g", {}, ...layOut(labels, size, [...tools, ...layers.flatMap((layer) => layer.covers ?? [])])));

  fill("coordinates", { odom: "by odometry", estimated: "no poses: motion is estimated" }[coordinates()] ?? "");
}

export function watchMap() {
  onButton("views", (value) => {
    shown.found = undefined;
    choose(value);
  });
  onButton("zoom", (value) => viewport.zoom(1.5 ** Number(value)));
  new ResizeObserver(draw).observe(byId("map"));
  poll(1500, async () => {
    const response = await get("view/floor");
    showOnMap({ floor: response.status === 204 ? undefined : await response.json() }, true);
  });
}
