// A card's posts: one at a time, visibly under way, and with what came of each.
import { hush, sayAt } from "./bubble.js";
import { applyCard, cardURL, refreshCard } from "./cards.js";
import { clearProblems, showProblems } from "./problems.js";
import { request } from "./server.js";
import { steadily } from "./still.js";
import { elements, PENDING } from "./view.js";

const SLOW_MS = 500;
const TOO_LATE = { message: "This question closed before that arrived.", problems: [] };

/**
 * Show on a button, without changing its size, that `sending` is under way.
 * @template Reply
 * @param {HTMLElement} button
 * @param {Promise<Reply>} sending
 */
export async function showSending(button, sending) {
  let hasSaidSo = false;
  const timer = setTimeout(() => {
    hasSaidSo = button.isConnected;
    if (hasSaidSo) sayAt(button, "Sending…");
  }, SLOW_MS);
  button.classList.add("sending");
  const reply = await sending;
  button.classList.remove("sending");
  clearTimeout(timer);
  if (hasSaidSo) hush();
  return reply;
}

/**
 * Gives whether the server took it.
 * @param {HTMLElement} card
 * @param {string} verb
 * @param {Record<string, string> | string[][]} fields
 * @param {HTMLElement} button
 */
export async function post(card, verb, fields, button) {
  if (card.ariaBusy) {
    sayAt(button, "Not sent again: your last press is still on its way.");
    return false;
  }
  card.ariaBusy = "true";
  steadily(() => {
    clearProblems(card);
    for (const hint of elements(".hint", card)) hint.hidden = true;
  }, button);
  const askedAt = performance.now();
  const { ok, status, body } = await showSending(button, request(cardURL(card.id, verb), fields));
  card.ariaBusy = null;
  if (ok) {
    applyCard(body, askedAt);
    return true;
  }
  if (status === 409) await refreshCard(card.id);
  const shown = document.getElementById(card.id) ?? card;
  const hasClosed = card.matches(PENDING) && !shown.matches(PENDING);
  const isLost = !status || status >= 500;
  // On a closed card another try is no use, and the card itself says whose answer counted.
  if (!isLost || !hasClosed) showProblems(shown, body.error);
  else if (!shown.matches("[data-mine]")) showProblems(shown, TOO_LATE);
  return false;
}
