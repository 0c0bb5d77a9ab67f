// Flat rows, drawn by django-jsonform, which is loaded when a card first needs it.
//
// The rows and their ids live in one hidden input. The widget only shows them and reports typing:
// its own buttons act late and by position, so they are taken over.
import { make, on } from "./dom.js";
import { changed } from "./fields.js";
import { act, BOXES, register, rowName } from "./rows.js";

/**
 * @typedef {{id: string} & Record<string, string | boolean>} Row
 * @typedef {{render: () => void, update: (config: object) => void, addEventListener: (type: string, listener: (change: {data: Row[]}) => void) => void}} Widget
 * @typedef {{errors: Map<string, string>, draw: () => void}} Table `errors` are by the name of their cell.
 */

const SCRIPTS = ["vendor/react.production.min.js", "vendor/react-dom.production.min.js", "vendor/react-modal.min.js", "react-json-form.js"];
const VERBS = { "rjf-remove-button": "remove", "rjf-move-up-button": "up", "rjf-move-down-button": "down" };
const ROWS = ".rjf-form-group-children > .rjf-form-group-wrapper";

/** @type {Promise<unknown> | null} */
let loading = null;
/** @type {WeakMap<Element, Table>} */
const tables = new WeakMap();

/** @returns {Promise<unknown>} */
function load() {
  const scripts = () => SCRIPTS.map((name) => new Promise((onload, onerror) => {
    document.head.append(make("script", { src: document.body.dataset.jsonform + name, async: false, onload, onerror }));
  }));
  loading ??= Promise.all(scripts()).catch(() => {
    loading = null;
    return new Promise((resolve) => setTimeout(resolve, 2000)).then(load);
  });
  return loading;
}

/** @param {ParentNode} root */
const tablesIn = (root) => /** @type {HTMLElement[]} */ ([...root.querySelectorAll(".table")]);

/** @param {HTMLElement} holder */
const inputOf = (holder) => /** @type {HTMLInputElement} */ (holder.nextElementSibling);

/** @type {(holder: HTMLElement) => Row[]} */
const rowsIn = (holder) => JSON.parse(inputOf(holder).value);

/** @type {(holder: HTMLElement, row: Row, key: string) => string} */
const cellName = (holder, row, key) => key.replace("cell", rowName(holder, row.id));

/** @param {HTMLElement} holder */
const schemaOf = (holder) => JSON.parse(holder.dataset.schema ?? "");

/**
 * The widget ties no label or error to its control, and names its buttons with arrows.
 * @param {HTMLElement} holder
 */
function nameControls(holder) {
  const rows = rowsIn(holder);
  const columns = Object.entries(schemaOf(holder).items.properties);
  holder.querySelectorAll(ROWS).forEach((row, place) => {
    row.querySelectorAll(BOXES).forEach((control, column) => {
      const [key, { required }] = columns[column];
      const cell = /** @type {Element} */ (control.closest(".rjf-form-row"));
      const id = `${holder.id}-${place}-${key}`;
      const notes = [...cell.querySelectorAll(".rjf-error-text, .rjf-help-text")].map((note, n) => (note.id = `${id}-note-${n}`));
      Object.assign(control, { id, dir: "auto", ariaRequired: String(required), ariaInvalid: String(Boolean(cell.querySelector(".has-error"))) });
      control.setAttribute("aria-describedby", notes.join(" "));
      control.setAttribute("data-cell", cellName(holder, rows[place], key));
      Object.assign(/** @type {Element} */ (cell.querySelector("label")), { htmlFor: id, dir: "auto" });
    });
  });
  for (const button of holder.querySelectorAll("button")) button.ariaLabel = button.title;
}

/** @param {HTMLElement} holder */
function mount(holder) {
  const input = inputOf(holder);
  const schema = schemaOf(holder);
  const keys = Object.keys(schema.items.properties);
  /** @type {Map<string, Row>} */
  const seen = new Map();
  const errors = new Map();
  /** @type {Widget | undefined} */
  let widget;

  function draw() {
    const rows = rowsIn(holder);
    const data = rows.map((row) => Object.fromEntries(keys.map((key) => [key, row[key]])));
    const marks = rows.flatMap((row, place) => keys.map((key) => [`${place}§${key}`, errors.get(cellName(holder, row, key))]));
    widget?.update({ data, errorMap: Object.fromEntries(marks) });
    nameControls(holder);
  }

  /** @param {string[]} ids */
  function show(ids) {
    for (const row of rowsIn(holder)) seen.set(row.id, row);
    input.value = JSON.stringify(ids.map((id) => seen.get(id) ?? { ...JSON.parse(holder.dataset.blank ?? ""), id }));
    draw();
  }

  /** @param {{data: Row[]}} change */
  function take({ data }) {
    const before = rowsIn(holder);
    const edited = before.flatMap((row, place) => keys.filter((key) => data[place][key] !== row[key]).map((key) => cellName(holder, row, key)));
    if (!edited.length) return;
    input.value = JSON.stringify(before.map((row, place) => ({ ...row, ...data[place] })));
    if (edited.filter((name) => errors.delete(name)).length) draw();
    changed(input);
  }

  tables.set(holder, { errors, draw });
  register(/** @type {Element} */ (holder.parentElement), {
    ids: () => rowsIn(holder).map((row) => row.id),
    show,
    elements: () => [...holder.querySelectorAll(ROWS)],
  });
  load().then(() => {
    // The widget finds its elements by id, and a row that was removed may come back.
    if (!holder.isConnected) return tables.delete(holder);
    const spare = holder.parentElement?.appendChild(make("input", { type: "hidden", id: `${holder.id}-data` }));
    const { reactJsonForm } = /** @type {any} */ (window);
    widget = /** @type {Widget} */ (reactJsonForm.createForm({ containerId: holder.id, dataInputId: spare.id, schema, data: [] }));
    widget.addEventListener("change", take);
    return draw();
  });
}

/** @param {ParentNode} root */
export function mountTables(root) {
  for (const holder of tablesIn(root).filter((one) => !tables.has(one))) mount(holder);
}

/**
 * Show these messages at their cells, in place of any earlier ones.
 * @type {(root: ParentNode, messages: Map<string, string>) => void}
 */
export function markCells(root, messages) {
  for (const table of tablesIn(root).flatMap((holder) => tables.get(holder) ?? [])) {
    if (!table.errors.size && !messages.size) continue;
    table.errors.clear();
    messages.forEach((message, name) => table.errors.set(name, message));
    table.draw();
  }
}

on("fields-added", "form", mountTables);

addEventListener("click", (event) => {
  const button = event.target instanceof Element && event.target.closest(".table button");
  const verb = button && Object.entries(VERBS).find(([name]) => button.classList.contains(name))?.[1];
  if (!verb || !(button instanceof HTMLElement)) return;
  event.stopPropagation();
  act(button, verb);
}, true);
