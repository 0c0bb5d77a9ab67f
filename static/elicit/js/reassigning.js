// Handing a card to another member of its chat.
import { sayAt } from "./bubble.js";
import { cardURL } from "./cards.js";
import { announce, isComposing, on } from "./dom.js";
import { part } from "./drawing.js";
import { moveOnFrom } from "./onward.js";
import { post } from "./sending.js";
import { request } from "./server.js";
import { cardOf } from "./view.js";

/** @param {HTMLElement} card */
const listOf = (card) => /** @type {HTMLSelectElement} */ (part(card, ".reassign select"));

/** @param {HTMLElement} button */
async function offerPeople(button) {
  const card = cardOf(button);
  const list = listOf(card);
  const { ok, body } = await request(cardURL(card.id, "receivers"));
  if (!ok) return sayAt(button, body.error.message);
  const chosen = list.value;
  const people = /** @type {string[]} */ (body.names).map((name) => new Option(name, name, false, name === chosen));
  list.replaceChildren(new Option(people.length ? "Choose a person" : "Nobody else can take it", ""), ...people);
}

/** @param {HTMLElement} button */
async function handOver(button) {
  const card = cardOf(button);
  const to = listOf(card).value;
  if (!to) return sayAt(button, "Choose a person first.");
  const comment = /** @type {HTMLInputElement} */ (part(card, ".reassign input")).value;
  if (!(await post(card, "reassign", { to, comment }, button))) return;
  moveOnFrom(card.id);
  announce(`Handed to ${to}.`);
}

on("click", '[data-reveals=".reassign"]', offerPeople);
on("click", "[data-reassign]", handOver);
on("keydown", ".reassign input", (/** @type {HTMLElement} */ note, /** @type {KeyboardEvent} */ event) => {
  if (event.key === "Enter" && !isComposing(event)) sayAt(note, "A note goes with Hand over. Press that.");
});
