// Fields that follow the answers so far. The server says which apply, since its validator is the only judge.
import { announce, fromHTML, on, showText } from "./dom.js";
import { enteredIn } from "./entered.js";
import { prepareFields } from "./fields.js";
import { habits } from "./habits.js";
import { holdKeys } from "./key-gate.js";
import { request } from "./server.js";
import { steadily } from "./still.js";
import { closest, elements, PENDING } from "./view.js";

/** @typedef {{name: string, shape: string, html: string}} Group */

const RETRY_MS = 2000;
const BEHIND = "This form cannot follow your answers just now, so it may lack some fields. Trying again.";

/** The cards that are being asked about, each with whether it has been edited since. @type {WeakMap<HTMLElement, boolean>} */
const asking = new WeakMap();

/**
 * Which fields are drawn. The server takes no answer to others. The blank one says that this page knows of shapes.
 * @param {HTMLElement} card
 */
export const shapesOf = (card) => ["", ...elements("[data-group]", card).map(({ dataset }) => `${dataset.group} ${dataset.shape}`)].map((shape) => ["shape", shape]);

/** @param {Element} field */
const identityOf = (field) => `${field.getAttribute("data-name")} ${field.getAttribute("data-version")}`;

/**
 * Fields that stay are not touched, so nobody's typing is disturbed. Gives those that are new.
 * @type {(holder: HTMLElement, group: Group) => HTMLElement[]}
 */
function redraw(holder, { shape, html }) {
  const wanted = elements(":scope > *", /** @type {Element} */ (fromHTML(`<div>${html}</div>`)));
  const identities = new Set(wanted.map(identityOf));
  for (const field of [...holder.children].filter((one) => !identities.has(identityOf(one)))) field.remove();
  const kept = new Map([...holder.children].map((field) => [identityOf(field), field]));
  const fields = wanted.map((field) => kept.get(identityOf(field)) ?? field);
  fields.forEach((field, place) => holder.children[place] === field || holder.insertBefore(field, holder.children[place] ?? null));
  holder.dataset.shape = shape;
  const added = wanted.filter((field) => field.isConnected);
  added.forEach(prepareFields);
  holder.dispatchEvent(new Event("fields-added", { bubbles: true }));
  return added;
}

/**
 * If its control is drawn anew, the focus and the caret go to the new one.
 * @type {(card: HTMLElement, change: () => void) => void}
 */
function keepingFocus(card, change) {
  const before = /** @type {HTMLInputElement | null} */ (closest(document.activeElement, "input, textarea"));
  const { selectionStart = null, selectionEnd = null } = before ?? {};
  const name = closest(before, ".field")?.dataset.name;
  change();
  if (!before || before.isConnected) return;
  const boxes = /** @type {HTMLInputElement[]} */ (elements(`[data-name="${name}"] :is(input, textarea)`, card));
  const alike = boxes.filter((box) => box.type === before.type);
  const again = alike.find((box) => box.value === before.value) ?? alike[0];
  // Not the card, where Enter confirms.
  again?.focus({ preventScroll: true });
  if (selectionStart !== null) again?.setSelectionRange(selectionStart, selectionEnd);
}

/**
 * Gives whether anything was drawn.
 * @type {(card: HTMLElement, groups: Group[]) => boolean}
 */
function apply(card, groups) {
  const form = elements("form.answer", card)[0];
  /** @type {HTMLElement[][]} */
  const drawn = [];
  steadily(() => keepingFocus(card, () => {
    for (const group of groups) drawn.push(...elements(`[data-group="${group.name}"]`, card).map((holder) => redraw(holder, group)));
    // Confirm now sends something else, so a press that was already on its way does not count.
    if (drawn.flat().length) form.dataset.redrawn = String(performance.now());
  }), closest(document.activeElement, `${PENDING} :is(input, textarea, select)`) ?? undefined);
  if (drawn.flat().length) {
    if (card.contains(document.activeElement)) holdKeys(card);
    announce(`Now asked: ${drawn.flat().map((field) => field.dataset.label).join(", ")}`);
  }
  return drawn.length > 0;
}

/** @param {HTMLElement} card */
export async function followAnswers(card) {
  if (!card.querySelector("[data-group]")) return;
  const isUnderWay = asking.has(card);
  asking.set(card, true);
  while (!isUnderWay && asking.get(card) && card.isConnected) {
    asking.set(card, false);
    const { ok, status, body } = await request(`/questions/${card.id}/fields`, [...enteredIn(card), ...shapesOf(card), ...habits()]);
    const notice = elements(".behind", card)[0];
    if (notice.hidden !== ok) steadily(() => showText(notice, ok ? "" : BEHIND));
    if (!ok && (!status || status >= 429)) {
      await new Promise((resume) => setTimeout(resume, RETRY_MS));
      asking.set(card, true);
    }
    // A field that has just been drawn may hold groups of its own.
    if (ok && !asking.get(card) && body.groups.length && card.isConnected) asking.set(card, apply(card, body.groups));
  }
  if (!isUnderWay) asking.delete(card);
}

on("input", "form.answer .fields", (/** @type {HTMLElement} */ fields) => {
  const card = closest(fields, PENDING);
  // Once the edit has been noted, whichever listener comes first.
  if (card) setTimeout(() => followAnswers(card));
});
