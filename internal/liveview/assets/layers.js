// What the map shows. Each layer takes a matrix from its metres to the screen's pixels.

/** @import { Cells, Floor, Frame, Polar, Stop } from "./types.js" */
/** @import { Box, Label } from "./labels.js" */
import { svg } from "./dom.js";
import { toldLabel } from "./labels.js";

/** @typedef {{shapes: SVGElement, labels: Label[], covers?: Box[]}} Layer */
/** @typedef {[number, number]} Pair x and y, or forward and left */

/**
 * @param {DOMMatrix} matrix
 * @param {Pair} place
 */
const pixel = (matrix, [x, y]) => matrix.transformPoint({ x, y });

/** @param {DOMMatrix} matrix */
const pixelsAMetre = (matrix) => Math.hypot(matrix.a, matrix.b);

/**
 * @param {"polyline" | "polygon"} tag
 * @param {string} kind
 * @param {DOMMatrix} matrix
 * @param {Pair[]} places
 */
function line(tag, kind, matrix, places) {
  const points = places.map((place) => pixel(matrix, place)).map(({ x, y }) => `${x.toFixed(1)},${y.toFixed(1)}`);
  return svg(tag, { class: kind, points: points.join(" ") });
}

/**
 * @param {string} kind
 * @param {DOMMatrix} matrix
 * @param {Pair} place
 * @param {number} radius in pixels
 */
function circle(kind, matrix, place, radius) {
  const { x, y } = pixel(matrix, place);
  return svg("circle", { class: kind, cx: x, cy: y, r: radius });
}

/**
 * @param {Cells} cells
 * @param {DOMMatrix} matrix
 */
function raster({ image, origin, cell, columns, rows }, matrix) {
  return svg("image", { class: "cells", href: image, width: columns, height: rows, transform: String(matrix.translate(...origin).scale(cell)) });
}

/**
 * @param {Polar} place
 * @param {number} [aside] metres to its left
 * @returns {Pair}
 */
function towards({ distance, bearing }, aside = 0) {
  const sin = Math.sin((bearing * Math.PI) / 180), cos = Math.cos((bearing * Math.PI) / 180);
  return [distance * cos - aside * sin, distance * sin + aside * cos];
}

/**
 * The floor that has been seen, the way driven on it, and what has changed.
 * @param {Floor} floor
 * @param {DOMMatrix} world
 * @returns {Layer}
 */
export function knownFloor({ cells, trail, changes }, world) {
  const rings = changes.map(({ kind, at, width }) => circle(kind, world, at, (width / 2 + 0.15) * pixelsAMetre(world) + 4));
  return {
    shapes: svg("g", { class: "known", "data-key": "known" }, raster(cells, world), line("polyline", "trail", world, trail), ...rings),
    labels: changes.map(({ kind, at, time }) => ({
      at: pixel(world, at), kind, text: `${kind} ${new Date(time).toLocaleTimeString([], { hour: "2-digit", minute: "2-digit", hour12: false })}`,
    })).reverse(),
  };
}

/**
 * What the robot knows of its surroundings now, and what the summary makes of it.
 * @param {Frame} frame
 * @param {DOMMatrix} base
 * @param {boolean} ruled with a ring at every metre or few
 * @returns {Layer}
 */
export function aroundRobot(frame, base, ruled) {
  const edge = base.translate(frame.robot.front, 0);
  const { ahead, gaps, steer, obstacles } = frame.summary;
  const side = frame.robot.width / 2;
  const lane = (/** @type {string} */ kind, /** @type {number} */ length) =>
    line("polygon", kind, edge, [[0, side], [length, side], [length, -side], [0, -side]]);
  const step = [0.5, 1, 2, 5].find((metres) => metres * pixelsAMetre(edge) > 36) ?? 10;
  const rings = ruled ? Array.from({ length: Math.floor(frame.range / step) }, (_, i) => (i + 1) * step) : [];
  return {
    shapes: svg("g", { class: "around", "data-key": "around" },
      svg("g", {}, ...rings.map((metres) => circle("ring", edge, [0, 0], metres * pixelsAMetre(edge)))),
      raster(frame.cells, edge),
      svg("pattern", { id: "stripes", width: 6, height: 6, patternUnits: "userSpaceOnUse", patternTransform: "rotate(45)" }, svg("rect", { width: 2.5, height: 6 })),
      lane("free", ahead.free),
      lane("blind", ahead.blind ?? 0),
      ...gaps.map((gap) => line("polyline", "gap", edge, [towards(gap, gap.width / 2), towards(gap, -gap.width / 2)])),
      line("polyline", "path", edge, frame.path),
      ...(steer ? [line("polyline", "steer", edge, [[0, 0], towards(steer)]), circle("steer", edge, towards(steer), 4)] : []),
      ...obstacles.map((obstacle) => circle("obstacle", edge, towards(obstacle), 2.5))),
    labels: [
      ...frame.told.map((told) => toldLabel(told, pixel(edge, told.at))),
      ...rings.map((metres) => /** @type {Label} */ ({ at: pixel(edge, [metres, side / 2]), text: `${metres} m`, kind: "rule", stays: "if free", side: -1 })),
    ],
  };
}

/**
 * @param {Stop[]} stops
 * @param {DOMMatrix} world
 * @returns {Layer}
 */
export function route(stops, world) {
  const placed = stops.flatMap(({ id, at, next }) => (at ? [{ id, at, next }] : []));
  return {
    shapes: svg("g", { "data-key": "route" },
      line("polyline", "route", world, placed.map(({ at }) => at)), ...placed.map(({ at }) => circle("route", world, at, 3))),
    labels: placed.map(({ id, at, next }) => ({ at: pixel(world, at), text: id, kind: next ? "stop next" : "stop", stays: "on" })),
  };
}

/**
 * @param {Frame | undefined} frame which has its size
 * @param {DOMMatrix} base
 * @returns {Layer}
 */
export function robotBody(frame, base) {
  const least = 12; // pixels, so that it is found on a large floor
  const { width, length, front } = frame?.robot ?? { width: 0.5, length: 0.5, front: 0.25 };
  const body = base.scale(Math.max(1, least / (width * pixelsAMetre(base)))).translate(front - length / 2, 0);
  const { x, y } = pixel(body, [0, 0]);
  const half = (width / 2) * pixelsAMetre(body);
  return {
    shapes: svg("g", { class: "robot", "data-key": "robot", transform: String(body) },
      svg("rect", { x: -length / 2, y: -width / 2, width: length, height: width, rx: length === width ? width / 2 : width / 5 }),
      svg("path", { d: `M${0.4 * length} 0L${-0.15 * length} ${0.25 * width}v${-0.5 * width}z` })),
    labels: [],
    covers: [{ x: x - half, y: y - half, width: 2 * half, height: 2 * half }],
  };
}

/**
 * @param {DOMMatrix} world
 * @param {{height: number}} size
 * @returns {Layer}
 */
export function scaleBar(world, { height }) {
  const metres = [0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 50, 100].find((length) => length * pixelsAMetre(world) > 30) ?? 200;
  const end = { x: 10 + metres * pixelsAMetre(world), y: height - 14 };
  return {
    shapes: svg("path", { class: "scale", "data-key": "scale", d: `M10 ${end.y - 4}v4H${end.x}v-4` }),
    labels: [{ at: end, text: `${metres} m`, kind: "rule", stays: "if free" }],
  };
}
