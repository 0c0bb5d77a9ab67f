// The lines that a careless caller writes, with no types to warn them.

import assert from "node:assert/strict";
import { test } from "node:test";
import { runInNewContext } from "node:vm";

import { NotAccepted } from "elicit-client";
import { z } from "zod";

import { answered, asPerson, cards, client, pending, respond, underRule } from "./support.js";

const REFUND = { order: "A-1", amount: 40 };

test("confirm is a boolean, and a refusal's words can be heard", async () => {
  const heard = [];
  const onRefusal = ({ status, comment }) => heard.push([status, comment]);
  assert.equal(await answered(client.confirm("Drop it?", { onRefusal })), true);
  assert.equal(
    await answered(client.confirm("Drop it?", { onRefusal }), "decline", { comment: "No" }),
    false,
  );
  assert.equal(await answered(client.confirm("Drop it?"), "cancel"), false);
  assert.equal(await client.confirm("Drop it?", { onRefusal, expiresIn: 0.05 }), false);
  assert.deepEqual(heard, [
    ["DECLINED", "No"],
    ["EXPIRED", null],
  ]);
});

test("approve throws for anything but an approval", async () => {
  const approve = (details) => client.approve("refund", REFUND, details);
  await assert.rejects(answered(approve(), "decline", { comment: "Too much" }), {
    name: "NotAccepted",
    status: "DECLINED",
    comment: "Too much",
    message: /DECLINED.*Too much/,
  });
  await assert.rejects(answered(approve(), "cancel"), NotAccepted);
  await assert.rejects(approve({ expiresIn: 0.05 }), { status: "EXPIRED" });
});

test("no edit is possible unless the caller opted in", async () => {
  const asking = client.approve("refund", REFUND);
  await client.create({ call: { name: "refund", arguments: REFUND } });
  for (const card of await pending(2)) {
    await assert.rejects(respond(card, "accept", { arguments: { ...REFUND, amount: 4 } }), /^Error: 400/);
    await respond(card, "accept", { comment: "Fine" });
  }
  const approval = await asking;
  assert.deepEqual([approval.arguments, approval.edited, approval.comment], [REFUND, false, "Fine"]);
});

test("an edit comes back as the card showed it, with no default or transform", async () => {
  const schema = z.object({
    order: z.string().transform((order) => order.toLowerCase()),
    amount: z.number().refine((amount) => amount !== 13, "Unlucky"),
    notify: z.boolean().default(true),
  });
  const approve = () => client.approve("refund", REFUND, { editable: true, schema });
  const edit = { order: "A-1", amount: 4 };
  const approval = await answered(approve(), "accept", { arguments: edit });
  assert.deepEqual([approval.arguments, approval.edited], [edit, true]);
  assert.equal((await answered(approve(), "accept", { arguments: REFUND })).edited, false);
  await assert.rejects(answered(approve(), "accept", { arguments: { ...edit, amount: 13 } }), {
    code: "invalid_answer",
  });
});

test("a rule decides at once", async () => {
  const details = {
    shell: "line",
    cwd: "/srv",
    commentOnApproval: false,
    message: "Why",
    session: { id: "s" },
  };
  const approve = () => client.approve("run", { line: "make test" }, details);
  const { elicitation } = await underRule({ tool: "run", command: "make test" }, approve);
  assert.ok(elicitation.rule_id);
  assert.deepEqual(
    [elicitation.call.cwd, elicitation.call.comment_on_approval, elicitation.message],
    ["/srv", false, "Why"],
  );
  await assert.rejects(underRule({ tool: "run", action: "decline", reason: "Not today" }, approve), {
    comment: "Not today",
  });
});

test("a change made while waiting is not approved", async () => {
  const args = { paths: ["a"] };
  const asking = client.approve("delete", args);
  args.paths.push("b");
  assert.deepEqual((await answered(asking)).arguments, { paths: ["a"] });
});

test("awkward values stay exact, on the card and on the way back", async () => {
  const args = {
    ...JSON.parse('{"__proto__": {"admin": true}}'),
    ...{ note: null, tags: [], empty: "", text: "5000", lines: "a\r\nb\r", emoji: "🙂\u2028" },
    ...{
      big: 2n ** 64n + 1n,
      negative: -9007199254740993n,
      safe: 9007199254740991,
      rounded: 2 ** 60,
      zero: -0,
    },
    ...{
      fraction: 0.1234567890123456,
      digits: 'say \\"12345678901234567890" \\',
      escapes: '\\"\n'.repeat(20_000),
    },
  };
  const approval = await answered(client.approve("store", { ...args, small: 5n, absent: undefined }));
  assert.deepEqual([approval.arguments, approval.edited], [{ ...args, small: 5n }, false]);
  assert.deepEqual((await client.get(approval)).value, { ...args, small: 5 });
  const shown = await asPerson("GET", `/elicitations/${approval.id}`);
  assert.match(shown, /"big": 18446744073709551617, "negative": -9007199254740993,/);
  assert.equal({}.admin, undefined);
});

test("a plain object from a test runner's sandbox is plain", async () => {
  const card = await client.create({ call: { name: "t", arguments: runInNewContext("({ a: [{}] })") } });
  assert.deepEqual(card.call.arguments, { a: [{}] });
});

const circle = {};
circle.again = circle;
for (const [value, what] of [
  [NaN, "NaN"],
  [-Infinity, "-Infinity"],
  [new Map([[1, 2]]), "an instance of Map"],
  [new Date(0), "an instance of Date"],
  [Buffer.from("a"), "an instance of Buffer"],
  [new (class Order {})(), "an instance of Order"],
  [{ toJSON: () => 1 }, "a function"],
  [Symbol(), "a symbol"],
  [[undefined], "undefined"],
  [new Array(1), "undefined"],
  [circle, "a value that contains itself"],
  ["\0", "a NUL"],
  ["\ud800", "a lone surrogate"],
]) {
  test(`${what} is refused by its path`, async () => {
    const message = new RegExp(`^call\\.arguments\\.deep\\.value\\S*: .* cannot hold ${what}`);
    await assert.rejects(client.approve("store", { deep: { value } }), { code: "invalid", message });
    assert.deepEqual(await cards("PENDING"), []);
  });
}
