// Text in a picture, laid out so that none of it overlaps or is cut off. Lengths are in pixels.

import { svg } from "./dom.js";

/**
 * @typedef {{x: number, y: number}} Point
 * @typedef {Point & {width: number, height: number}} Box
 * @typedef {object} Label
 * @property {Point} at
 * @property {string} text
 * @property {string} kind its classes in the style sheet
 * @property {"beside" | "on" | "if free"} [stays] how it lies by its point: near it anyhow, or else on it; or just there, or nowhere
 * @property {number} [side] -1 if it had better be to the left of its point
 */

const lineHeight = 18;
const padding = 5;
const ruler = /** @type {CanvasRenderingContext2D} */ (document.createElement("canvas").getContext("2d"));
ruler.font = "600 12px system-ui, sans-serif"; // as .label has it

/**
 * @param {Box} a
 * @param {Box} b
 */
const overlap = (a, b) => a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;

/**
 * Returns the places that a label may take, the best first.
 * @param {Label} label
 * @param {number} width
 * @returns {Point[]}
 */
function places({ at, stays = "beside", side = 1 }, width) {
  const gap = 10;
  const y = at.y - lineHeight / 2;
  const beside = (/** @type {number} */ towards) => (towards > 0 ? at.x + gap : at.x - gap - width);
  if (stays === "if free") return [{ x: beside(side), y }];
  const rows = [0, -1, 1, -2, 2, -3, 3, -4, 4].flatMap((row) => [side, -side].map((towards) => ({ x: beside(towards), y: y + row * (lineHeight + 2) })));
  return stays === "on" ? [{ x: at.x - width / 2, y }, ...rows.slice(0, 6)] : rows;
}

/**
 * Lays out labels in order of importance. One for which there is no room is left out. So is one whose point is
 * out of sight, unless the sentence tells of it: that goes to the edge.
 * @param {Label[]} labels
 * @param {{width: number, height: number}} bounds
 * @param {Box[]} taken what must stay uncovered
 */
export function layOut(labels, bounds, taken) {
  const within = (/** @type {number} */ value, /** @type {number} */ most) => Math.max(1, Math.min(value, most - 1));
  const visible = labels.flatMap((label) => {
    const { x, y } = label.at;
    if (x >= 0 && x <= bounds.width && y >= 0 && y <= bounds.height) return [label];
    return label.kind.startsWith("told") ? [{ ...label, at: { x: within(x, bounds.width), y: within(y, bounds.height) }, kind: `${label.kind} unseen` }] : [];
  });
  const dots = visible.filter(({ stays = "beside" }) => stays === "beside");
  const boxes = [...taken, ...dots.map(({ at }) => ({ x: at.x - 5, y: at.y - 5, width: 10, height: 10 }))];
  return visible.flatMap((label) => {
    const { at, kind } = label;
    let text = label.text;
    while (text.length > 1 && ruler.measureText(text).width > Math.min(bounds.width - 4 * padding, 320)) text = `${text.slice(0, -2)}…`;
    const width = Math.max(ruler.measureText(text).width + 2 * padding, lineHeight);
    const box = places(label, width)
      .map(({ x, y }) => ({ x: within(x, bounds.width - width), y: within(y, bounds.height - lineHeight), width, height: lineHeight }))
      .find((candidate) => !boxes.some((other) => overlap(candidate, other)));
    if (!box) return [];
    boxes.push(box);
    const nearest = { x: Math.max(box.x, Math.min(at.x, box.x + width)), y: Math.max(box.y, Math.min(at.y, box.y + lineHeight)) };
    return [svg("g", { class: `label ${kind}` },
      svg("line", { x1: at.x, y1: at.y, x2: nearest.x, y2: nearest.y }),
      svg("circle", { cx: at.x, cy: at.y, r: dots.includes(label) ? 4 : 0 }),
      svg("rect", { ...box, rx: lineHeight / 2 }),
      svg("text", { x: box.x + width / 2, y: box.y + 13 }, text))];
  });
}

/**
 * Returns the label of a thing that the sentence tells of.
 * @param {import("./types.js").Told} told
 * @param {Point} at
 * @param {boolean} [unseen] the picture does not show it
 * @returns {Label}
 */
export function toldLabel(told, at, unseen) {
  return { at, text: told.words, kind: `told ${told.ends_way ? "ends-way" : ""} ${unseen ? "unseen" : ""}`, side: told.at[1] > 0 && !told.ends_way ? -1 : 1 };
}
