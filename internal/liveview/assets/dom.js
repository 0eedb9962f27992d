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
 * Touches only the nodes that differ, so that selected text and the focus survive a refresh.
 * @param {Node} parent
 * @param {Node[]} wanted
 */
function reconcile(parent, wanted) {
  for (const extra of [...parent.childNodes].slice(wanted.length)) extra.remove();
  wanted.forEach((node, i) => {
    const old = parent.childNodes[i];
    if (!old) parent.appendChild(node);
    else if (old.cloneNode().isEqualNode(node.cloneNode())) reconcile(old, [...node.childNodes]);
    else old.replaceWith(node);
  });
}
