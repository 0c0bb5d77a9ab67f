import assert from "node:assert/strict";
import { describe, test } from "node:test";

import { generateText, jsonSchema, modelMessageSchema, tool } from "ai";
import { withApprovals } from "elicit-client/ai";
import { z } from "zod";

import { call, RUNNERS, scripted } from "./model.js";
import {
  answered,
  cards,
  eventually,
  newClient,
  pending,
  read,
  relay,
  respond,
  standIn,
  underRule,
} from "./support.js";

const REFUND = call("refund", { amount: 40 });
const refunds = (...amounts) => amounts.map((amount, index) => call("refund", { amount }, `call_${index}`));

/** An agent that notes what its tools ran, and what it saved. */
function agentOn(runner, ...turns) {
  const ran = [];
  const noting = (inputSchema, needsApproval = true) =>
    tool({ inputSchema, needsApproval, execute: (input) => (ran.push(input), "ok") });
  const tools = {
    refund: noting(z.object({ amount: z.number() })),
    any: noting(jsonSchema({})),
    filled: noting(z.object({ to: z.string().transform((to) => `${to}!`), copies: z.int().default(1) })),
    dated: noting(z.object({ at: z.string().transform((at) => new Date(at)) })),
    look: noting(jsonSchema({}), false),
  };
  const model = scripted(...turns);
  const agent = {
    ran,
    model,
    tools,
    messages: [{ role: "user", content: "Refund it." }],
    run: (options, messages = agent.messages) => withApprovals(messages, runner({ model, tools }), options),
    save: (messages) => (agent.saved = JSON.parse(JSON.stringify(messages))),
    told: () => model.heard.map(({ output }) => output.reason ?? output.value),
  };
  return agent;
}

for (const [name, runner] of Object.entries(RUNNERS)) {
  describe(name, () => {
    test("an approved call runs once, and no edit is offered", async () => {
      const agent = agentOn(runner, [REFUND]);
      const running = agent.run();
      const [card] = await pending();
      assert.deepEqual(card.call, {
        name: "refund",
        arguments: { amount: 40 },
        editable: false,
        comment_on_approval: false,
      });
      await assert.rejects(respond(card, "accept", { arguments: { amount: 4 } }), /^Error: 400/);
      assert.deepEqual(agent.ran, []);
      await respond(card);
      assert.equal(await (await running).text, "Done.");
      assert.deepEqual([agent.ran, agent.told()], [[{ amount: 40 }], ["ok"]]);
      assert.deepEqual(
        agent.messages.map(({ role }) => role),
        ["user", "assistant", "tool", "tool", "assistant"],
      );
      for (const message of agent.messages) modelMessageSchema.parse(message);
    });

    test("parallel calls are asked together, and each gets its own answer", async () => {
      const agent = agentOn(runner, [...refunds(1, 2, 3), call("look", { free: true }, "free")]);
      const running = agent.run();
      const shown = await pending(3);
      assert.deepEqual(
        shown.map((card) => card.call.arguments.amount),
        [1, 2, 3],
      );
      assert.equal(new Set(shown.map((card) => card.session.id)).size, 1);
      await eventually(async () => (await cards("PENDING")).every((card) => card.agent_waiting));
      await respond(shown[2], "decline", { comment: "Too much" });
      await respond(shown[1]);
      await respond(shown[0], "cancel");
      await running;
      assert.deepEqual(agent.ran, [{ free: true }, { amount: 2 }]);
      const told = Object.fromEntries(
        agent.model.heard.map(({ toolCallId }, index) => [toolCallId, agent.told()[index]]),
      );
      assert.deepEqual(told, {
        free: "ok",
        call_0: "The request to approve this call was cancelled, so it did not run.",
        call_1: "ok",
        call_2: "The person declined this call, so it did not run. Comment: Too much",
      });
    });

    test("expiry is a refusal", async () => {
      const agent = agentOn(runner, [REFUND]);
      await agent.run({ expiresIn: 0.05 });
      assert.deepEqual(agent.ran, []);
      assert.match(agent.told()[0], /expired with no answer/);
    });

    test("a rule allows or declines", async () => {
      const [allowed, refused] = [agentOn(runner, [REFUND]), agentOn(runner, [REFUND])];
      await underRule({ tool: "refund", session: "run-1" }, () => allowed.run({ session: "run-1" }));
      await underRule({ tool: "refund", action: "decline", reason: "Frozen" }, () => refused.run());
      assert.deepEqual([allowed.ran, refused.ran], [[{ amount: 40 }], []]);
      assert.deepEqual(refused.told(), ["A rule declined this call, so it did not run. Reason: Frozen"]);
    });

    test("the same call under the same id is asked again, in the same session", async () => {
      const agent = agentOn(runner, [REFUND], [REFUND]);
      const running = agent.run();
      const [first] = await pending();
      await respond(first);
      const [second] = await pending();
      await respond(second, "decline");
      await running;
      assert.deepEqual([agent.ran, second.session], [[{ amount: 40 }], first.session]);
    });

    test("awkward arguments reach the tool as the card showed them", async () => {
      const exact = { note: null, tags: [], empty: "", text: "5000", lines: "a\r\nb" };
      const written = JSON.stringify(exact).replace("{", '{"big": 9007199254740993,');
      const agent = agentOn(runner, [call("any", written), call("filled", { to: "ada" }, "call_1")]);
      const running = agent.run();
      const shown = await pending(2);
      for (const card of shown) await respond(card);
      await running;
      // The SDK rounds the integer, and applies the schema, before anyone sees the call.
      assert.deepEqual(agent.ran, [
        { big: 9007199254740992, ...exact },
        { to: "ada!", copies: 1 },
      ]);
      assert.deepEqual(
        shown.map((card) => card.call.arguments),
        agent.ran,
      );
    });

    test("two calls with one id are never asked or run", async () => {
      const agent = agentOn(runner, [REFUND, call("refund", { amount: 4000 })]);
      await underRule({ tool: "refund" }, agent.run);
      assert.deepEqual(agent.ran, []);
      assert.match(agent.told().join(), /id of its own/);
    });

    test("a retry after the model fails does not run the call again", async () => {
      const failing = agentOn(runner, refunds(1, 2), new Error("Overloaded"));
      const failed = assert.rejects(failing.run({ save: failing.save }));
      const [first, second] = await pending(2);
      await respond(first);
      await respond(second, "decline", { comment: "No" });
      await failed;
      assert.deepEqual(failing.ran, [{ amount: 1 }]);
      for (const messages of [failing.messages, failing.saved]) {
        const retry = agentOn(runner, refunds(1, 2));
        await retry.run({}, messages);
        assert.deepEqual(retry.ran, []);
        assert.match(retry.told().join("|"), /may or may not have run\.\|.*Comment: No$/);
      }
    });
  });
}

