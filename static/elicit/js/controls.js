// What a card's controls hold, field by field: reading it, saying it in words, and putting it back.
import { markDropped, setEntries } from "./fields.js";
import { showMoment } from "./moments.js";
import { pickersIn } from "./picker.js";
import { BOXES, rowsOf } from "./rows.js";
import { allowLines } from "./secrets.js";

/**
 * @typedef {object} Held What the controls of one name hold.
 * @property {string[]} values
 * @property {boolean} [isUnfinished] A date or time is partly typed, and the browser does not say what.
 */

/** The name that the ask-back box goes by, beside the answer's own. */
export const ASKING = "asking";

/**
 * The form's own controls. The table widget's are left to it: it keeps one hidden input.
 * @param {string} name
 */
export const isAnswerName = (name) => /^(f|comment$)/.test(name);

/**
 * @param {Element} root
 * @param {string} selector
 */
const inputs = (root, selector) => /** @type {HTMLInputElement[]} */ ([...root.querySelectorAll(selector)]);

/** @param {HTMLInputElement} control */
const isTickable = (control) => control.type === "radio" || control.type === "checkbox";

/**
 * @param {Element} card
 * @returns {Map<string, HTMLInputElement[]>}
 */
export function controlsOf(card) {
  const named = new Map();
  for (const control of inputs(card, "form.answer [name]").filter(({ name }) => isAnswerName(name))) {
    if (!named.has(control.name)) named.set(control.name, []);
    named.get(control.name).push(control);
  }
  const asking = inputs(card, ".ask-back [name=text]");
  return asking.length ? named.set(ASKING, asking) : named;
}

/** @param {HTMLInputElement[]} controls */
export const fieldOf = (controls) => /** @type {HTMLElement} */ (controls[0].closest(".field, .ask-back"));

/**
 * Such controls hold only the rows' ids. Each cell has a name of its own.
 * @param {HTMLInputElement[]} controls
 */
const hasOwnRows = (controls) => Boolean(fieldOf(controls).querySelector(":scope > .row-list"));

/**
 * What a person types in. A table and a split date post through one hidden input.
 * @param {HTMLInputElement[]} controls
 */
const boxesOf = (controls) => (controls[0].type === "hidden" && !hasOwnRows(controls) ? inputs(fieldOf(controls), BOXES) : controls);

/**
 * @param {HTMLInputElement[]} controls
 * @returns {Held}
 */
export function read(controls) {
  const values = controls.filter((control) => control.checked || !isTickable(control)).map(({ value }) => value);
  return boxesOf(controls).some((box) => box.validity.badInput) ? { values, isUnfinished: true } : { values };
}

/**
 * @param {HTMLInputElement[]} controls
 * @param {string[]} values
 */
export function putBack(controls, values) {
  const field = fieldOf(controls);
  const ranks = controls[0].closest(".ranks");
  // A comment that will be sent must be in sight.
  if (values.some(Boolean)) field.hidden = false;
  if (hasOwnRows(controls)) return rowsOf(field).show(values.filter(Boolean));
  if (field.matches(".list")) return setEntries(field, values);
  if (ranks) {
    ranks.append(...values.flatMap((value) => controls.find((one) => one.value === value)?.parentElement ?? []));
    return markDropped(ranks);
  }
  for (const control of controls) {
    if (isTickable(control)) control.checked = values.includes(control.value);
    else (control.type === "password" && values[0]?.includes("\n") ? allowLines(control) : control).value = values[0] ?? "";
  }
  const moment = controls[0].closest(".moment");
  if (moment) showMoment(moment);
  if (field.matches(".file")) pickersIn(field)[0]?.reload();
}

/** @param {HTMLInputElement | HTMLSelectElement} control */
function textOf(control) {
  if (control instanceof HTMLSelectElement) return control.value && control.selectedOptions[0].text;
  const option = control.closest(".ranks li, .option > label")?.querySelector(".option-name")?.textContent;
  if (isTickable(control)) return control.checked ? (option ?? "Yes") : "";
  return option ?? control.value;
}

/**
 * To be copied or passed on after the form itself is gone. A line reads as the closed card's summary would.
 * @param {HTMLInputElement[]} controls
 */
export function inWords(controls) {
  const field = fieldOf(controls);
  const label = field.dataset.label ?? (field.matches(".comment") ? "Comment" : "Ask back");
  /** @type {(label: string, text: string) => string[]} */
  const line = (label, text) => (text.trim() ? [`${label}: ${text}`] : []);
  if (hasOwnRows(controls)) return "";
  if (field.matches(".file")) return line(label, pickersIn(field)[0].entries.map(({ name }) => name).join(", ")).join("");
  if (field.matches(".rows, .map")) {
    return boxesOf(controls).flatMap((box) => line(box.labels?.[0]?.textContent || label, textOf(box))).join("\n");
  }
  const isSplit = controls[0].closest(".moment");
  const texts = (isSplit ? boxesOf(controls) : controls).map(textOf).filter((text) => text.trim());
  return line(label, texts.join(isSplit ? " " : ", ")).join("");
}
