// The few behaviours that native controls lack: list rows, rankings, searching and clearing options.
import { all, announce, isShown, on } from "./dom.js";
import { splitMoment } from "./moments.js";
import { inLocalTime, localInputValue } from "./times.js";

export const changed = (element) => element.dispatchEvent(new Event("input", { bubbles: true }));

/** The radios or checkboxes of one choice, without those of any choice inside it. */
export const optionsOf = (field) => all(":scope > .options > .option > label > input", field);

/** Hold its rows as the widget will once it has loaded, so that loading is not taken for an edit. */
function prepareTable(table) {
  const input = table.nextElementSibling;
  input.value = JSON.stringify(inLocalTime(JSON.parse(table.dataset.schema), JSON.parse(input.value)));
}

export function prepareFields(form) {
  for (const input of all("[data-instant]", form)) input.value = localInputValue(input.dataset.instant);
  all(".field > [type=datetime-local]", form).forEach(splitMoment);
  for (const table of all(".table", form)) prepareTable(table);
  all(".ranks", form).forEach(markDropped);
}

export function setEntries(list, values) {
  const entries = list.querySelector(".entries");
  const model = entries.firstElementChild;
  const rows = (values.length ? values : [""]).map((value, index) => {
    const row = model.cloneNode(true);
    Object.assign(row.querySelector("input"), { value, ariaLabel: `${list.dataset.label} ${index + 1}` });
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

const searchable = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase().trim();

export const isFound = (input, filter) => searchable(input.parentElement.textContent).includes(searchable(filter.value));

on("input", ".filter", (filter) => {
  for (const input of optionsOf(filter.parentElement)) {
    // A picked option stays in sight: it is going to be sent.
    input.closest(".option").hidden = !input.checked && !isFound(input, filter);
  }
});
