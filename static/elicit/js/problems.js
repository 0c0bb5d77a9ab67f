// Why an answer was refused, shown at the controls that it is about.
import { withQuotesIsolated } from "./directions.js";
import { isShown, make, on, showText } from "./dom.js";
import { BOXES } from "./rows.js";
import { reveal, steadily } from "./still.js";
import { markCells } from "./tables.js";
import { closest, elements } from "./view.js";

/**
 * @typedef {{field: string, message: string, control?: string}} Problem
 * @typedef {{message?: string, problems: Problem[]}} Failure
 */

/** @param {HTMLElement} holder A field, or one entry of a list. */
function clearOwn(holder) {
  for (const error of elements(":scope > .error", holder)) showText(error, "");
  holder.querySelector(":scope > [aria-invalid]")?.removeAttribute("aria-invalid");
}

/** @param {HTMLElement} card */
export function clearProblems(card) {
  elements(".field, .entry", card).forEach(clearOwn);
  for (const error of elements(".form-error", card)) showText(error, "");
  markCells(card, new Map());
}

/**
 * Where a problem is told: in its field, or in the one entry of a list that `#` names.
 * @type {(card: HTMLElement, control: string) => HTMLElement | undefined}
 */
function holderOf(card, control) {
  const [name, box] = control.split("#");
  const [field] = elements(`.field[data-name="${name}"]`, card).filter(isShown);
  return field && box ? elements(".entry", field)[Number(box)] : field;
}

/** @type {(holder: HTMLElement, message: string) => void} */
function tell(holder, message) {
  const box = holder.querySelector(":scope > :is(input:not([type=hidden]), textarea)");
  let [error] = elements(":scope > .error", holder);
  if (!error) {
    error = holder.appendChild(make("p", { className: "error", id: `error-${crypto.getRandomValues(new Uint32Array(1))}` }));
    box?.setAttribute("aria-describedby", error.id);
  }
  showText(error, [error.textContent, withQuotesIsolated(message)].filter(Boolean).join("\n"));
  box?.setAttribute("aria-invalid", "true");
}

/** @type {(card: HTMLElement, failure: Failure) => void} */
function write(card, { message, problems }) {
  const general = problems.length ? [] : [message];
  const cells = new Map();
  for (const { field, message: text, control = "" } of problems) {
    const holder = holderOf(card, control);
    if (holder) tell(holder, text);
    else if (card.querySelector(`[data-cell="${control}"]`)) cells.set(control, [cells.get(control), withQuotesIsolated(text)].filter(Boolean).join("\n"));
    else general.push(["", "content"].includes(field) ? text : `${field}: ${text}`);
  }
  markCells(card, cells);
  showText(card.querySelector(".form-error"), general.join("\n"));
}

/**
 * In place of any earlier ones. The first comes into view, and its control takes the focus.
 * @type {(card: HTMLElement, failure: Failure) => void}
 */
export function showProblems(card, failure) {
  steadily(() => {
    clearProblems(card);
    write(card, failure);
  });
  const [first] = elements(".error:not([hidden]), .rjf-error-text", card);
  if (!first) return;
  const holder = first.id && first.parentElement;
  // Never a button that removes or moves a row, since Enter may follow.
  if (holder) elements(`${BOXES}, .add, [data-moves]`, holder).find(isShown)?.focus({ preventScroll: true });
  reveal(first);
}

on("input", "form.answer", (/** @type {HTMLElement} */ _, /** @type {Event} */ event) => {
  // Only what was edited is mended. The other messages are still true.
  for (const holder of [closest(event.target, ".entry"), closest(event.target, ".field")]) if (holder) clearOwn(holder);
});
