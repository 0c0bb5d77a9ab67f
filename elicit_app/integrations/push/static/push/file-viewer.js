// An iPhone's installed app has no Back button, so a file that replaced the page would leave no way out.
import { fromHTML } from "../elicit/js/dom.js";

const VIEWER = `<dialog aria-labelledby="viewed-name">
  <div class="stack">
    <b id="viewed-name" dir="ltr"></b>
    <img alt="" hidden>
    <p class="muted" role="status">Fetching it…</p>
    <form method="dialog" class="row">
      <button>Close</button>
      <button type="button" class="primary" disabled>Save or share</button>
    </form>
  </div>
</dialog>`;

/** @param {HTMLAnchorElement} link */
async function view(link) {
  const dialog = /** @type {HTMLDialogElement} */ (fromHTML(VIEWER));
  /** @type {(selector: string) => HTMLElement} */
  const part = (selector) => /** @type {HTMLElement} */ (dialog.querySelector(selector));
  const name = (link.closest("li") ?? link).querySelector(".file-name")?.textContent ?? link.textContent ?? "";
  const closing = new AbortController();
  dialog.addEventListener("close", () => {
    closing.abort();
    dialog.remove();
  });
  Object.assign(part("b"), { textContent: name }).style.overflowWrap = "anywhere";
  document.body.appendChild(dialog).showModal();

  const fetched = await fetch(link.href, { headers: { Accept: "application/json" }, signal: closing.signal }).catch(() => null);
  const content = fetched?.ok && (await fetched.blob().catch(() => null));
  if (!content) {
    part("p").textContent = "This file could not be fetched. Close this, and try again.";
    return;
  }
  part("p").hidden = true;
  if (!link.hasAttribute("download") && content.type.startsWith("image/")) {
    Object.assign(part("img"), { src: link.href, hidden: false }).style.maxWidth = "100%";
  }
  const files = [new File([content], name, { type: content.type })];
  // It is refused when the person closes the sheet.
  Object.assign(part(".primary"), { disabled: false, onclick: () => navigator.share({ files }).catch(console.warn) });
}

// Only Apple's browsers have `standalone`, and a Mac has no touch screen.
if ("standalone" in navigator && navigator.standalone && navigator.maxTouchPoints) {
  addEventListener("click", (event) => {
    const link = event.target instanceof Element && event.target.closest("a");
    if (!link || event.defaultPrevented || link.origin !== location.origin || !link.pathname.includes("/files/")) return;
    event.preventDefault();
    view(link);
  });
}
