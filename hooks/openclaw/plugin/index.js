// The OpenClaw plugin that `depthwatch install openclaw` writes. It hands the Gateway's events to
// the depthwatch binary, which decides everything, and adds its answers to the prompt.
// A failure is logged, and the prompt goes on without depthwatch.

import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";

/**
 * @typedef {object} Launch How to run the binary: command.json, beside this file.
 * @property {string} command
 * @property {string[]} args
 * @property {number} timeoutMs
 * @property {string} [workspace] The only one to serve.
 *
 * @typedef {{role?: string, content?: string | {type: string}[], stopReason?: string}} Message
 * @typedef {{sessionKey?: string, workspaceDir?: string}} Context
 * @typedef {{message?: Message, messages?: Message[], tokenCount?: number, reason?: string}} GatewayEvent
 * @typedef {{context?: string, notice?: string, problems?: string[]}} Answer
 *
 * @typedef {object} Api
 * @property {(name: string, handler: (event: GatewayEvent, context: Context) => unknown, options?: object) => void} on
 * @property {{info(text: string): void, warn(text: string): void}} logger
 *
 * @typedef {object} Session
 * @property {Message[]} unsent What has been said since the last call.
 * @property {Promise<unknown>} lastCall The Gateway lets handlers overlap, but order matters.
 * @property {number} [tokens] The size of the context, if the last event told it.
 * @property {boolean} [working] Whether a turn is under way, or has failed and will be tried again.
 * @property {boolean} [introduced] Whether the history so far has been sent.
 */

/**
 * The Gateway loads a plugin more than once, and gives each copy only some of a session's events.
 * @type {typeof globalThis & {depthwatchSessions?: Map<string | undefined, Session>}}
 */
const shared = globalThis;
const sessions = (shared.depthwatchSessions ??= new Map());

/**
 * @param {Context} context
 * @returns {Session}
 */
function sessionOf({ sessionKey }) {
  const session = sessions.get(sessionKey) ?? { unsent: [], lastCall: Promise.resolve() };
  sessions.set(sessionKey, session);
  return session;
}

/**
 * Returns what people and the assistant wrote, without tool results and pictures.
 * @param {Message[]} messages
 */
function talk(messages) {
  return messages
    .filter(({ role }) => role === "user" || role === "assistant")
    .map((m) => (Array.isArray(m.content) ? { ...m, content: m.content.filter(({ type }) => type === "text") } : m));
}

/**
 * Runs the binary on one event.
 * @param {Launch} launch
 * @param {object} event
 * @returns {Promise<Answer>}
 */
async function run({ command, args, timeoutMs }, event) {
  /** @type {string} */
  const output = await new Promise((resolve, reject) => {
    const child = execFile(command, args, { timeout: timeoutMs, killSignal: "SIGKILL" }, (error, stdout) =>
      error ? reject(error) : resolve(stdout),
    );
    child.stdin?.on("error", reject).end(JSON.stringify(event));
  });
  return JSON.parse(output || "{}");
}

export default {
  id: "depthwatch",
  name: "depthwatch",

  /** @param {Api} api */
  register(api) {
    /** @type {Launch} */
    const launch = JSON.parse(readFileSync(new URL("command.json", import.meta.url), "utf8"));

    /**
     * @param {string} name
     * @param {GatewayEvent} event
     * @param {Context} context
     * @returns {Promise<Answer>}
     */
    function forward(name, { messages, tokenCount, reason }, context) {
      const session = sessionOf(context);
      const event = {
        name,
        session: context.sessionKey,
        workspace: context.workspaceDir,
        serves: launch.workspace,
        tokensBefore: session.tokens,
        tokensAfter: tokenCount,
        reason,
        working: session.working,
        messages: session.unsent.splice(0),
        history: name === "before_prompt_build" && !session.introduced ? talk(messages ?? []) : undefined,
      };
      session.tokens = tokenCount;
      session.introduced ||= event.history !== undefined;
      const answer = session.lastCall
        .then(() => run(launch, event))
        .then(
          (answer) => {
            if (answer.notice) api.logger.info(answer.notice);
            for (const problem of answer.problems ?? []) api.logger.warn(`depthwatch: ${problem}`);
            return answer;
          },
          (error) => {
            api.logger.warn(`depthwatch failed at ${name}: ${error}`);
            return {};
          },
        );
      session.lastCall = answer;
      if (reason === "deleted") sessions.delete(context.sessionKey);
      return answer;
    }

    api.on("before_message_write", ({ message }, context) => {
      const session = sessionOf(context);
      for (const said of talk(message ? [message] : [])) {
        session.unsent.push(said);
        session.working = said.stopReason !== "stop" && said.stopReason !== "aborted";
      }
    });
    api.on(
      "before_prompt_build",
      async (event, context) => {
        const answer = await forward("before_prompt_build", event, context);
        void forward("after_prompt_build", {}, context);
        return { prependContext: answer.context };
      },
      { timeoutMs: 2 * launch.timeoutMs }, // the call before it, and its own
    );
    for (const name of ["agent_end", "before_compaction", "after_compaction", "session_end"]) {
      api.on(name, async (event, context) => {
        await forward(name, event, context);
      });
    }
  },
};
