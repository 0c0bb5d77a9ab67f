import assert from "node:assert/strict";
import { test } from "node:test";

import { Gate } from "../../static/elicit/js/gate.js";

const TIMING = { settle: 500, linger: 1500, pause: 400 };

const at = (meaning, top, isInView = true) => ({ meaning, isInView, place: { left: 0, top, right: 80, bottom: top + 40 } });

/** A gate that has had these sightings since long before time 0. */
function gateWith(...sightings) {
  const gate = new Gate(TIMING);
  gate.observe(sightings, -10000);
  return gate;
}

const press = (gate, meaning, now) => gate.judge(meaning, now, now);

test("a control that has not moved works, whatever happens around it", () => {
  const gate = gateWith(at("a", 0), at("b", 100));
  gate.observe([at("b", 100), at("c", 0), at("d", 200)], 0);
  assert.equal(press(gate, "b", 1), null);
});

test("a new control works once it has settled", () => {
  for (const [now, refusal] of [[119, "new"], [499, "new"], [500, null]]) {
    const gate = gateWith();
    gate.observe([at("a", 0)], 0);
    assert.equal(press(gate, "a", now), refusal);
  }
});

test("a control that has moved settles again, and is not held by its own trace", () => {
  const gate = gateWith(at("a", 0));
  gate.observe([at("a", 20)], 0);
  assert.equal(gate.readyAt("a"), 500);
  assert.equal(press(gate, "a", 10), "moved");
});

test("a wobble is no move, but wobbles that add up are", () => {
  const gate = gateWith(at("a", 0));
  gate.observe([at("a", 3)], 0);
  assert.equal(press(gate, "a", 1), null);
  gate.observe([at("a", 6)], 2);
  assert.equal(press(gate, "a", 3), "moved");
});

test("a place belongs for a while to what was there, even if it stood empty in between", () => {
  const gate = gateWith(at("a", 0));
  gate.observe([], 0);
  gate.observe([at("b", 39), at("c", 40)], 200);
  assert.deepEqual([gate.readyAt("b"), gate.readyAt("c")], [1500, 700]);
  assert.equal(press(gate, "b", 900), "replaced");
});

test("a control that nobody could see leaves no trace, and cannot be used", () => {
  const gate = gateWith(at("a", 0, false));
  assert.equal(press(gate, "a", 0), "unseen");
  assert.equal(press(gate, "absent", 0), "unseen");
  gate.observe([at("b", 0)], 0);
  assert.equal(gate.readyAt("b"), 500);
});

test("a control that was gone before it was painted leaves no trace", () => {
  const gate = gateWith();
  gate.observe([at("a", 0)], 0);
  gate.observe([at("b", 0)], 1);
  assert.equal(gate.readyAt("b"), 501);
});

test("a press on something that covered a control holds that control", () => {
  const gate = gateWith(at("a", 0));
  gate.leaveTrace("", { left: 10, top: 10, right: 12, bottom: 12 }, 0);
  assert.equal(press(gate, "a", 1000), "replaced");
  assert.equal(press(gate, "a", 1500), null);
});

test("it is the start of a gesture that counts", () => {
  const gate = gateWith(at("a", 0));
  gate.observe([at("b", 0)], 0);
  assert.equal(gate.judge("b", -100, 5000), "replaced");
});

test("the second half of a double tap fares as the first did", () => {
  const gate = gateWith();
  gate.observe([at("a", 0)], 0);
  assert.deepEqual([400, 600, 900, 1300].map((now) => press(gate, "a", now)), ["new", "repeated", "repeated", null]);
});

test("forgetting drops the traces, and what is seen next is new", () => {
  const gate = gateWith(at("a", 0));
  gate.observe([], 0);
  gate.forget();
  gate.observe([at("b", 0)], 0);
  assert.equal(gate.readyAt("b"), 500);
});

test("a move intrudes on traces and on other controls in view", () => {
  const gate = gateWith(at("a", 0), at("b", 100), at("c", 200, false));
  gate.observe([at("b", 100), at("c", 200, false)], 0);
  const intrudes = (meaning, top, now = 0) => gate.wouldIntrude(meaning, at("", top).place, now);
  assert.deepEqual([intrudes("x", 0), intrudes("x", 100), intrudes("b", 100), intrudes("x", 200)], [true, true, false, false]);
  assert.equal(intrudes("x", 0, 1500), false);
});
