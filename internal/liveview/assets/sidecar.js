// Requests to the sidecar that served the page.

const token = new URLSearchParams(location.search).get("token");

/** How long an answer may take, in milliseconds. A frame is waited for up to 3 s. */
const patience = 5000;

/**
 * Returns a successful response, or throws an error that says in a sentence what went wrong.
 * @param {string} path
 */
async function request(path) {
  const headers = new Headers(token ? { Authorization: `Bearer ${token}` } : {});
  // With its cache in use, a browser holds a request back until the last to that address is answered.
  const response = await fetch(path, { headers, cache: "no-store", signal: AbortSignal.timeout(patience) }).catch(() => {
    throw new Error("The sidecar does not answer.");
  });
  if (response.status === 401) throw new Error("The sidecar refuses this token: open the address that it printed.");
  if (response.ok) return response;
  const refusal = await response.json().catch(() => ({ error: response.statusText }));
  throw new Error(`The sidecar says: ${refusal.error}.`);
}

/** @type {Promise<unknown>} */
let queue = Promise.resolve();

/**
 * Makes a request that can wait for its turn. A browser keeps six connections to a host, and the other five are for what is followed.
 * @param {string} path
 */
export function get(path) {
  const response = queue.then(() => request(path));
  queue = response.catch(() => {});
  return response;
}

/** @param {number} milliseconds */
const sleep = (milliseconds) => new Promise((resume) => setTimeout(resume, milliseconds));

/**
 * Asks again and again. A hidden page asks for nothing.
 * @param {number} period the least milliseconds from one request to the next
 * @param {() => Promise<void>} work
 * @param {(reason: string) => void} [failed]
 */
export async function poll(period, work, failed) {
  for (;;) {
    while (document.hidden) {
      await new Promise((resume) => document.addEventListener("visibilitychange", resume, { once: true }));
    }
    await Promise.all([work().catch((error) => failed?.(error.message)), sleep(period)]);
  }
}

/**
 * Follows what goes stale within a second. Some requests take turns, so that over a long round trip
 * an answer still comes before the last has run out. One that was overtaken is dropped.
 * @template T
 * @param {string} path
 * @param {number} requests
 * @param {(answer: T, asked: number) => void} take with Date.now() of the request
 * @param {(reason: string) => void} failed
 */
export function follow(path, requests, take, failed) {
  const spacing = 450 / requests; // milliseconds
  let turn = 0, newest = 0;
  const ask = async () => {
    turn = Math.max(turn + spacing, performance.now());
    const mine = turn;
    await sleep(mine - performance.now());
    const asked = Date.now();
    try {
      const response = await request(path);
      if (response.status === 204) return;
      const answer = await response.json();
      if (mine < newest) return;
      newest = mine;
      take(answer, asked);
    } catch (error) {
      if (mine >= newest) throw error;
    }
  };
  for (let i = 0; i < requests; i++) poll(0, ask, failed);
}
