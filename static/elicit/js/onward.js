// After an answer: bring the next question into view, and put the focus where the next key will work.
import { holdKeys } from "./key-gate.js";
import { turnTo } from "./still.js";
import { closest, elements, isInView, isWhollyInView, WAITING } from "./view.js";

const composer = /** @type {HTMLTextAreaElement | null} */ (document.querySelector("#composer textarea"));
let isTouch = false;

addEventListener("pointerdown", (event) => (isTouch = event.pointerType === "touch"), true);
// On a phone, a key is one on its screen.
addEventListener("keydown", () => (isTouch &&= matchMedia("(pointer: coarse)").matches), true);

/** @param {HTMLElement} card */
function nextAfter(card) {
  const waiting = elements(WAITING);
  const later = waiting.find((other) => card.compareDocumentPosition(other) & Node.DOCUMENT_POSITION_FOLLOWING);
  // A chat is not wound back to an older question.
  return later ?? (composer ? undefined : waiting[0]);
}

/** @param {HTMLElement} card */
function focusForKeys(card) {
  // On a choice or a button, an Enter or a Space meant for something else would decide.
  const first = elements("form.answer :is(input, textarea, select)", card).find((control) => control.offsetParent);
  const takesText = first?.matches("textarea, [type=text]");
  (first && takesText ? first : card).focus({ preventScroll: true });
  holdKeys(card);
}

/**
 * Give the keyboard a card to work on, unless it is in use elsewhere.
 * @param {HTMLElement | null} card
 */
export function offerToKeys(card) {
  if (card && document.activeElement === document.body && matchMedia("(pointer: fine)").matches) focusForKeys(card);
}

/**
 * The person has dealt with this card.
 * @param {string} id
 */
export function moveOnFrom(id) {
  const card = document.getElementById(id);
  if (!card) return;
  const next = nextAfter(card);
  const active = document.activeElement;
  // With a slow reply, the person may have moved on by themselves.
  const hasMovedOn = !card.contains(active) && !active?.matches("body, #composer *, .scroller");
  if (hasMovedOn) return;

  const forms = isTouch ? elements(`${WAITING} > form.answer`) : next ? elements("form.answer", next) : [];
  // With nothing next, a long form that has folded would leave the screen blank.
  const item = closest(next ?? (isInView(card) ? null : card), ".item");
  if (item && !forms.some(isWhollyInView)) turnTo(item, next ? "top" : "bottom");
  // Focus in a box would raise a phone's keyboard.
  if (isTouch) return;
  if (!composer && next) focusForKeys(next);
  // A doubled Enter would post what is half written there.
  if (composer && !composer.value) composer.focus();
}
