// Only compiled. Each expected error is a mistake that the types must catch.
/* eslint-disable @typescript-eslint/no-unused-expressions */

import { generateText, type LanguageModel, type ModelMessage, streamText, tool, ToolLoopAgent } from "ai";
import {
  type Answer,
  Client,
  type Json,
  type JsonObject,
  NotAccepted,
  type Status,
  verifyWebhook,
} from "elicit-client";
import { withApprovals } from "elicit-client/ai";
import { z } from "zod";

type Same<A, B> = (<T>() => T extends A ? 1 : 2) extends <T>() => T extends B ? 1 : 2 ? true : false;
/** `typeOf(value).is<T>(true)` compiles only if the value's type is exactly T. */
declare function typeOf<Actual>(value: Actual): { is<Expected>(same: Same<Actual, Expected>): void };
declare function valueOf<Value>(answer: Promise<Answer<Value>>): Value;

const client = new Client();

const name = await client.ask("Name?");
// @ts-expect-error The value cannot be read without a check.
name.value;
// @ts-expect-error Nor does a test of the answer itself count as one.
if (name) name.value;
// @ts-expect-error Nor does ruling out only one refusal.
if (name.status !== "DECLINED") name.value;
if (name.accepted) typeOf(name.value).is<string>(true);
else typeOf(name.status).is<"PENDING" | "DECLINED" | "CANCELLED" | "EXPIRED">(true);
if (name.status === "ACCEPTED") name.value;
// @ts-expect-error The check of a type can itself fail.
typeOf(name.comment).is<string>(true);

const options = ["eu", "us"] as const;
typeOf(valueOf(client.ask("?", { expiresIn: 5, session: "run" }))).is<string>(true);
typeOf(valueOf(client.ask("?", { options: ["eu", "us"] }))).is<"eu" | "us">(true);
typeOf(valueOf(client.ask("?", { options: [1, 2], maxWait: 5 }))).is<1 | 2>(true);
typeOf(valueOf(client.ask("?", { options, multiple: true }))).is<("eu" | "us")[]>(true);
typeOf(valueOf(client.ask("?", { options, other: true }))).is<string>(true);
typeOf(valueOf(client.ask("?", { schema: { type: "object" } }))).is<JsonObject>(true);
typeOf(valueOf(client.ask("?", { url: "https://example.com" }))).is<unknown>(true);
// @ts-expect-error There is no such option.
await client.ask("?", { expires: 5 });
// @ts-expect-error A choice comes from the OpenAPI document.
await client.ask("?", { textFormat: "html" });

const Plan = z.object({ tags: z.string().transform((text) => text.split(",")), seats: z.int().default(2) });
typeOf(valueOf(client.ask("?", { schema: Plan }))).is<{ tags: string[]; seats: number }>(true);
typeOf(valueOf(client.ask("?", { schema: z.boolean() }))).is<boolean>(true);
typeOf(valueOf(client.wait(await client.create("?"), { schema: Plan }))).is<z.output<typeof Plan>>(true);
typeOf(valueOf(client.get(name))).is<Json>(true);

typeOf(await client.confirm("?")).is<boolean>(true);
// @ts-expect-error A missing await would always be true.
if (client.confirm("?")) name; // eslint-disable-line @typescript-eslint/no-misused-promises
// @ts-expect-error With fields, an accepted "No" would be true.
await client.confirm("?", { options: ["Yes", "No"] });

interface Refund {
  amount: bigint;
}
declare const refund: Refund;
declare const perhaps: boolean;
typeOf((await client.approve("refund", refund, { cwd: "/srv" })).arguments).is<Refund>(true);
// An edit can change any type that no schema fixes.
typeOf((await client.approve("refund", refund, { editable: true })).arguments).is<JsonObject>(true);
typeOf((await client.approve("refund", refund, { editable: perhaps })).arguments).is<JsonObject>(true);
typeOf((await client.approve("plan", { tags: "" }, { editable: true, schema: Plan })).arguments).is<
  z.input<typeof Plan>
>(true);
// Untouched arguments come back as they are, so only those that fit the schema get its type.
typeOf((await client.approve("plan", refund, { editable: true, schema: Plan })).arguments).is<JsonObject>(
  true,
);
// @ts-expect-error A call cannot be left pending by a wait that runs out.
await client.approve("refund", refund, { maxWait: 5 });

declare const error: unknown;
if (error instanceof NotAccepted) typeOf(error.elicitation.status).is<Status>(true);

declare const screenshot: File;
const stored = await client.upload(new Blob(["Notes"]), { name: "notes.txt" });
await client.confirm("Right?", { attachments: [screenshot, stored, stored.id] });
typeOf(await client.download(stored)).is<File>(true);
// @ts-expect-error A blob has no name.
await client.say("See", { attachments: [new Blob(["Notes"])] });

declare const request: Request;
await verifyWebhook(await request.arrayBuffer(), request.headers, "secret");
new Client({ fetch });

declare const model: LanguageModel;
const tools = { plan: tool({ inputSchema: Plan, needsApproval: true, execute: ({ seats }) => seats }) };
const messages: ModelMessage[] = [];
const agent = new ToolLoopAgent({ model, tools });
const generated = await withApprovals(messages, (messages) => generateText({ model, tools, messages }));
typeOf(generated.staticToolResults.map(({ output }) => output)).is<number[]>(true);
(await withApprovals(messages, (messages) => streamText({ model, tools, messages }))).textStream;
(await withApprovals(messages, (messages) => agent.stream({ messages }))).textStream;
await withApprovals(messages, (messages) => agent.generate({ messages }), {
  save: (saved) => typeOf(saved).is<ModelMessage[]>(true),
  describe: (name) => (name === "run" ? { shell: "line", danger: true } : undefined),
});
// @ts-expect-error The result must be returned.
await withApprovals(messages, () => {});
