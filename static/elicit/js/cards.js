// Putting cards on the page, and updating them without disturbing anyone who is filling one in.
import { followAnswers } from "./conditions.js";
import { insist } from "./connection.js";
import { all, announce, fromHTML } from "./dom.js";
import { restoreDraft, showDraft } from "./drafts.js";
import { hasDraftedEdit, openEditor } from "./editor.js";
import { isEdited } from "./entered.js";
import { prepareFields } from "./fields.js";
import { steadily } from "./still.js";
import { mountTables } from "./tables.js";
import { showTimes } from "./times.js";
import { PENDING } from "./view.js";

export const cardURL = (id, verb) => `/questions/${id}/${verb}${document.getElementById("inbox") ? "?inbox" : ""}`;

const updatedAt = new WeakMap();
const lastSignals = new WeakMap();
const tell = (card) => card.dispatchEvent(new Event("card-shown", { bubbles: true }));

/** Bring newly inserted HTML to life. */
export function enliven(root) {
  showTimes(root);
  for (const card of root.matches(".card") ? [root] : all(".card", root)) {
    const form = card.querySelector("form.answer");
    if (form) {
      prepareFields(form);
      if (hasDraftedEdit(card)) openEditor(card);
      restoreDraft(card);
      mountTables(form);
      if (isEdited(form)) followAnswers(card);
    } else if (!card.matches(PENDING)) {
      showDraft(card);
    }
    tell(card);
  }
}

/** Replace the parts of `shown` that are marked as live, and nothing else. */
export function updateLiveParts(shown, fresh) {
  for (const part of all(":scope > [data-live]", fresh)) {
    const old = shown.querySelector(`:scope > [data-live="${part.dataset.live}"]`);
    showTimes(part);
    if (old.innerHTML !== part.innerHTML) old.replaceWith(part);
  }
}

/** Show whether each card's agent is there, or has collected the outcome. */
export function showSignals(signals = {}) {
  for (const [id, html] of Object.entries(signals)) {
    const card = document.getElementById(id);
    if (!card || !html) continue;
    lastSignals.set(card, { html, at: performance.now() });
    steadily(() => {
      for (const line of all("[data-signal]", fromHTML(html))) {
        showTimes(line);
        card.querySelector(`[data-signal="${line.dataset.signal}"]`)?.replaceWith(line);
      }
    });
  }
}

export function updateCard(card, fresh) {
  // A closed card never opens again: that HTML was drawn earlier, and arrived later.
  if (!card.matches(PENDING) && fresh.matches(PENDING)) return;
  if (["status", "broken", "others"].every((name) => card.dataset[name] === fresh.dataset[name])) {
    if (Number(fresh.dataset.revision) < Number(card.dataset.revision) && card.matches(PENDING)) return;
    const isReworded = card.dataset.revision !== fresh.dataset.revision;
    updatedAt.set(card, performance.now());
    lastSignals.delete(card);
    for (const flag of Object.keys(card.dataset).filter((name) => !(name in fresh.dataset))) delete card.dataset[flag];
    Object.assign(card.dataset, fresh.dataset);
    updateLiveParts(card, fresh);
    if (isReworded) card.dispatchEvent(new Event("card-reworded", { bubbles: true }));
    if (card.querySelector(".thread > *")) card.querySelector(".ask-back")?.removeAttribute("hidden");
    return tell(card);
  }
  const hadFocus = card.contains(document.activeElement);
  card.replaceWith(fresh);
  updatedAt.set(fresh, performance.now());
  enliven(fresh);
  // Only the person's own answer moves the focus on. Otherwise what they are typing would reach another card.
  if (hadFocus) fresh.focus({ preventScroll: true });
  announce(`${fresh.querySelector(".status")?.textContent ?? "Changed"}: ${fresh.dataset.gist}`);
}

/** Apply a server reply that holds a card. If the card was updated since `askedAt`, the reply may be the older. */
export function applyCard(reply, askedAt = Infinity) {
  const fresh = fromHTML(reply.card);
  const card = document.getElementById(fresh.id);
  if (!card) return;
  const signals = lastSignals.get(card);
  const differs = ["status", "revision", "voted", "snoozed", "others"].some((name) => card.dataset[name] !== fresh.dataset[name]);
  if (differs || !(updatedAt.get(card) > askedAt)) steadily(() => updateCard(card, fresh));
  if (signals?.at > askedAt) showSignals({ [card.id]: signals.html });
}

export async function refreshCard(id) {
  const askedAt = performance.now();
  const reply = await insist(cardURL(id, "card"));
  if (reply.ok) applyCard(reply.body, askedAt);
}
