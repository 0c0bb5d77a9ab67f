// tests/typescript runs these files against the packed package, with a server and a person's key.

import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { afterEach } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import { Client } from "elicit-client";

export const { ELICIT_URL, ELICIT_CHAT_ID, ELICIT_USER_KEY, AGENT_NAME } = process.env;
export const warnings = [];
export const newClient = (options) => new Client({ onWarning: (one) => warnings.push(one), ...options });
export const client = newClient();

afterEach(async () => {
  warnings.length = 0;
  for (const left of await cards("PENDING")) await respond(left, "cancel");
});

/** The reply's text. A `body` that is text is sent as it is. */
export async function asPerson(method, path, body) {
  const headers = { Authorization: `Bearer ${ELICIT_USER_KEY}`, "Content-Type": "application/json" };
  const sent = typeof body === "string" ? body : JSON.stringify(body);
  const reply = await fetch(`${ELICIT_URL}/api/v1${path}`, { method, headers, body: sent });
  if (!reply.ok) throw new Error(`${reply.status}: ${await reply.text()}`);
  return reply.text();
}

/** Oldest first. */
export async function cards(status) {
  const query = new URLSearchParams({ chat_id: ELICIT_CHAT_ID, limit: 500, ...(status && { status }) });
  return JSON.parse(await asPerson("GET", `/elicitations?${query}`)).results.reverse();
}

export async function read(card) {
  return JSON.parse(await asPerson("GET", `/elicitations/${card.id}`));
}

export function respond(card, action = "accept", fields = {}) {
  return asPerson("POST", `/elicitations/${card.id}/respond`, { action, ...fields });
}

export async function eventually(check) {
  for (const deadline = Date.now() + 60_000; ; await sleep(10)) {
    const found = await check();
    if (found) return found;
    assert.ok(Date.now() < deadline, `still false: ${check}`);
  }
}

export function pending(count = 1) {
  return eventually(async () => {
    const found = await cards("PENDING");
    return found.length >= count && found;
  });
}

/** What `asking` comes to once the person has responded to its card. */
export async function answered(asking, action, fields) {
  const [result] = await Promise.all([asking, pending().then(([card]) => respond(card, action, fields))]);
  return result;
}

/** Runs `work` while one of the person's rules is in force. */
export async function underRule(rule, work) {
  const { id } = JSON.parse(
    await asPerson("POST", "/rules", { agent: AGENT_NAME, expires_in: 600, ...rule }),
  );
  try {
    return await work();
  } finally {
    await asPerson("DELETE", `/rules/${id}`);
  }
}

/** A loopback server, for one test. `reply` gives a status, headers and a body, or nothing to hang up. */
export async function standIn(t, reply) {
  const server = createServer(async (request, response) => {
    const found = await reply(request, await text(request));
    if (found) response.writeHead(found[0], found[1]).end(found[2]);
    else response.destroy();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

/** Passes a stand-in's request on to the real server. */
export async function relay({ method, url, headers }, body) {
  const kept = Object.entries(headers).filter(([name]) =>
    /^(authorization|idempotency|content-type)/.test(name),
  );
  const reply = await fetch(ELICIT_URL + url, { method, headers: kept, body: body || undefined });
  return [reply.status, {}, await reply.text()];
}
