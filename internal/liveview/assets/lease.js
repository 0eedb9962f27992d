/**
 * A Lease lets something be shown as the present for a limited time. It ends by itself, so a page
 * that hears nothing more, for whatever reason, turns stale.
 */
export class Lease {
  #timer = 0;
  #changed;

  /** @param {(held: boolean) => void} changed called on each renewal and end */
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
    this.#timer = window.setTimeout(() => this.end(), left);
    this.#changed(true);
  }

  end() {
    clearTimeout(this.#timer);
    this.#changed(false);
  }
}
