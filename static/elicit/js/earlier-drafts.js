// Drafts as the first release stored them: the whole form, as it would have been posted.
import { ASKING, controlsOf, fieldOf } from "./controls.js";

/** @typedef {{entries: [string, string][], text: string, asking?: string}} WholeForm */

/**
 * Its rows had no ids, and a cell's key began with the name of its list. `null` for rows of another shape.
 * @type {(table: HTMLElement, name: string, text: string) => string | null}
 */
function withIds(table, name, text) {
  try {
    const blank = JSON.parse(table.dataset.blank ?? "");
    /** @type {object[]} */
    const rows = JSON.parse(text);
    const cells = rows.map((row) => Object.entries(row).map(([key, value]) => [key.replace(name, "cell"), value]));
    if (!cells.flat().every(([key]) => key in blank && key !== "id")) return null;
    return JSON.stringify(cells.map((row, place) => ({ ...blank, ...Object.fromEntries(row), id: String(place) })));
  } catch {
    return null;
  }
}

/**
 * What to put in each control. `null` if the form is now drawn with other controls.
 * @type {(card: Element, draft: WholeForm) => Record<string, string[]> | null}
 */
export function valuesOf(card, draft) {
  const drawn = controlsOf(card);
  if (!draft.entries.every(([name]) => drawn.has(name))) return null;
  const entries = [...draft.entries, [ASKING, draft.asking ?? ""]];
  /** @type {Record<string, string[]>} */
  const values = {};
  for (const [name, controls] of drawn) {
    values[name] = entries.filter(([key]) => key === name).map(([, value]) => value);
    const table = fieldOf(controls).querySelector(":scope > .table");
    if (!(table instanceof HTMLElement)) continue;
    const rows = withIds(table, name, values[name][0]);
    if (!rows) return null;
    values[name] = [rows];
  }
  return values;
}
