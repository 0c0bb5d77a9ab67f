// The few behaviours that native controls lack: list rows, rankings, searching and clearing options.
import { all, announce, isShown, on } from "./dom.js";
import { localNumber, localTime } from "./habits.js";
import { splitMoment } from "./moments.js";

export const changed = (element) => element.dispatchEvent(new Event("input", { bubbles: true }));

/** The radios or checkboxes of one choice, without those of any choice inside it. */
export const optionsOf = (field) => all(":scope > .options > .option > label > input", field);

function prepareTable(table) {
  const input = table.nextElementSibling;
  const columns = JSON.parse(table.dataset.schema).items.properties;
  const localised = (text) => JSON.stringify(JSON.parse(text, (key, value) => (columns[key]?.isNumber ? localNumber(value) : value)));
  input.value = localised(input.value);
  table.dataset.blank = localised(table.dataset.blank);
}

/** Show what has just been drawn by the browser's habits, before anything in it can be taken for an edit. */
export function prepareFields(root) {
  for (const input of all("[data-time]", root)) input.value = input.dataset.time && localTime(input.dataset.time);
  for (const input of all("input.number", root)) input.value = localNumber(input.value);
  all(".field > [type=datetime-local]", root).forEach(splitMoment);
  all(".table", root).forEach(prepareTable);
  all(".ranks", root).forEach(markDropped);
}

export function setEntries(list, values) {
  const entries = list.querySelector(".entries");
  const model = entries.firstElementChild;
  const rows = (values.length ? values : [""]).map((value, index) => {
    const row = model.cloneNode(true);
    row.querySelector(".error")?.remove();
    Object.assign(row.querySelector("input"), { value, ariaInvalid: null, ariaLabel: `${list.dataset.label} ${index + 1}` });
    return row;
  });
  entries.replaceChildren(...rows);
}

/** Replace `count` rows, starting at `index`, with `values`. */
function splice(list, index, count, values) {
  const current = all(".entry input", list).map((input) => input.value);
  current.splice(index, count, ...values);
  setEntries(list, current);
  all(".entry input", list).at(Math.max(0, index + values.length - 1)).focus();
  changed(list);
}

const rowIndex = (element) => [...element.closest(".entries").children].indexOf(element.closest(".entry"));

export const addEntryAfter = (input) => splice(input.closest(".list"), rowIndex(input) + 1, 0, [""]);

on("click", ".list > .add", (button) => addEntryAfter(all(".entry input", button.parentElement).at(-1)));
on("click", ".entry .remove", (button) => splice(button.closest(".list"), rowIndex(button), 1, []));
on("paste", ".entry input", (input, event) => {
  // An input would run pasted lines together.
  const lines = event.clipboardData.getData("text").split(/[\r\n]+/).filter((line) => line.trim());
  if (lines.length < 2) return;
  event.preventDefault();
  splice(input.closest(".list"), rowIndex(input), 1, [input.value, ...lines].filter(Boolean));
});

export function markDropped(ranks) {
  const kept = Number(ranks.dataset.kept) || Infinity;
  [...ranks.children].forEach((row, index) => row.classList.toggle("dropped", index >= kept));
}

export function moveRank(row, direction) {
  // The neighbour moves, not the row, so that focus stays where it is.
  if (direction === "up" && row.previousElementSibling) row.after(row.previousElementSibling);
  if (direction === "down" && row.nextElementSibling) row.before(row.nextElementSibling);
  markDropped(row.parentElement);
  announce(`${row.querySelector(".option-name").textContent} is number ${[...row.parentElement.children].indexOf(row) + 1}`);
  changed(row);
}

on("click", "[data-moves]", (button) => moveRank(button.closest("li"), button.dataset.moves));

on("click", ".clear", (button) => {
  const options = optionsOf(button.closest(".choice"));
  for (const input of options) input.checked = false;
  options.find(isShown)?.focus();
  changed(button);
});

const searchable = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase().replaceAll("ß", "ss").replaceAll("ı", "i").replace(/[\s_\-/.,:]+/g, "");

export const isFound = (input, filter) => searchable(input.parentElement.textContent).includes(searchable(filter.value));

on("input", ".filter", (filter) => {
  for (const input of optionsOf(filter.parentElement)) {
    // A picked option stays in sight: it is going to be sent.
    input.closest(".option").hidden = !input.checked && !isFound(input, filter);
  }
});
