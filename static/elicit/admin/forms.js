// What the admin's pages share: Copy buttons, a picker's Find box, a form's version, and states that change.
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

/** Redraw only the parts that are still to change, so that a selected link stays selected. */
async function settle(wait = 1000) {
  const parts = document.querySelectorAll("[data-unsettled]");
  if (!parts.length) return;
  await new Promise((resolve) => setTimeout(resolve, wait));
  const html = await fetch(location.href).then((reply) => reply.text(), String);
  const page = new DOMParser().parseFromString(html, "text/html");
  for (const part of parts) part.replaceWith(page.getElementById(part.id) ?? part);
  await settle(Math.min(wait * 1.2, 60_000));
}

void settle();
