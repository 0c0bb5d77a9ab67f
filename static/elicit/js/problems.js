// Why an answer was refused, shown at the fields that it is about.
import { isShown, showText } from "./dom.js";
import { reveal, steadily } from "./still.js";
import { elements } from "./view.js";

/** @typedef {{message?: string, problems: {field: string, message: string}[]}} Failure */

/** @param {HTMLElement} root */
export function clearProblems(root) {
  for (const error of elements(".error[id], .form-error", root)) showText(error, "");
  for (const control of elements("[aria-invalid]", root)) control.removeAttribute("aria-invalid");
}

/** @param {HTMLElement} field */
const pathOf = (field) => field.dataset.path ?? "";

/**
 * The innermost visible field that a problem's path falls under.
 * @type {(card: HTMLElement, path: string) => HTMLElement | undefined}
 */
function fieldFor(card, path) {
  const holders = elements(".field", card).filter((field) => pathOf(field) && `${path}.`.startsWith(`${pathOf(field)}.`));
  return holders.filter(isShown).sort((a, b) => pathOf(a).length - pathOf(b).length).at(-1);
}

/** @type {(card: HTMLElement, failure: Failure) => void} */
function write(card, { message, problems }) {
  const general = problems.length ? [] : [message];
  for (const problem of problems) {
    const field = fieldFor(card, problem.field);
    if (!field) {
      general.push(["", "content"].includes(problem.field) ? problem.message : `${problem.field}: ${problem.message}`);
      continue;
    }
    const within = problem.field.slice(pathOf(field).length + 1).split(".").filter(Boolean);
    const where = within.map((step) => (/^\d+$/.test(step) ? `Entry ${Number(step) + 1}` : step.replaceAll("_", " "))).join(", ");
    const [error] = elements(":scope > .error", field);
    showText(error, [error.textContent, where ? `${where}: ${problem.message}` : problem.message].filter(Boolean).join("\n"));
    field.querySelector(":scope > :is(input, textarea)")?.setAttribute("aria-invalid", "true");
  }
  showText(card.querySelector(".form-error"), general.join("\n"));
}

/**
 * In place of any earlier ones. The first comes into view, and its field takes the focus.
 * @type {(card: HTMLElement, failure: Failure) => void}
 */
export function showProblems(card, failure) {
  steadily(() => {
    clearProblems(card);
    write(card, failure);
  });
  const [first] = elements(".error:not([hidden])", card);
  if (!first) return;
  reveal(first);
  const field = first.id && first.parentElement;
  if (field) elements("input, textarea, select, button:not(.clear)", field).find(isShown)?.focus();
}
