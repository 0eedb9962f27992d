// Elements are made only here, and strings become only text nodes, so outside text stays text.

/** @typedef {Record<string, string | number>} Attributes */
/** @typedef {Node | string} Child */

/** @param {string} id */
export function byId(id) {
  const element = document.getElementById(id);
  if (!element) throw new Error(`the page has no #${id}`);
  return element;
}

/**
 * @template {Element} E
 * @param {E} element
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
function complete(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  element.append(...children);
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {Attributes} attributes
 * @param {...Child} children
 */
export function html(tag, attributes, ...children) {
  return complete(document.createElement(tag), attributes, children);
}

/**
 * @param {keyof SVGElementTagNameMap} tag
 * @param {Attributes} attributes
 * @param {...Child} children
 */
export function svg(tag, attributes, ...children) {
  return complete(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/**
 * Sets an element's children.
 * @param {string} id
 * @param {...Child} children
 */
export function fill(id, ...children) {
  reconcile(byId(id), children.map((child) => (typeof child === "string" ? new Text(child) : child)));
}

/**
 * Changes nodes in place, so that selected text and the focus survive a refresh. A node takes over
 * the first of its kind that has the same data-key, or like it none.
 * @param {Node} parent
 * @param {Node[]} wanted
 */
function reconcile(parent, wanted) {
  const keyOf = (/** @type {Node} */ node) => `${node.nodeName} ${node instanceof Element ? node.getAttribute("data-key") : ""}`;
  /** @type {Map<string, ChildNode[]>} */
  const spare = new Map();
  for (const node of parent.childNodes) spare.set(keyOf(node), [...(spare.get(keyOf(node)) ?? []), node]);
  const nodes = wanted.map((node) => {
    const old = spare.get(keyOf(node))?.shift();
    if (old instanceof Text && node instanceof Text) retype(old, node.data);
    if (old instanceof Element && node instanceof Element) patch(old, node);
    return old ?? node;
  });
  for (const node of [...spare.values()].flat()) node.remove();
  nodes.forEach((node, i) => {
    if (parent.childNodes[i] !== node) parent.insertBefore(node, parent.childNodes[i] ?? null);
  });
}

/**
 * @param {Element} old
 * @param {Element} wanted
 */
function patch(old, wanted) {
  for (const name of old.getAttributeNames()) if (!wanted.hasAttribute(name)) old.removeAttribute(name);
  for (const { name, value } of wanted.attributes) if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  reconcile(old, [...wanted.childNodes]);
}

/**
 * Replaces only the characters that differ.
 * @param {Text} old
 * @param {string} text
 */
function retype(old, text) {
  const was = old.data;
  if (was === text) return;
  const most = Math.min(was.length, text.length);
  let head = 0, tail = 0;
  while (head < most && was[head] === text[head]) head++;
  while (head + tail < most && was.at(-1 - tail) === text.at(-1 - tail)) tail++;
  old.replaceData(head, was.length - head - tail, text.slice(head, text.length - tail));
}

/**
 * Calls back with the value of each button that is clicked within an element.
 * @param {string} id
 * @param {(value: string, button: HTMLButtonElement) => void} clicked
 */
export function onButton(id, clicked) {
  byId(id).addEventListener("click", ({ target }) => {
    if (target instanceof HTMLButtonElement) clicked(target.value, target);
  });
}

/**
 * Shows which of an element's buttons is chosen.
 * @param {string} id
 * @param {string} value
 */
export function press(id, value) {
  for (const button of byId(id).querySelectorAll("button")) button.ariaPressed = String(button.value === value);
}
