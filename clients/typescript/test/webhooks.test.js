import assert from "node:assert/strict";
import { createHmac } from "node:crypto";
import { test } from "node:test";

import { verifyWebhook } from "elicit-client";

import { client, eventually, respond, standIn } from "./support.js";

const ARGUMENTS = { id: 2n ** 64n, text: "é\r\n" };
const OTHER_SECRET = `whsec_${btoa("another secret")}`;
const untrusted = (message) => ({ code: "invalid_webhook", message });

test("a delivery from the server", async (t) => {
  let delivery;
  const callbackUrl = await standIn(
    t,
    ({ headers }, body) => ((delivery = { headers, body }), [204, {}, ""]),
  );
  const card = await client.create({ call: { name: "store", arguments: ARGUMENTS }, callbackUrl });
  await respond(card);
  const { headers, body } = await eventually(() => delivery);
  const secret = await client.webhookSecret();
  const changed = (name, value) => verifyWebhook(body, { ...headers, [`webhook-${name}`]: value }, secret);

  // The secret was rotated before this file ran.
  assert.equal(headers["webhook-signature"].split(" ").length, 2);
  const bytes = new TextEncoder().encode(body);
  const shouted = Object.fromEntries(
    Object.entries(headers).map(([name, value]) => [name.toUpperCase(), [value]]),
  );
  for (const given of [
    [body, headers, secret],
    [body, headers, process.env.OLD_SECRET],
    [Buffer.from(body), shouted, secret],
    [bytes.buffer, new Headers(headers), secret],
  ]) {
    const { type, data } = await verifyWebhook(...given);
    assert.deepEqual([type, data.id, data.arguments], ["elicitation.closed", card.id, ARGUMENTS]);
  }
  await changed("signature", `v1a,AAAA v1,%% ${headers["webhook-signature"]}`);

  await assert.rejects(verifyWebhook(body, headers, OTHER_SECRET), untrusted(/No signature/));
  await assert.rejects(
    verifyWebhook(body.replace("store", "erase"), headers, secret),
    untrusted(/No signature/),
  );
  await assert.rejects(changed("id", "another"), untrusted(/No signature/));
  await assert.rejects(
    changed("timestamp", String(headers["webhook-timestamp"] - 1)),
    untrusted(/No signature/),
  );
  await assert.rejects(changed("signature", "v1,"), untrusted(/No signature/));
  await assert.rejects(
    changed("signature", headers["webhook-signature"].replaceAll("v1,", "v2,")),
    untrusted(/No signature/),
  );
  for (const name of ["id", "timestamp", "signature"]) {
    await assert.rejects(changed(name, undefined), untrusted(new RegExp(`no webhook-${name} header`)));
  }
  await assert.rejects(verifyWebhook(JSON.parse(body), headers, secret), {
    code: "invalid",
    message: /^body/,
  });
  for (const blank of [undefined, "", "whsec_", "whsec_%"]) {
    await assert.rejects(verifyWebhook(body, headers, blank), { code: "invalid", message: /^secret/ });
  }
});

test("a time too far either way is refused", async () => {
  const signedAt = (timestamp, options) => {
    const signature = createHmac("sha256", "another secret").update(`id.${timestamp}.{}`).digest("base64");
    const headers = {
      "webhook-id": "id",
      "webhook-timestamp": `${timestamp}`,
      "webhook-signature": `v1,${signature}`,
    };
    return verifyWebhook("{}", headers, OTHER_SECRET, options);
  };
  const now = Math.round(Date.now() / 1000);
  await signedAt(now - 200);
  await signedAt(now - 400, { tolerance: 600 });
  for (const time of [now - 400, now + 400, "soon"]) await assert.rejects(signedAt(time), untrusted(/time/));
});
