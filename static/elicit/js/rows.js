// Adding, moving and removing rows. Each row has an id, so what belongs to it follows it.
import { sayAt } from "./bubble.js";
import { announce, isShown, on } from "./dom.js";
import { changed, prepareFields } from "./fields.js";

/**
 * @typedef {object} Rows One list, whoever draws it.
 * @property {() => string[]} ids
 * @property {(ids: string[]) => void} show An id that it has not seen is a blank row. One that it has comes back as it was.
 * @property {() => Element[]} elements
 */

const NAMING = ["name", "id", "for", "aria-labelledby", "aria-describedby", "data-name", "data-group", "data-row"];
/** What a person types in or picks from. */
export const BOXES = "input:not([type=hidden], [aria-hidden]), textarea, select";

/** @type {WeakMap<Element, Rows>} */
const lists = new WeakMap();
/** For each list, the rows that were removed and where they stood. @type {WeakMap<Element, [string, number][]>} */
const removals = new WeakMap();

/** @type {(field: Element, rows: Rows) => void} */
export const register = (field, rows) => void lists.set(field, rows);

/**
 * What the names of a row's controls start with.
 * @type {(holder: HTMLElement, id: string) => string}
 */
export const rowName = (holder, id) => (holder.dataset.row ?? "").replace(/_[a-z0-9]*$/, id);

/** @type {(root: ParentNode, from: string, to: string) => void} */
function rename(root, from, to) {
  for (const element of root.querySelectorAll("*")) {
    for (const name of NAMING) {
      const value = element.getAttribute(name);
      if (value) element.setAttribute(name, value.replaceAll(from, to));
    }
    if (element instanceof HTMLTemplateElement) rename(element.content, from, to);
  }
}

/** @param {Element} row */
const idBoxOf = (row) => /** @type {HTMLInputElement} */ (row.firstElementChild);

/**
 * Rows made of the card's own controls.
 * @type {(field: Element) => Rows}
 */
function ownRows(field) {
  const list = /** @type {HTMLElement} */ (field.querySelector(":scope > .row-list"));
  const template = /** @type {HTMLTemplateElement} */ (list.nextElementSibling);
  const seen = new Map([...list.children].map((row) => [idBoxOf(row).value, row]));

  /** @param {string} id */
  function blank(id) {
    const copy = document.importNode(template.content, true);
    rename(copy, rowName(list, "_"), rowName(list, id));
    const [row] = copy.children;
    idBoxOf(row).value = id;
    prepareFields(row);
    seen.set(id, row);
    return row;
  }

  return {
    ids: () => [...list.children].map((row) => idBoxOf(row).value),
    show: (ids) => list.replaceChildren(...ids.map((id) => seen.get(id) ?? blank(id))),
    elements: () => [...list.children],
  };
}

/** @param {Element} field */
export function rowsOf(field) {
  const rows = lists.get(field) ?? ownRows(field);
  lists.set(field, rows);
  return rows;
}

/** @type {(row: Element | undefined, selector: string) => HTMLElement | undefined} */
const firstShown = (row, selector) => /** @type {HTMLElement[]} */ ([...(row?.querySelectorAll(selector) ?? [])]).find(isShown);

/**
 * @param {HTMLElement} button
 * @param {string} verb One of add, undo, remove, up and down.
 */
export function act(button, verb) {
  const field = /** @type {HTMLElement} */ (button.closest(".field"));
  const [add, undo] = /** @type {NodeListOf<HTMLElement>} */ (field.querySelectorAll(":scope > .row-tools > button"));
  const rows = rowsOf(field);
  const ids = rows.ids();
  const removed = removals.get(field) ?? [];
  const from = rows.elements().findIndex((row) => row.contains(button));
  let to = from;
  if (verb === "remove") {
    removed.push([ids.splice(from, 1)[0], from]);
    announce(`Row ${from + 1} removed`);
  } else if (verb === "add" || verb === "undo") {
    const [id, place] = (verb === "undo" && removed.pop()) || [`n${crypto.getRandomValues(new Uint32Array(1))[0].toString(36)}`, ids.length];
    to = Math.min(place, ids.length);
    ids.splice(to, 0, id);
  } else {
    to = Math.max(0, Math.min(ids.length - 1, from + (verb === "up" ? -1 : 1)));
    ids.splice(to, 0, ...ids.splice(from, 1));
    announce(`Now row ${to + 1} of ${ids.length}`);
  }
  removals.set(field, removed);
  undo.hidden = !removed.length;
  rows.show(ids);
  field.dispatchEvent(new Event("fields-added", { bubbles: true }));
  changed(field);
  const row = rows.elements()[to];
  const sameButton = `:scope > * > :is([data-rows="${verb}"], .rjf-move-${verb}-button)`;
  // After a removal the focus must not be on the next row's own ×.
  (verb === "remove" ? undo : (firstShown(row, sameButton) ?? firstShown(row, BOXES) ?? add)).focus({ preventScroll: verb === "remove" });
}

// The next row slides under the pointer, and the second tap of a double one would remove that too.
addEventListener("click", (event) => {
  const button = event.target instanceof Element && event.target.closest('.entry .remove, .picked-files .remove, [data-rows="remove"], .rjf-remove-button');
  if (!button || event.detail < 2) return;
  event.stopImmediatePropagation();
  sayAt(button, "Only one row was removed: that came too soon after.");
}, true);

on("click", "[data-rows]", (/** @type {HTMLElement} */ button) => act(button, button.dataset.rows ?? ""));
