// A date and time as two boxes. The browser's one box hides a date until its time is typed too,
// so that date could be neither kept in a draft nor refused by name.

/** The form posts `DATE` + `T` + `TIME`, as the one box would. The server refuses either half alone. */
const JOINT = "T";

/**
 * @param {Element} moment
 * @returns {HTMLInputElement[]} Its date box, its time box, the box that they replace, and what is posted.
 */
const inputsOf = (moment) => [...moment.querySelectorAll("input")];

/**
 * One half, and its name. As a label's text, that name would make a search by the field's label ambiguous.
 * @param {HTMLInputElement} whole
 * @param {"date" | "time"} type
 */
function half(whole, type) {
  const title = `${whole.parentElement?.querySelector("label")?.textContent}: ${type}`;
  const name = Object.assign(document.createElement("span"), { id: `${whole.id}-${type}`, title, hidden: true });
  const box = Object.assign(document.createElement("input"), { type, ariaRequired: whole.ariaRequired });
  box.setAttribute("aria-labelledby", name.id);
  return [name, box];
}

/**
 * Show what the form will post.
 * @param {Element} moment
 */
export function showMoment(moment) {
  const [date, time, whole, posted] = inputsOf(moment);
  [date.value, time.value = ""] = posted.value.split(JOINT);
  whole.value = date.value && time.value ? posted.value : "";
}

/**
 * The field's own box stays, out of sight, so that a program which finds it by its label can still fill it.
 * @param {HTMLInputElement} whole
 */
export function splitMoment(whole) {
  const halves = [...half(whole, "date"), ...half(whole, "time")];
  const moment = Object.assign(document.createElement("div"), { className: "moment" });
  const posted = Object.assign(document.createElement("input"), { type: "hidden", name: whole.name, value: whole.value });
  moment.setAttribute("role", "group");
  moment.setAttribute("aria-describedby", whole.getAttribute("aria-describedby") ?? "");
  whole.replaceWith(moment);
  moment.append(...halves, whole, posted);
  const [date, time] = inputsOf(moment);
  Object.assign(whole, { tabIndex: -1, ariaHidden: "true" }).removeAttribute("name");
  whole.addEventListener("focus", () => date.focus());
  moment.addEventListener("input", (event) => {
    if (event.target === whole) {
      posted.value = whole.value;
      return showMoment(moment);
    }
    posted.value = date.value || time.value ? date.value + JOINT + time.value : "";
    whole.value = date.value && time.value ? posted.value : "";
  });
  showMoment(moment);
}
