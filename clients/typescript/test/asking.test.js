import assert from "node:assert/strict";
import { test } from "node:test";
import { inspect } from "node:util";

import { ElicitError, NotAccepted } from "elicit-client";
import { z } from "zod";
import * as mini from "zod/mini";
import { z as z3 } from "zod3";

import { answered, asPerson, cards, client, pending, read, respond, warnings } from "./support.js";

const ask = (details, content) => answered(client.ask("Which?", details), "accept", { content });

test("text comes back with its comment", async () => {
  const answer = await answered(client.ask("Name?"), "accept", { content: { answer: "Ada" }, comment: "Hi" });
  assert.deepEqual(
    [answer.accepted, answer.status, answer.value, answer.comment],
    [true, "ACCEPTED", "Ada", "Hi"],
  );
});

for (const [details, picked] of [
  [{ options: ["eu", "us"] }, "us"],
  [{ options: [0, "5000"] }, 0],
  [{ options: ["eu", "us"], multiple: true }, ["eu", "us"]],
  [{ options: ["eu", "us"], other: true }, "mars"],
  [{ options: ["eu"], other: "Elsewhere", multiple: true }, ["eu", "mars"]],
]) {
  test(`options: ${JSON.stringify(details)}`, async () => {
    assert.deepEqual((await ask(details, { answer: picked })).value, picked);
  });
}

test("only a listed option can be picked", async () => {
  const card = await client.create("Region?", { options: ["eu", "us"] });
  await assert.rejects(respond(card, "accept", { content: { answer: "mars" } }), /^Error: 400/);
});

test("a schema's answer is its object, even with a lone field named answer", async () => {
  for (const schema of [
    { type: "object", properties: { answer: { type: "integer" } } },
    z.object({ answer: z.int() }),
  ]) {
    assert.deepEqual((await ask({ schema }, { answer: 3 })).value, { answer: 3 });
  }
});

test("zod's input is asked for, and its output is given", async () => {
  const schema = z.object({
    tags: z.string().transform((text) => text.split(",")),
    replicas: z.int().default(2),
    owner: z.email().refine(async () => true),
    at: z.iso.datetime().optional(),
  });
  const { value, elicitation } = await ask({ schema }, { tags: "a,b", owner: "ada@example.com" });
  assert.deepEqual(value, { tags: ["a", "b"], replicas: 2, owner: "ada@example.com" });
  assert.deepEqual(elicitation.schema.required, ["tags", "owner"]);
  assert.deepEqual(Object.keys(elicitation.schema.properties), ["tags", "replicas", "owner", "at"]);
});

const Named = z.object({ name: z.string() }).meta({ id: "Named" });
const Nested = z.array(z.union([z.string(), z.lazy(() => Nested)]));
const Either = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("a") }),
  z.object({ kind: z.literal("b") }),
]);
for (const [name, schema, answer] of [
  ["an enum", z.enum(["eu", "us"]), "eu"],
  ["a boolean", z.boolean(), false],
  ["a nullable", z.string().nullable(), null],
  ["a list with definitions", z.array(Named), [{ name: "x" }]],
  ["a list that recurs", Nested, ["a", ["b"]]],
  ["a union", Either, { kind: "b" }],
  ["zod/mini, converted", mini.toJSONSchema(mini.number()), 2.5],
]) {
  test(`${name} is one field`, async () =>
    assert.deepEqual((await ask({ schema }, { answer })).value, answer));
}

test("an answer that fails a refinement is an error that still holds it", async () => {
  const schema = z.object({ seats: z.int().refine((seats) => seats % 2 === 0, "Must be even") });
  await assert.rejects(ask({ schema }, { seats: 3 }), (error) => {
    assert.equal(error.code, "invalid_answer");
    assert.deepEqual(error.problems, [{ field: "seats", message: "Must be even" }]);
    assert.deepEqual(error.elicitation.content, { seats: 3 });
    return true;
  });
});

