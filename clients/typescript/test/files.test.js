import assert from "node:assert/strict";
import { createHash, randomBytes, randomUUID } from "node:crypto";
import { openAsBlob } from "node:fs";
import { writeFile } from "node:fs/promises";
import { test } from "node:test";

import { NotAccepted } from "elicit-client";

import { answered, cards, client, ELICIT_USER_KEY, newClient, standIn } from "./support.js";

const ID = `file_${"a".repeat(24)}`;
const person = newClient({ apiKey: ELICIT_USER_KEY });

function served(text, name = "log.txt") {
  const ETag = `W/"${createHash("sha256").update(text).digest("hex")}"`;
  return [200, { ETag, "Content-Disposition": `attachment; filename*=utf-8''${name}` }, text];
}

test("attachments are files, stored files or ids, and a repeat finds the same question", async () => {
  const bytes = randomBytes(3_000_000);
  await writeFile("dump.bin", bytes);
  const notes = await client.upload(new Blob(["Notes"]), { name: "notes.txt" });
  const empty = await client.upload(new File([], "empty"));
  const attachments = [new File([await openAsBlob("dump.bin")], "É's 50% + 1.bin"), notes, empty.id];
  const details = { attachments, idempotencyKey: randomUUID() };
  const question = await client.create("Right?", details);
  assert.equal((await client.create("Right?", details)).id, question.id);

  const message = await client.say("", { attachments, about: question });
  assert.deepEqual(message.attachments, question.attachments);
  const files = await client.downloadAll(message);
  const names = files.map((file) => file.name);
  assert.deepEqual(names, ["É's 50% + 1.bin", "notes.txt", "empty"]);
  assert.ok(bytes.equals(new Uint8Array(await files[0].arrayBuffer())));
  assert.equal(await (await client.download(notes.id)).text(), "Notes");
});

test("the files of an answer come back from either kind of field", async () => {
  const properties = {
    log: { type: "string", format: "file-id" },
    key: { type: "string", format: "data-url" },
  };
  const schema = { type: "object", properties };
  const log = await person.upload(new File(["It broke."], "app.log"));
  const content = { log: log.id, key: "data:text/plain;name=..%2Fid%20100%.pub;base64,c3No" };
  const answer = await answered(client.ask("Send them.", { schema }), "accept", { content });
  const files = await client.downloadAll(answer);
  assert.deepEqual(await Promise.all(files.map(async (file) => [file.name, await file.text()])), [
    ["app.log", "It broke."],
    ["_id 100%.pub", "ssh"],
  ]);
  const declined = await answered(client.ask("Send them.", { schema }), "decline");
  await assert.rejects(client.downloadAll(declined), NotAccepted);
});

test("each file of an answer has a name of its own that a disk can hold, and a remark is no file", async () => {
  const shots = { type: "array", items: { type: "string", format: "data-url" } };
  const schema = { type: "object", properties: { shots, note: { type: "string" } } };
  const names = ["image.png", "Image.png", "image.png", "log", "log", `${"%C3%A9".repeat(300)}.png`];
  const content = { shots: names.map((name) => `data:;name=${name},x`), note: "Data: see these, please" };
  const answer = await answered(client.ask("Send them.", { schema }), "accept", { content });
  assert.deepEqual(
    (await client.downloadAll(answer.id)).map((file) => file.name),
    ["image.png", "Image-2.png", "image-3.png", "log", "log-2", `${"é".repeat(100)}.png`],
  );
});

test("a bad file is refused by name, and nothing is asked", async () => {
  await writeFile("changing.log", "One");
  const changed = new File([await openAsBlob("changing.log")], "changing.log");
  await writeFile("changing.log", "One, two");
  for (const [file, code, message] of [
    [new File([new Uint8Array(30 * 2 ** 20)], "core.dump"), "too_large", /^core\.dump: .* file limit/],
    ["./shot.png", "invalid", /shot\.png" is not a stored file's id/],
    [new Blob(["Nameless"]), "invalid", /Give a File/],
    [changed, "invalid", /^changing\.log: .*changed on disk/],
  ]) {
    await assert.rejects(client.ask("Right?", { attachments: [file] }), { code, message });
  }
  assert.deepEqual(await cards("PENDING"), []);
});

test("a transfer that is lost, cut short or changed is tried again", async (t) => {
  const whole = served("all of it", "..%2F.profile");
  const cut = [200, { ...whole[1], "Content-Length": 99, Connection: "close" }, "all"];
  const record = (text) => [201, {}, JSON.stringify({ id: ID, sha256: served(text)[1].ETag.slice(3, -1) })];
  const replies = [undefined, cut, [200, whole[1], "all of iT"], whole];
  const url = await standIn(t, () => replies.shift());
  const file = await newClient({ url, retryFor: 60 }).download(ID);
  assert.deepEqual([file.name, await file.text()], ["_.profile", "all of it"]);

  replies.push(undefined, record("all of iT"), record("all of it"), [200, {}, "<h1>Sign in</h1>"]);
  assert.equal((await newClient({ url, retryFor: 60 }).upload(file)).id, ID);
  await assert.rejects(newClient({ url }).download(ID), /not as Elicit does/);
});

test("a transfer stops when its signal aborts", async (t) => {
  for (const transfer of [
    (stalled, signal) => stalled.download(ID, { signal }),
    (stalled, signal) => stalled.ask("Right?", { attachments: [new File(["x"], "x")], signal }),
  ]) {
    const stopping = new AbortController();
    const url = await standIn(t, () => new Promise(() => stopping.abort("enough")));
    await assert.rejects(transfer(newClient({ url }), stopping.signal), (reason) => reason === "enough");
  }
});

test("a person connects an agent of their own", async () => {
  const made = await person.createAgent(`scout-${randomUUID()}`);
  const said = await newClient({ apiKey: made.key, chatId: made.chat_id }).say("Hello");
  assert.equal(said.author, made.name);
  await assert.rejects(client.createAgent("another"), { code: "forbidden" });
});
