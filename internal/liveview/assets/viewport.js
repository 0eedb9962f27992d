/** How far the user may zoom, as a factor either way. */
const mostZoom = 40;

/** A Viewport is how the user has panned and zoomed a picture: by dragging, pinching, the wheel or keys. */
export class Viewport {
  /** Takes the picture's pixels to those on the screen. */
  matrix = new DOMMatrix();
  /** @type {Map<number, DOMPoint>} */
  #pointers = new Map();
  #element;
  #changed;

  /**
   * @param {HTMLElement} element
   * @param {() => void} changed
   */
  constructor(element, changed) {
    this.#element = element;
    this.#changed = changed;
    element.addEventListener("pointerdown", (event) => {
      element.setPointerCapture(event.pointerId);
      this.#pointers.set(event.pointerId, this.#pointOf(event));
    });
    element.addEventListener("pointermove", (event) => this.#drag(event));
    element.addEventListener("lostpointercapture", (event) => this.#pointers.delete(event.pointerId));
    element.addEventListener("wheel", (event) => {
      event.preventDefault();
      this.zoom(2 ** (-Math.sign(event.deltaY) * Math.min(Math.abs(event.deltaY) / 200, 0.5)), this.#pointOf(event));
    }, { passive: false });
    element.addEventListener("keydown", (event) => this.#press(event));
  }

  get moved() { return !this.matrix.isIdentity; }

  reset() { this.#set(new DOMMatrix()); }

  /**
   * @param {number} factor
   * @param {{x: number, y: number}} about a point on the screen
   */
  zoom(factor, { x, y } = { x: this.#element.clientWidth / 2, y: this.#element.clientHeight / 2 }) {
    const allowed = Math.max(1 / mostZoom, Math.min(this.matrix.a * factor, mostZoom)) / this.matrix.a;
    this.#set(new DOMMatrix().scale(allowed, allowed, 1, x, y).multiply(this.matrix));
  }

  /**
   * @param {number} x
   * @param {number} y
   */
  pan(x, y) { this.#set(new DOMMatrix().translate(x, y).multiply(this.matrix)); }

  /** @param {DOMMatrix} matrix */
  #set(matrix) {
    this.matrix = matrix;
    this.#changed();
  }

  /** @param {MouseEvent} event */
  #pointOf({ clientX, clientY }) {
    const { left, top } = this.#element.getBoundingClientRect();
    return new DOMPoint(clientX - left, clientY - top);
  }

  /** @param {PointerEvent} event */
  #drag(event) {
    const from = this.#pointers.get(event.pointerId);
    if (!from) return;
    const to = this.#pointOf(event);
    const other = [...this.#pointers.values()].find((point) => point !== from);
    this.#pointers.set(event.pointerId, to);
    if (!other) return this.pan(to.x - from.x, to.y - from.y);
    const apart = (/** @type {DOMPoint} */ point) => Math.max(Math.hypot(point.x - other.x, point.y - other.y), 1);
    this.pan((to.x - from.x) / 2, (to.y - from.y) / 2);
    this.zoom(apart(to) / apart(from), { x: (to.x + other.x) / 2, y: (to.y + other.y) / 2 });
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    const step = 40;
    const action = new Map([
      ["ArrowLeft", () => this.pan(step, 0)], ["ArrowRight", () => this.pan(-step, 0)],
      ["ArrowUp", () => this.pan(0, step)], ["ArrowDown", () => this.pan(0, -step)],
      ["+", () => this.zoom(1.5)], ["-", () => this.zoom(1 / 1.5)],
    ]).get(event.key);
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
  }
}