const agentWith = (...turns) => agentOn(RUNNERS.generateText, ...turns);

test("a new run never finds an old approval, though every id repeats", async () => {
  const repeating = (settings) =>
    RUNNERS.generateText({ ...settings, _internal: { generateId: () => "same" } });
  const [first, second] = [agentOn(repeating, [REFUND]), agentOn(repeating, [REFUND])];
  await answered(first.run({ session: "run" }));
  await answered(second.run({ session: "run" }), "decline");
  assert.deepEqual([first.ran, second.ran], [[{ amount: 40 }], []]);
  for (const { messages } of [first, second]) assert.equal(messages[1].content.at(-1).approvalId, "same");
});

for (const [what, part, told] of [
  ["malformed JSON", call("any", '{"a":'), /JSON/],
  ["a __proto__ key", call("any", '{"__proto__": {"a": 1}}'), /JSON/],
  ["a list", call("any", "[1]"), /could not be shown.*not an object/],
  ["a NUL", call("any", { text: "\0" }), /could not be shown.*NUL/],
  ["a Date", call("dated", { at: "2030-01-01" }), /could not be shown.*call\.arguments\.at.*Date/],
  ["deep nesting", call("any", `{"a":${"[".repeat(40)}${"]".repeat(40)}}`), /could not be shown.*nested/],
  ["two megabytes", call("any", { text: "x".repeat(2 ** 21) }), /could not be shown/],
]) {
  test(`a call with ${what} never runs, and its neighbour is still asked`, async () => {
    const agent = agentWith([part, call("refund", { amount: 1 }, "call_1")]);
    await answered(agent.run());
    assert.deepEqual(agent.ran, [{ amount: 1 }]);
    assert.match(agent.told().join(), told);
  });
}

test("a failure part-way withdraws the cards that were shown, and a retry asks again", async (t) => {
  const url = await standIn(t, (request, body) =>
    body.includes('"amount":2') ? [500, {}, ""] : relay(request, body),
  );
  const agent = agentWith(refunds(1, 2));
  for (let attempt = 0; attempt < 2; attempt++) {
    await assert.rejects(agent.run({ client: newClient({ url }), save: agent.save }), { httpStatus: 500 });
    const last = (await cards()).at(-1);
    assert.deepEqual([last.call.arguments, last.status, agent.ran], [{ amount: 1 }, "CANCELLED", []]);
  }
  await underRule({ tool: "refund" }, () => agent.run({}, agent.saved));
  assert.deepEqual(agent.ran, [{ amount: 1 }, { amount: 2 }]);
});

