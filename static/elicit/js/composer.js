// The message box, and the one question that its short replies answer.
import { applyCard, PENDING, refreshCard } from "./cards.js";
import { all, isComposing, make, newKey, on, showText, stored } from "./dom.js";
import { isEdited } from "./drafts.js";
import { focusCard } from "./keyboard.js";
import { request } from "./server.js";

// A target counts only if it was on show this long before the first keystroke. One that takes over from
// another question needs longer, since a reply to that other one may be on its way.
const SEEN_MS = 250;
const TAKEN_OVER_MS = 800;

export function startComposer(chatId, onSent) {
  const form = document.getElementById("composer");
  const box = form.elements.text;
  const notice = form.querySelector(".notice");
  const chip = document.getElementById("target");
  const dismissed = new Set();
  let target = "";
  // The target's revision when typing began: a reply is to the words that were there then.
  let revision = "";
  let seenAt = 0;
  let releasedAt = -Infinity;
  let isTyping = false;
  let isPrefill = false;
  let isSending = false;
  let key = newKey();

  function show(id) {
    if (id !== target) {
      if (target) releasedAt = performance.now();
      seenAt = Math.max(performance.now() + SEEN_MS, releasedAt + TAKEN_OVER_MS);
    }
    target = id;
    for (const card of all(".card.targeted")) card.classList.remove("targeted");
    const card = id && document.getElementById(id);
    revision = card ? card.dataset.revision : "";
    chip.hidden = !card;
    if (!card) return;
    card.classList.toggle("targeted", card.matches(PENDING));
    chip.querySelector(".target-question").dataset.gist = card.dataset.gist;
    chip.querySelector(".target-question").title = card.dataset.gist;
    chip.querySelector(".target-keys").replaceChildren(...card.dataset.replies.trim().split(/ +/).map((text) => make("kbd", {}, text)));
  }

  /** While there is text in the box the target stays, even if it closes: the reply was meant for it. */
  function retarget() {
    const takesReplies = (card) => card.dataset.replies && !("voted" in card.dataset) && !dismissed.has(card.id);
    // A short reply would pass over what was entered on the card itself.
    const candidates = all(PENDING).filter((card) => takesReplies(card) && !isEdited(card.querySelector("form.answer")));
    if (isTyping) return;
    show((candidates.find((card) => card.id === target) ?? candidates.at(-1))?.id ?? "");
  }

  function write(text, asPrefill = false) {
    box.value = text;
    isPrefill = asPrefill;
    isTyping = Boolean(text);
    key = newKey();
    stored.set(`composer:${chatId}`, text || null);
    if (text) show("");
    retarget();
  }

  function takeFailedPrefill(card) {
    const prefill = card.dataset.failedPrefill;
    if (!prefill || stored.get(`prefilled:${card.id}`)) return;
    stored.set(`prefilled:${card.id}`, true);
    write([box.value, prefill].filter(Boolean).join("\n"), true);
    showText(notice, "The new session did not start. Its message is here: press Enter to send it yourself.");
  }

  box.addEventListener("input", () => {
    if (!isTyping && performance.now() < seenAt) show("");
    isTyping = Boolean(box.value);
    isPrefill &&= isTyping;
    key = newKey();
    stored.set(`composer:${chatId}`, box.value || null);
    showText(notice, "");
    retarget();
  });

  box.addEventListener("keydown", (event) => {
    if (isComposing(event)) return;
    if (event.key === "Enter" && !event.shiftKey) {
      event.preventDefault();
      form.requestSubmit();
    }
    const waiting = event.key === "ArrowUp" && !box.value && (document.querySelector(".card.targeted") ?? all(PENDING).at(-1));
    if (waiting) {
      event.preventDefault();
      focusCard(waiting);
    }
  });

  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    const text = box.value;
    if (isSending || !text.trim()) return;
    isSending = true;
    const aimedAt = target && document.getElementById(target).querySelector("form.answer");
    const edited = aimedAt && isEdited(aimedAt) ? "yes" : "";
    const reply = await request(`/chats/${chatId}/say`, { text, target, key, edited, revision, plain: isPrefill ? "yes" : "" });
    isSending = false;
    showText(notice, reply.ok ? "" : reply.body.error.message);
    if (reply.status === 409 && target) {
      await refreshCard(target);
      show(target);
    }
    if (!reply.ok) return;
    if (reply.body.card) applyCard(reply.body);
    else onSent();
    // Keep whatever was typed while this was on its way.
    write(box.value.startsWith(text) ? box.value.slice(text.length) : box.value);
  });

  on("click", "#target .icon", () => {
    dismissed.add(target);
    show("");
    retarget();
    box.focus();
  });
  on("click", ".target-question", () => focusCard(document.getElementById(target)));
  on("input", "form.answer", retarget);
  on("card-shown", ".card", (card) => {
    takeFailedPrefill(card);
    retarget();
  });

  write(stored.get(`composer:${chatId}`) ?? "");
  all(".card").forEach(takeFailedPrefill);
  // What came with the page did not arrive under anyone's fingers.
  seenAt = 0;
  if (matchMedia("(pointer: fine)").matches) box.focus();
}
