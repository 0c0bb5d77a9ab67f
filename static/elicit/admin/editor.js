// The template editor.

/**
 * django-jsonform ties no label to its control, and names its buttons with arrows.
 * @param {Element} rows
 */
function nameParts(rows) {
  for (const control of rows.querySelectorAll(":is(input, select, textarea):not([type=checkbox], [type=hidden])")) {
    control.ariaLabel = control.closest(".rjf-form-row")?.querySelector("label")?.textContent ?? null;
  }
  for (const button of rows.querySelectorAll("button[title]:not(.rjf-add-button)")) {
    button.ariaLabel = button.getAttribute("title");
  }
}

for (const rows of document.querySelectorAll(".rows")) {
  new MutationObserver(() => nameParts(rows)).observe(rows, { childList: true, subtree: true });
  nameParts(rows);
}

// After a refused save, the stored card is not the one in the form.
/** @type {HTMLButtonElement | null} */ (document.querySelector("#preview:has(iframe:not([src])) button"))?.click();
