import assert from "node:assert/strict";
import { getEventListeners } from "node:events";
import { test } from "node:test";

import {
  answered,
  cards,
  client,
  eventually,
  newClient,
  pending,
  read,
  relay,
  respond,
  standIn,
  warnings,
} from "./support.js";

const REASON = new Error("Stop");
const isReason = (error) => error === REASON;

/** Aborts `work` once it waits, and gives its card as it then stands. */
async function aborted(work) {
  const controller = new AbortController();
  const working = work(controller.signal);
  const [card] = await pending();
  await eventually(async () => (await read(card)).agent_waiting);
  controller.abort(REASON);
  await assert.rejects(working, isReason);
  assert.deepEqual(getEventListeners(controller.signal, "abort"), []);
  return read(card);
}

for (const [name, asking] of Object.entries({
  ask: (details) => client.ask("Name?", details),
  confirm: (details) => client.confirm("Go?", details),
  approve: (details) => client.approve("refund", {}, details),
})) {
  test(`aborting ${name} withdraws the question`, async () => {
    const card = await aborted((signal) => asking({ signal }));
    assert.deepEqual([card.status, card.comment, warnings], ["CANCELLED", "The agent stopped waiting.", []]);
  });

  test(`aborting ${name} leaves a question that a key can find`, async () => {
    assert.equal((await aborted((signal) => asking({ signal, idempotencyKey: name }))).status, "PENDING");
  });
}

test("aborting wait leaves the question", async () => {
  const card = await client.create("Name?");
  assert.equal((await aborted((signal) => client.wait(card, { signal }))).status, "PENDING");
});

test("a signal that is already aborted sends nothing", async (t) => {
  const fetch = t.mock.fn();
  const [idle, options] = [newClient({ fetch }), { signal: AbortSignal.abort(REASON) }];
  for (const method of ["ask", "confirm", "create", "get", "wait", "say"]) {
    await assert.rejects(idle[method]("x", options), isReason);
  }
  await assert.rejects(idle.approve("x", {}, options), isReason);
  await assert.rejects(idle.cancel("x", "Why", options), isReason);
  await assert.rejects(idle.webhookSecret(options), isReason);
  assert.equal(fetch.mock.callCount(), 0);
});

test("a question is withdrawn even if its id had not yet come back", async (t) => {
  const controller = new AbortController();
  const url = await standIn(t, async (request, body) => {
    const reply = await relay(request, body);
    controller.abort(REASON);
    return reply;
  });
  await assert.rejects(newClient({ url }).confirm("In flight?", { signal: controller.signal }), isReason);
  const made = (await cards()).filter((card) => card.message === "In flight?");
  assert.deepEqual(
    made.map((card) => card.status),
    ["CANCELLED"],
  );
});

for (const lost of [undefined, [504, {}, ""], [500, {}, ""]]) {
  test(`a question is withdrawn if its id was lost to ${lost?.[0] ?? "a hang-up"}`, async (t) => {
    let count = 0;
    const url = await standIn(t, async (request, body) => {
      const reply = await relay(request, body);
      return count++ ? reply : lost;
    });
    await assert.rejects(newClient({ url, retryFor: 0 }).confirm("Go?"), { httpStatus: lost?.[0] });
    assert.deepEqual([await cards("PENDING"), warnings], [[], []]);
  });
}

test("a wait that fails withdraws the question too", async (t) => {
  const url = await standIn(t, (request, body) =>
    request.method === "GET" ? [500, {}, ""] : relay(request, body),
  );
  await assert.rejects(newClient({ url }).confirm("Go?"), { httpStatus: 500 });
  assert.equal((await cards()).at(-1).status, "CANCELLED");
});

test("an answer that beats the withdrawal approves nothing, and is warned of", async (t) => {
  const controller = new AbortController();
  const url = await standIn(t, async (request, body) => {
    if (request.method === "GET") await respond((await pending())[0]).then(() => controller.abort(REASON));
    return relay(request, body);
  });
  await assert.rejects(newClient({ url }).approve("refund", {}, { signal: controller.signal }), isReason);
  assert.match(warnings.join(), /could not be withdrawn.*ACCEPTED/);
});

test("many calls share a signal, and leave no listener or timer", async () => {
  const timers = () => process.getActiveResourcesInfo().filter((kind) => kind === "Timeout").length;
  const [{ signal }, before] = [new AbortController(), timers()];
  const card = await client.create("Name?");
  const waits = Promise.all(Array.from({ length: 20 }, () => client.wait(card, { signal, maxWait: 1e9 })));
  assert.equal(getEventListeners(signal, "abort").length, 1);
  assert.ok((await answered(waits, "decline")).every((answer) => answer.status === "DECLINED"));
  assert.deepEqual([getEventListeners(signal, "abort"), timers()], [[], before]);
});
