// Boxes whose text is masked.
import { on } from "./dom.js";

on("click", ".unmask", (/** @type {HTMLElement} */ button) => {
  const box = /** @type {HTMLElement} */ (button.previousElementSibling);
  const isShown = button.ariaPressed !== "true";
  button.ariaPressed = String(isShown);
  if (box instanceof HTMLInputElement) box.type = isShown ? "text" : "password";
  else box.classList.toggle("masked", !isShown);
});

/**
 * A one-line box would drop the line breaks of a key, unseen. Gives the box that takes its place.
 * @param {HTMLInputElement} box
 */
export function allowLines(box) {
  const area = document.createElement("textarea");
  for (const { name, value } of box.attributes) if (!["type", "value"].includes(name)) area.setAttribute(name, value);
  Object.assign(area, { className: box.type === "password" ? "long masked" : "long", spellcheck: false, value: box.value });
  box.replaceWith(area);
  return area;
}

on("paste", "[data-secret] > input", (/** @type {HTMLInputElement} */ box, /** @type {ClipboardEvent} */ event) => {
  const text = event.clipboardData?.getData("text") ?? "";
  if (!/[\r\n]/.test(text.trim())) return;
  event.preventDefault();
  const { selectionStart, selectionEnd } = box;
  const area = allowLines(box);
  area.setRangeText(text, selectionStart ?? 0, selectionEnd ?? 0, "end");
  area.focus();
  area.dispatchEvent(new Event("input", { bubbles: true }));
});
