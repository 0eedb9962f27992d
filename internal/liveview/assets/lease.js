/** A lease that has run out twice within so many milliseconds is not held again until it has lasted that long. */
const calm = 3000;

/**
 * A Lease lets something be shown as the present for a limited time. It ends by itself, so a page
 * that hears nothing more, for whatever reason, turns stale. On a link that is barely too slow it
 * stays ended, and does not flash.
 */
export class Lease {
  held = false;
  #timer = 0;
  #ranOut = -Infinity;
  #heldFrom = 0;
  #changed;

  /** @param {() => void} changed called on each renewal and end */
  constructor(changed) {
    this.#changed = changed;
    // Timers stop in a hidden tab and on a locked phone.
    document.addEventListener("visibilitychange", () => this.end());
  }

  /**
   * @param {number} asked Date.now() when the request was sent, so that time on the way counts
   * @param {number} seconds
   */
  renew(asked, seconds) {
    const left = 1000 * seconds - Math.abs(Date.now() - asked);
    if (left <= 0 || document.hidden) return this.end();
    clearTimeout(this.#timer);
    this.#timer = window.setTimeout(() => this.#runOut(), left);
    this.held = performance.now() >= this.#heldFrom;
    this.#changed();
  }

  #runOut() {
    const now = performance.now();
    if (now - this.#ranOut < calm) this.#heldFrom = now + calm;
    this.#ranOut = now;
    this.end();
  }

  end() {
    clearTimeout(this.#timer);
    this.held = false;
    this.#changed();
  }
}