for (const [status, close] of [
  ["DECLINED", () => answered(client.ask("Go?"), "decline", { comment: "No" })],
  ["CANCELLED", () => answered(client.ask("Go?"), "cancel")],
  ["EXPIRED", () => client.ask("Go?", { schema: z.string().default("yes"), expiresIn: 0.05 })],
  ["PENDING", () => client.ask("Go?", { maxWait: 0.01 })],
]) {
  test(`${status} has no value, but can be logged`, async () => {
    const answer = await close();
    assert.deepEqual([answer.accepted, answer.status, (await read(answer)).status], [false, status, status]);
    assert.equal(answer.comment, status === "DECLINED" ? "No" : null);
    assert.throws(() => answer.value, NotAccepted);
    assert.throws(() => answer.value, { code: "not_accepted", status, comment: answer.comment });
    for (const text of [JSON.stringify({ ...answer }), inspect(answer)])
      assert.match(text, new RegExp(status));
  });
}

test("create, get, say, wait and cancel", async () => {
  const schema = z.string().transform(Number);
  const card = await client.create("Seats?", {
    schema,
    session: "run-1",
    toolName: "t",
    metadata: { aB: 1 },
  });
  assert.deepEqual([card.session.id, card.tool_name, card.metadata], ["run-1", "t", { aB: 1 }]);
  const open = await client.get(card.id);
  assert.equal(open.status, "PENDING");
  for (const about of [card, open, card.id])
    assert.equal((await client.say("More", { about })).about, card.id);
  assert.equal((await client.say("*Hi*", { textFormat: "plain" })).text_format, "plain");
  assert.equal(
    (await answered(client.wait(open, { schema }), "accept", { content: { answer: "4" } })).value,
    4,
  );
  assert.equal((await client.get(card)).value, "4");
  await assert.rejects(client.cancel(card), { code: "already_closed", httpStatus: 409 });

  const first = await client.create("First?");
  const second = await client.create("Second?", { replaces: first });
  assert.equal((await read(first)).replaced_by, second.id);
  assert.equal((await client.cancel(second, "Never mind")).comment, "Never mind");
});

test("a link is asked with no form", async () => {
  assert.deepEqual((await answered(client.ask("Sign in.", { url: "https://example.com/" }))).value, {});
});

test("an idempotency key finds its question again, and no other", async () => {
  const details = { idempotencyKey: "run 1\n→ é" };
  const first = await ask(details, { answer: "once" });
  assert.deepEqual([(await client.ask("Which?", details)).id, await cards("PENDING")], [first.id, []]);
  await assert.rejects(client.ask("Another?", details), { code: "idempotency_conflict" });
});

test("the server's warnings are passed on", async () => {
  await client.create("Key?", { schema: z.object({ seats: z.int().min(5).default(1) }) });
  assert.match(warnings.join(), /default/);
});

test("integers stay exact in an answer", async () => {
  const asking = client.ask("Id?", { schema: { type: "object", properties: { id: { type: "integer" } } } });
  const [card] = await pending();
  await asPerson(
    "POST",
    `/elicitations/${card.id}/respond`,
    '{"action":"accept","content":{"id":9007199254740993}}',
  );
  assert.deepEqual((await asking).value, { id: 9007199254740993n });
});

for (const [call, message] of [
  [() => client.ask("?", { schema: z3.object({}) }), /zod 4\.2 or later/],
  [() => client.ask("?", { schema: mini.object({}) }), /imported from "zod"/],
  [() => client.ask("?", { schema: z.object({ at: z.date() }) }), /^schema: .*Date/],
  [() => client.ask("?", z.object({})), /by name/],
  [() => client.ask("?", ["a", "b"]), /by name/],
  [() => client.ask("?", { options: [] }), /^options/],
  [() => client.ask("?", { options: "ab" }), /^options/],
  [() => client.ask("?", { options: ["a"], schema: {} }), /not both/],
  [() => client.ask("?", { multiple: true }), /need options/],
  [() => client.ask("?", { maxWait: NaN }), /^maxWait/],
  [() => client.ask("?", { expires: 5 }), /^expires/],
  [() => client.ask(""), /^message/],
  [() => client.confirm("?", { schema: z.boolean() }), /^schema/],
  [() => client.confirm("?", { options: ["Yes", "No"] }), /^options/],
  [() => client.confirm("?", { maxWait: 1 }), /^max_wait/],
  [() => client.wait("id", { timeout: 1 }), /^timeout/],
  [() => client.get("../chats"), /not an id/],
  [() => client.cancel(undefined), /not an id/],
]) {
  test(`refused, and nothing is asked: ${call}`, async () => {
    await assert.rejects(
      call(),
      (error) => error instanceof ElicitError && error.code === "invalid" && message.test(error.message),
    );
    assert.deepEqual(await cards("PENDING"), []);
  });
}
