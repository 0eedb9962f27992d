// Stands in for the Gateway: loads the plugin in the folder given, plays a rule, a compaction and
// a prompt, and prints what the plugin logs and adds to that prompt.

import { pathToFileURL } from "node:url";

const [folder, workspaceDir] = process.argv.slice(2);
const { default: plugin } = await import(pathToFileURL(`${folder}/index.js`).href);

/** @type {Record<string, (event: object, context: object) => Promise<{prependContext?: string}>>} */
const on = {};
plugin.register({
  /** @type {(name: string, handler: (typeof on)[string]) => unknown} */
  on: (name, handler) => (on[name] = handler),
  logger: { info: console.log, warn: console.log },
});

const context = { sessionKey: "agent:main:main", workspaceDir };
const content = [
  { type: "text", text: "Never enter the loading dock." },
  { type: "image", data: "A".repeat(70 << 20) },
];
on.before_message_write({ message: { role: "user", content, idempotencyKey: "1:user" } }, context);
// The Gateway does not wait for these.
on.before_compaction({ tokenCount: 9000 }, context);
on.after_compaction({ tokenCount: 400 }, context);
const result = await on.before_prompt_build({ messages: [] }, context);
console.log(`the prompt goes on with: ${result.prependContext}`);
