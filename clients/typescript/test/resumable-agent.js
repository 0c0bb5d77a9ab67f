// An agent that keeps its run in the file that it is given, and prints what its tool runs.

import { existsSync, readFileSync, writeFileSync } from "node:fs";

import { jsonSchema, tool } from "ai";
import { withApprovals } from "elicit-client/ai";

import { call, RUNNERS, scripted } from "./model.js";

const [file, runner] = process.argv.slice(2);
const model = scripted(
  [1, 2, 3].map((amount) => call("refund", { amount, note: "a\r\nb" }, `call_${amount}`)),
);
const execute = (input) => console.log(JSON.stringify(input));
const tools = { refund: tool({ inputSchema: jsonSchema({}), needsApproval: true, execute }) };
const messages = existsSync(file)
  ? JSON.parse(readFileSync(file, "utf8"))
  : [{ role: "user", content: "Go." }];
const save = () => writeFileSync(file, JSON.stringify(messages));

await withApprovals(messages, RUNNERS[runner]({ model, tools }), { save });
console.log(JSON.stringify(model.heard.flatMap(({ output }) => output.reason ?? [])));