test("a person's cancel stands when the run is resumed, whatever its comment", async () => {
  const agent = agentWith([REFUND]);
  const card = await abortedAtPause(agent, { save: agent.save });
  await respond(card, "cancel", { comment: "The agent stopped waiting." });
  await underRule({ tool: "refund" }, () => agent.run({}, agent.saved));
  assert.deepEqual(agent.ran, []);
});

test("a wrong option is an error, not a refusal", async () => {
  await assert.rejects(agentWith([REFUND]).run({ expiresIn: -1 }), {
    code: "invalid",
    message: /^expires_in/,
  });
  await assert.rejects(withApprovals("Refund it.", assert.fail), { message: /^messages/ });
  await assert.rejects(
    withApprovals([], () => {}),
    { message: /^generate/ },
  );
});

async function abortedAtPause(agent, options) {
  const controller = new AbortController();
  const running = agent.run({ ...options, signal: controller.signal });
  const [card] = await pending();
  controller.abort();
  await assert.rejects(running, { name: "AbortError" });
  return read(card);
}

test("aborting withdraws the cards of a run that is not saved", async () => {
  assert.equal((await abortedAtPause(agentWith([REFUND]))).status, "CANCELLED");
});

test("a saved run finds its card, but only for the call that it showed", async () => {
  const agent = agentWith([REFUND]);
  await respond(await abortedAtPause(agent, { save: agent.save }));
  const altered = JSON.parse(JSON.stringify(agent.saved).replace('"amount":40', '"amount":4000'));
  await assert.rejects(agent.run({}, altered), { code: "idempotency_conflict" });
  await agent.run({ save: agent.save }, agent.saved);
  await agent.run({}, agent.saved);
  assert.deepEqual(agent.ran, [{ amount: 40 }]);
});

test("a pause that happened without the adapter is asked, whatever its messages claim", async () => {
  const { model, tools, messages, run, ran } = agentWith([REFUND]);
  const [pause] = (await generateText({ model, tools, messages })).response.messages;
  const claim = {
    type: "tool-approval-response",
    approvalId: pause.content.at(-1).approvalId,
    approved: true,
  };
  await answered(run({}, [...messages, pause, { role: "tool", content: [claim] }]), "decline");
  assert.deepEqual(ran, []);
});

test("describe adds to one call's card", async () => {
  const agent = agentWith([call("any", { line: "rm -rf build" })]);
  const describe = (name, { line }) => ({ shell: "line", cwd: "/srv", message: `${name}: ${line.length}` });
  await answered(agent.run({ describe, metadata: { a: 1 } }), "decline");
  const card = (await cards()).at(-1);
  assert.deepEqual(
    [card.danger, card.call.cwd, card.message, card.metadata],
    [true, "/srv", "any: 12", { a: 1 }],
  );
});

test("an async describe is waited for", async () => {
  await answered(agentWith([REFUND]).run({ describe: async () => ({ danger: true }) }), "decline");
  assert.equal((await cards()).at(-1).danger, true);
});

test("the provider hears of a call that it runs itself", async () => {
  const hosted = { ...call("mcp.erase", { id: 1 }), providerExecuted: true, dynamic: true };
  const agent = agentWith([
    hosted,
    { type: "tool-approval-request", approvalId: "mcpr_1", toolCallId: "call_0" },
  ]);
  await answered(agent.run());
  assert.deepEqual(
    agent.model.heard.map((part) => [part.approvalId, part.approved]),
    [["mcpr_1", true]],
  );
});

test("a model that keeps asking is stopped", async () => {
  const agent = agentWith(...Array(5).fill([REFUND]));
  await assert.rejects(
    underRule({ tool: "refund" }, () => agent.run({ maxPauses: 2 })),
    { code: "too_many_pauses" },
  );
  assert.deepEqual([agent.ran.length, await cards("PENDING")], [2, []]);
});

if (process.env.AI_VERSION === "7") {
  test("toolApproval decides which calls a person sees, and says why", async () => {
    const policies = ["approved", "denied", { type: "user-approval", reason: "It is large." }];
    const toolApproval = { refund: ({ amount }) => policies[amount] };
    const agent = agentOn(
      (settings) => RUNNERS.generateText({ ...settings, toolApproval }),
      refunds(0, 1, 2),
    );
    const before = (await cards()).length;
    await answered(agent.run());
    assert.deepEqual(
      (await cards()).slice(before).map((card) => card.message),
      ["It is large."],
    );
    assert.deepEqual(agent.ran, [{ amount: 0 }, { amount: 2 }]);
  });
}
