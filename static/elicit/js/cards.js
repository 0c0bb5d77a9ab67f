// Putting cards on the page, and updating them without disturbing anyone who is filling one in.
import { isLive } from "./connection.js";
import { all, announce, fromHTML } from "./dom.js";
import { restoreDraft, showDraft } from "./drafts.js";
import { prepareFields } from "./fields.js";
import { request } from "./server.js";
import { steadily } from "./steady.js";
import { mountTables } from "./tables.js";
import { showTimes } from "./times.js";

export const PENDING = '.card[data-status="PENDING"]';

export const cardURL = (id, verb) => `/questions/${id}/${verb}${document.getElementById("inbox") ? "?inbox" : ""}`;

const tell = (card) => card.dispatchEvent(new Event("card-shown", { bubbles: true }));

/** Bring newly inserted HTML to life. */
export function enliven(root) {
  showTimes(root);
  for (const card of root.matches(".card") ? [root] : all(".card", root)) {
    const form = card.querySelector("form.answer");
    if (form) {
      prepareFields(form);
      restoreDraft(card, form);
      mountTables(form);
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

export function updateCard(card, fresh) {
  if (card.dataset.status === fresh.dataset.status) {
    const isReworded = card.dataset.revision !== fresh.dataset.revision;
    for (const flag of Object.keys(card.dataset).filter((name) => !(name in fresh.dataset))) delete card.dataset[flag];
    Object.assign(card.dataset, fresh.dataset);
    updateLiveParts(card, fresh);
    if (isReworded) card.dispatchEvent(new Event("card-reworded", { bubbles: true }));
    if (card.querySelector(".thread > *")) card.querySelector(".ask-back")?.removeAttribute("hidden");
    return tell(card);
  }
  // A closed card never opens again: that HTML was drawn earlier, and arrived later.
  if (!card.matches(PENDING)) return;
  const hadFocus = card.contains(document.activeElement);
  card.replaceWith(fresh);
  enliven(fresh);
  // Focus rests on the closed card, never on the next one, where a repeated key would answer it.
  if (hadFocus) fresh.focus({ preventScroll: true });
  announce(`${fresh.querySelector(".status").textContent}: ${fresh.dataset.gist}`);
}

/** Apply a server reply that holds a card. */
export function applyCard(reply) {
  const fresh = fromHTML(reply.card);
  const card = document.getElementById(fresh.id);
  // Within one status the socket is the source: it is in order, and a reply may be older than it.
  const isNews = card && (card.dataset.status !== fresh.dataset.status || Number(fresh.dataset.revision) > Number(card.dataset.revision) || !isFed());
  if (isNews) steadily(() => updateCard(card, fresh));
}

const isFed = () => document.getElementById("timeline") && isLive();

export async function refreshCard(id) {
  const reply = await request(cardURL(id, "card"));
  if (reply.ok) applyCard(reply.body);
  return reply;
}
