// Requests to the sidecar that served the page.

const token = new URLSearchParams(location.search).get("token");

/** How long an answer may take, in milliseconds. A frame is waited for up to 3 s. */
const patience = 5000;

/**
 * Returns a successful response, or throws an error that says in a sentence what went wrong.
 * @param {string} path
 */
export async function get(path) {
  const headers = new Headers(token ? { Authorization: `Bearer ${token}` } : {});
  const response = await fetch(path, { headers, signal: AbortSignal.timeout(patience) }).catch(() => {
    throw new Error("The sidecar does not answer.");
  });
  if (response.status === 401) throw new Error("The sidecar refuses this token: open the address that it printed.");
  if (response.ok) return response;
  const refusal = await response.json().catch(() => ({ error: response.statusText }));
  throw new Error(`The sidecar says: ${refusal.error}.`);
}

/**
 * Runs work again and again, with a pause after each run. A hidden page asks for nothing.
 * @param {number} pause milliseconds
 * @param {() => Promise<void>} work
 * @param {(reason: string) => void} [failed]
 */
export async function poll(pause, work, failed) {
  for (;;) {
    while (document.hidden) {
      await new Promise((resume) => document.addEventListener("visibilitychange", resume, { once: true }));
    }
    await work().catch((error) => failed?.(error.message));
    await new Promise((resume) => setTimeout(resume, pause));
  }
}
