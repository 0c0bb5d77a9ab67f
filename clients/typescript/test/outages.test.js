// Lost replies, and things that are not Elicit.

import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:net";
import { test } from "node:test";
import { clearImmediate, setImmediate } from "node:timers";

import {
  asPerson,
  cards,
  client,
  ELICIT_CHAT_ID,
  newClient,
  relay,
  respond,
  standIn,
  warnings,
} from "./support.js";

const refusal = (code) => JSON.stringify({ error: { code, message: "Not now.", problems: [] } });

/** Gives a client whose every request gets `reply`, on a clock that jumps to each timer. */
function simulated(t, reply, options) {
  let clock = 0;
  const requests = [];
  const timers = new Map();
  const { setTimeout, clearTimeout } = globalThis;
  t.mock.method(performance, "now", () => clock);
  t.mock.method(globalThis, "clearTimeout", (timer) =>
    timers.delete(timer) ? clearImmediate(timer) : clearTimeout(timer),
  );
  t.mock.method(globalThis, "setTimeout", (fire, delay, ...rest) => {
    if (!new Error().stack.includes("elicit-client")) return setTimeout(fire, delay, ...rest);
    const timer = setImmediate(() => ((clock += delay), fire()));
    timers.set(timer);
    return timer;
  });
  const fetch = async (url, { signal }) => {
    requests.push({ at: clock / 1000, timeout: Number(new URL(url).searchParams.get("timeout")) });
    const found = reply(requests.length);
    if (found) return { status: found[0], headers: new Headers(found[1]), text: async () => found[2] };
    await once(signal, "abort");
    throw signal.reason;
  };
  return { requests, client: newClient({ fetch, ...options }) };
}

test("lost replies make no second question or message", async (t) => {
  let count = 0;
  const url = await standIn(t, async (request, body) => {
    const reply = await relay(request, body);
    return [undefined, [502, {}, "<h1>Bad gateway</h1>"], reply][count++ % 3];
  });
  const card = await newClient({ url, retryFor: 60 }).create("Once?");
  await newClient({ url, retryFor: 60 }).say("Only once");
  const { results } = JSON.parse(await asPerson("GET", `/chats/${ELICIT_CHAT_ID}/messages`));
  assert.deepEqual(
    (await cards("PENDING")).map((one) => one.id),
    [card.id],
  );
  assert.equal(results.filter((message) => message.text === "Only once").length, 1);
  assert.deepEqual([count, warnings.length], [6, 2]);
});

test("an absent server is an error, and never an answer", async () => {
  const listener = createServer().listen(0, "127.0.0.1");
  await once(listener, "listening");
  const absent = newClient({ url: `http://127.0.0.1:${listener.address().port}`, retryFor: 0.05 });
  await once(listener.close(), "close");
  await assert.rejects(absent.confirm("Anyone?"), { code: "unreachable", message: /ECONNREFUSED/ });
  const card = await client.create("Anyone?");
  await assert.rejects(absent.wait(card.id, { maxWait: 0.05 }), { code: "unreachable" });
  assert.equal((await absent.wait(card, { maxWait: 0.05 })).status, "PENDING");
  assert.match(warnings.at(-1), /PENDING when last seen/);
});

test("a redirect is not followed", async (t) => {
  const elsewhere = t.mock.fn(() => [200, {}, "{}"]);
  const target = await standIn(t, elsewhere);
  const url = await standIn(t, () => [307, { Location: target }, ""]);
  await assert.rejects(newClient({ url }).confirm("Go?"), {
    httpStatus: 307,
    message: new RegExp(`points to ${target}`),
  });
  assert.equal(elsewhere.mock.callCount(), 0);
});

for (const [reply, code, isRetried] of [
  ...[408, 429, 502, 503, 504].map((status) => [[status, {}, "<html>"], "unreachable", true]),
  [[503, {}, refusal("unavailable")], "unavailable", true],
  [[429, {}, refusal("rate_limited")], "rate_limited", true],
  [[429, { "Retry-After": "60" }, refusal("rate_limited")], "rate_limited", false],
  [[429, {}, refusal("too_many_pending")], "too_many_pending", false],
  [[500, {}, refusal("server_error")], "server_error", false],
  [[401, {}, refusal("unauthenticated")], "unauthenticated", false],
  [[200, {}, "<html>Sign in</html>"], "error", false],
  [[200, {}, "true"], "error", false],
]) {
  test(`${JSON.stringify(reply)} is ${isRetried ? "" : "not "}retried`, async (t) => {
    const { client, requests } = simulated(t, () => reply);
    await assert.rejects(client.create("Go?"), { code, httpStatus: reply[0] });
    assert.equal(Math.round(requests.at(-1).at), isRetried ? 15 : 0);
    assert.equal(requests.length > 1, isRetried);
  });
}

test("pauses double up to three seconds, with jitter", async (t) => {
  const { client, requests } = simulated(t, () => [502, {}, ""], { retryFor: 60 });
  await assert.rejects(client.get("id"));
  const pauses = requests.slice(1, -1).map((request, index) => request.at - requests[index].at);
  const shares = pauses.map((pause, index) => pause / Math.min(0.1 * 2 ** index, 3));
  assert.ok(
    shares.every((share) => share > 0.49 && share < 1.01),
    String(shares),
  );
  assert.ok(Math.max(...shares) - Math.min(...shares) > 0.1);
});

test("Retry-After is obeyed", async (t) => {
  const { client, requests } = simulated(t, () => [429, { "Retry-After": "7" }, refusal("rate_limited")]);
  await assert.rejects(client.create("Go?"), { retryAfter: 7 });
  assert.deepEqual(
    requests.map((request) => request.at),
    [0, 7, 14],
  );
});

test("a call gives up on a server that hangs", async (t) => {
  await assert.rejects(simulated(t, () => undefined).client.get("id"), {
    code: "unreachable",
    message: /no reply within 30 s/,
  });
});

test("a wait polls again after a hang, an outage or an early reply, for as long as it takes", async (t) => {
  const card = await client.create("Name?");
  const closed = await respond(card, "accept", { content: { answer: "Ada" } });
  const replies = [
    undefined,
    ...Array(50).fill([503, {}, ""]),
    [200, {}, JSON.stringify(card)],
    [200, {}, closed],
  ];
  const { client: patient, requests } = simulated(t, (count) => replies[count - 1]);
  assert.equal((await patient.wait(card)).value, "Ada");
  assert.deepEqual([requests.length, Math.floor(requests[1].at)], [replies.length, 80]);
  assert.ok(requests.every((request) => request.timeout === 50));
});

test("a wait that has only an id looks once, and then polls", async (t) => {
  const card = await client.create("Name?");
  const closed = await respond(card, "accept", { content: { answer: "Ada" } });
  const replies = [[503, {}, ""], ...Array(2).fill([200, {}, JSON.stringify(card)]), [200, {}, closed]];
  const { client: patient, requests } = simulated(t, (count) => replies[count - 1]);
  assert.equal((await patient.wait(card.id)).value, "Ada");
  const timeouts = requests.map((request) => request.timeout);
  assert.deepEqual(timeouts, [0, 0, 50, 50]);
});

test("a server that stops halfway through a reply is tried again", async (t) => {
  const card = await client.create("Name?");
  let count = 0;
  const cutShort = [200, { "Content-Length": 999, Connection: "close" }, '{"status": "ACCEPTED"}'];
  const url = await standIn(t, (request, body) => (count++ ? relay(request, body) : cutShort));
  assert.deepEqual([(await newClient({ url }).get(card)).status, count], ["PENDING", 2]);
});
