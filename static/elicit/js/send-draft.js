// Posting an expired question's draft in its chat. Nothing else ever takes a draft out of this browser.
import { applyCard, cardURL } from "./cards.js";
import { on, showText } from "./dom.js";
import { discardDraft } from "./drafts.js";
import { showSending } from "./sending.js";
import { request } from "./server.js";

on("click", "[data-send-draft]", async (/** @type {HTMLButtonElement} */ button) => {
  const card = /** @type {HTMLElement} */ (button.closest(".card"));
  const draft = /** @type {HTMLTextAreaElement} */ (card.querySelector(".draft textarea")).value;
  const reply = await showSending(button, request(cardURL(card.id, "send-draft"), { draft }));
  showText(card.querySelector(".form-error"), reply.ok ? "" : reply.body.error.message);
  if (!reply.ok) return;
  applyCard(reply.body);
  discardDraft(card);
  card.focus({ preventScroll: true });
});
