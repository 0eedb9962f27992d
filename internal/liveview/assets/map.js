// The map from above. The robot's front is at the origin and faces up the screen.

/** @import { Frame, Gap, Obstacle, Polar, Stop } from "./types.js" */
import { byId, svg } from "./dom.js";

/** The picture's units from the robot to the end of its range. */
const reach = 400;

/** @typedef {{x: number, y: number}} Point in the picture's units */

/**
 * @param {Frame} frame
 * @param {Stop[]} route
 */
export function drawMap(frame, route) {
  const scale = reach / frame.range;
  const { ahead, gaps, steer, obstacles } = frame.summary;
  const width = frame.robot_width * scale;
  const behind = Math.min(width, reach / 4) + 8;
  const lane = (/** @type {string} */ kind, /** @type {number} */ metres) =>
    svg("rect", { class: kind, x: -width / 2, y: -metres * scale, width, height: metres * scale });

  const map = byId("map");
  map.setAttribute("viewBox", `${-0.72 * reach} ${-reach - 16} ${1.44 * reach} ${reach + 16 + behind}`);
  map.replaceChildren(
    ...rings(frame.range, scale),
    ...cells(frame, scale),
    lane("free", ahead.free),
    ...blindStretch(width, (ahead.blind ?? 0) * scale),
    ...gaps.map((gap) => gapMark(gap, scale)),
    ...(steer ? [steerMark(at(steer, scale))] : []),
    ...path(route, frame.summary.route?.next, scale),
    svg("rect", { class: "robot", x: -width / 2, y: 0, width, height: behind - 12, rx: width / 4 }),
    ...obstacleMarks(obstacles, scale),
  );
}

/**
 * @param {Polar} place
 * @param {number} scale
 * @returns {Point}
 */
function at({ distance, bearing }, scale) {
  const angle = (bearing * Math.PI) / 180;
  return { x: -distance * scale * Math.sin(angle), y: -distance * scale * Math.cos(angle) };
}

/**
 * @param {number} range
 * @param {number} scale
 */
function rings(range, scale) {
  const step = [0.25, 0.5, 1, 2, 5].find((metres) => range / metres <= 6) ?? 5;
  return Array.from({ length: Math.floor(range / step) }, (_, i) => {
    const metres = (i + 1) * step;
    const label = metres * scale < 0.68 * reach ? { x: -metres * scale + 4, y: 16 }
      : { x: -0.71 * reach, y: -Math.sqrt(Math.max((metres * scale) ** 2 - (0.68 * reach) ** 2, 0)) };
    return svg("g", { class: "ring" }, svg("circle", { r: metres * scale }), svg("text", label, `${metres} m`));
  });
}

/**
 * @param {Frame} frame
 * @param {number} scale
 */
function cells({ classes, cell }, scale) {
  return classes.map(({ name, colour, runs }) => svg("path", {
    class: "cells", "data-class": name, fill: colour, transform: `scale(${-cell * scale})`,
    d: runs.map(([row, column, count]) => `M${column} ${row}h${count}v1h${-count}z`).join(""),
  }));
}

/**
 * @param {number} width
 * @param {number} length
 */
function blindStretch(width, length) {
  if (length === 0) return [];
  const stripes = svg("pattern", { id: "stripes", width: 6, height: 6, patternUnits: "userSpaceOnUse", patternTransform: "rotate(45)" },
    svg("rect", { width: 2.5, height: 6 }));
  return [stripes, svg("rect", { class: "blind", fill: "url(#stripes)", x: -width / 2, y: -length, width, height: length })];
}

/**
 * @param {Stop[]} route
 * @param {string | undefined} next
 * @param {number} scale
 */
function path(route, next, scale) {
  const stops = route.flatMap(({ id, place }) => (place ? [{ id, x: -place.y * scale, y: -place.x * scale }] : []));
  return [
    svg("polyline", { class: "path", points: stops.map(({ x, y }) => `${x},${y}`).join(" ") }),
    ...stops.map(({ id, x, y }) => svg("g", { class: id === next ? "stop next" : "stop", transform: `translate(${x} ${y})` },
      svg("circle", { r: 11 }), svg("text", { y: 5 }, id))),
  ];
}

/**
 * A gap is drawn as a bar of its width, at the distance to which it was seen to be free.
 * @param {Gap} gap
 * @param {number} scale
 */
function gapMark({ bearing, width, distance }, scale) {
  const half = (width * scale) / 2;
  return svg("path", { class: "gap", transform: `rotate(${-bearing})`, d: `M${-half} ${-distance * scale + 7}v-7H${half}v7` });
}

/** @param {Point} point */
function steerMark({ x, y }) {
  return svg("g", { class: "steer" }, svg("line", { x2: x, y2: y }), svg("circle", { cx: x, cy: y, r: 6 }));
}

/**
 * Marks each obstacle's nearest point. A label that would cover a nearer one's is left out.
 * @param {Obstacle[]} obstacles
 * @param {number} scale
 */
function obstacleMarks(obstacles, scale) {
  /** @type {Point[]} */
  const labels = [];
  return obstacles.map((obstacle) => {
    const point = at(obstacle, scale);
    const text = `${obstacle.type} ${obstacle.distance.toFixed(1)} m`;
    const note = obstacle.remembered ? "remembered" : (obstacle.motion ?? "");
    const label = Math.abs(point.x) < 30 // beside the free way, not on it
      ? { x: point.x < -10 ? -95 : 95, y: point.y + 5 }
      : { x: Math.max(-0.58 * reach, Math.min(point.x, 0.58 * reach)), y: point.y + 22 };
    const crowded = labels.some(({ x, y }) => Math.abs(x - label.x) < 100 && Math.abs(y - label.y) < 20);
    if (!crowded) labels.push(label);
    return svg("g", { class: `obstacle ${obstacle.direction}${obstacle.remembered ? " remembered" : ""}` },
      svg("title", {}, `${obstacle.id}: ${text} ${note}`),
      svg("circle", { cx: point.x, cy: point.y, r: 5 }),
      crowded ? "" : svg("text", label, text, svg("tspan", { x: label.x, dy: 15 }, note)));
  });
}
