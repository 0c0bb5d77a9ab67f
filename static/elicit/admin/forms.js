// What the admin's pages share: Copy buttons, the box that narrows a picker, and a form's version.
import { on } from "../js/dom.js";

on("click", "[data-copies]", async (/** @type {HTMLElement} */ button) => {
  const source = /** @type {HTMLElement} */ (document.getElementById(button.dataset.copies ?? ""));
  getSelection()?.selectAllChildren(source);
  try {
    await navigator.clipboard.writeText(source.textContent ?? "");
    button.textContent = "Copied";
  } catch {
    // Over plain HTTP the clipboard is closed, and the selection has to do.
    button.textContent = "Now press Ctrl+C";
  }
});

on("input", ".picker > input", (/** @type {HTMLInputElement} */ box) => {
  const wanted = box.value.trim().toLocaleLowerCase();
  for (const row of box.parentElement?.querySelectorAll("label") ?? []) {
    row.hidden = !row.textContent?.toLocaleLowerCase().includes(wanted);
  }
});

on("keydown", ".picker > input", (/** @type {Element} */ _, /** @type {KeyboardEvent} */ event) => {
  if (event.key === "Enter") event.preventDefault();
});

// After Back, a browser draws the page anew and puts back what was typed. It puts the version back too
// only if that looks edited. Without it, old text would be saved as if it had been typed over the new.
on("input", "form:has([name=_version])", (/** @type {HTMLFormElement} */ form) => {
  const version = /** @type {HTMLTextAreaElement} */ (form.elements.namedItem("_version"));
  version.value = `${version.value.trim()} `;
});
