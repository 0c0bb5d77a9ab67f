// Bringing a group's fields in line with the server's, while touching as little as possible of what someone may be typing in.
import { prepareFields } from "./fields.js";
import { BOXES } from "./rows.js";
import { closest, elements } from "./view.js";

/** @type {(holder: Element, selector: string) => HTMLElement | undefined} */
const own = (holder, selector) => elements(`:scope > ${selector}`, holder)[0];

/**
 * Give `field` what is said about `fresh`, whose controls are the same. Gives the fields inside it that are new.
 * @type {(field: HTMLElement, fresh: HTMLElement) => HTMLElement[]}
 */
function reword(field, fresh) {
  Object.assign(field.dataset, fresh.dataset);
  for (const part of [".heading", ".about"]) own(field, part)?.replaceWith(own(fresh, part) ?? "");
  const [box, freshBox] = [field, fresh].map((one) => /** @type {HTMLInputElement | undefined} */ (own(one, `:is(${BOXES})`)));
  if (box && freshBox) Object.assign(box, { ariaRequired: freshBox.ariaRequired, placeholder: freshBox.placeholder });
  const [inner, freshInner] = [field, fresh].map((one) => own(one, ".fields"));
  return inner && freshInner ? redraw(inner, freshInner) : [];
}

/** @type {(field: HTMLElement, fresh: HTMLElement) => boolean} */
function canStay({ dataset }, fresh) {
  const isAlike = dataset.version === fresh.dataset.version || Boolean(dataset.controls && dataset.controls === fresh.dataset.controls);
  return dataset.name === fresh.dataset.name && isAlike;
}

/**
 * Gives the fields that are new.
 * @type {(holder: HTMLElement, fresh: HTMLElement) => HTMLElement[]}
 */
export function redraw(holder, fresh) {
  const shown = elements(":scope > *", holder);
  const pairs = elements(":scope > *", fresh).map((wanted) => ({ wanted, kept: shown.find((field) => canStay(field, wanted)) }));
  for (const field of shown) if (!pairs.some(({ kept }) => kept === field)) field.remove();
  Object.assign(holder.dataset, fresh.dataset);
  return pairs.flatMap(({ wanted, kept }, place) => {
    const field = kept ?? wanted;
    if (holder.children[place] !== field) holder.insertBefore(field, holder.children[place] ?? null);
    if (kept) return kept.dataset.version === wanted.dataset.version ? [] : reword(kept, wanted);
    prepareFields(wanted);
    return [wanted];
  });
}

/**
 * If the control in focus is drawn anew, the focus and the caret go to the new one.
 * @type {(card: HTMLElement, change: () => void) => void}
 */
export function keepingFocus(card, change) {
  const before = /** @type {HTMLInputElement | null} */ (closest(document.activeElement, BOXES));
  const { selectionStart = null, selectionEnd = null } = before ?? {};
  const field = `[data-name="${closest(before, ".field")?.dataset.name}"]`;
  const boxes = () => /** @type {HTMLInputElement[]} */ (elements(`${field} :is(${BOXES})`, card));
  const place = before ? boxes().indexOf(before) : -1;
  change();
  if (!before || before === document.activeElement) return;
  const again = boxes()[place];
  again?.focus({ preventScroll: true });
  if (selectionStart !== null && again?.type === before.type) again.setSelectionRange(selectionStart, selectionEnd);
}
