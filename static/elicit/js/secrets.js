// Boxes whose text is masked.
import { on } from "./dom.js";

on("click", ".unmask", (/** @type {HTMLElement} */ button) => {
  const box = /** @type {HTMLElement} */ (button.previousElementSibling);
  const isShown = button.ariaPressed !== "true";
  button.ariaPressed = String(isShown);
  if (box instanceof HTMLInputElement) box.type = isShown ? "text" : "password";
  else box.classList.toggle("masked", !isShown);
});

// A one-line box would drop the line breaks of a pasted key, unseen.
on("paste", "[data-secret] > input", (/** @type {HTMLInputElement} */ box, /** @type {ClipboardEvent} */ event) => {
  const text = event.clipboardData?.getData("text") ?? "";
  if (!/[\r\n]/.test(text.trim())) return;
  event.preventDefault();
  const area = document.createElement("textarea");
  for (const { name, value } of box.attributes) if (!["type", "value"].includes(name)) area.setAttribute(name, value);
  Object.assign(area, { className: box.type === "password" ? "long masked" : "long", spellcheck: false, value: box.value });
  area.setRangeText(text, box.selectionStart ?? 0, box.selectionEnd ?? 0, "end");
  box.replaceWith(area);
  area.focus();
  area.dispatchEvent(new Event("input", { bubbles: true }));
});
