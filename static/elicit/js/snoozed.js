// The Snoozed page, kept in step with the inbox.
import { insist } from "./connection.js";
import { announce, showText } from "./dom.js";
import { request } from "./server.js";
import { showTimes } from "./times.js";

// After a press the rows keep still for this long, so that a second press cannot land on another row.
const STILL_MS = 1500;

/** @param {HTMLElement} list */
export function startSnoozed(list) {
  /** The server's rows, until they are shown. @type {string | null} */
  let unshown = null;
  let latest = 0;
  let sending = 0;
  let stillTimer = 0;
  let snoozedIds = "";

  function showIfFree() {
    if (unshown === null || sending || stillTimer) return;
    showRows(list, unshown);
    unshown = null;
  }

  function keepStill() {
    clearTimeout(stillTimer);
    stillTimer = setTimeout(() => {
      stillTimer = 0;
      showIfFree();
    }, STILL_MS);
  }

  async function refresh() {
    const turn = ++latest;
    const reply = await insist("/inbox/snoozed/rows");
    if (!reply.ok || turn !== latest) return;
    unshown = reply.body.html;
    showIfFree();
  }

  list.addEventListener("pointerdown", keepStill);
  list.addEventListener("click", async ({ target }) => {
    if (!(target instanceof HTMLButtonElement) || target.ariaDisabled) return;
    sending += 1;
    await bringBack(target);
    sending -= 1;
    keepStill();
    refresh();
  });
  document.addEventListener("inbox-changed", (event) => {
    const { snoozed, changed } = /** @type {CustomEvent} */ (event).detail;
    if (changed?.length !== 0 || snoozed.join() !== snoozedIds) refresh();
    snoozedIds = snoozed.join();
  });
}

/** @param {HTMLButtonElement} button */
async function bringBack(button) {
  const failure = button.nextElementSibling;
  button.ariaDisabled = "true";
  button.textContent = "Sending…";
  const reply = await request(button.dataset.bringsBack, {});
  button.ariaDisabled = reply.ok ? "true" : null;
  button.textContent = reply.ok ? "In your inbox" : "Bring back";
  showText(failure, reply.ok ? "" : reply.body.error.message);
  if (reply.ok) announce("It is back in your inbox.");
}

/**
 * A row that stays is not replaced, so it keeps its focus and any failure that it reports.
 * @param {HTMLElement} list
 * @param {string} html
 */
function showRows(list, html) {
  const holder = document.createElement("template");
  holder.innerHTML = html;
  const rows = [...holder.content.children];
  const hadFocus = list.contains(document.activeElement);
  for (const row of [...list.children]) {
    // One that was brought back is listed only if it has been snoozed again, and then needs a fresh button.
    if (!holder.content.getElementById(row.id) || row.querySelector("[aria-disabled]")) row.remove();
  }
  rows.forEach((fresh, position) => {
    const row = document.getElementById(fresh.id) ?? fresh;
    if (row !== fresh) row.querySelector(".small")?.replaceWith(fresh.querySelector(".small") ?? "");
    if (list.children[position] !== row) list.insertBefore(row, list.children[position] ?? null);
  });
  showTimes(list);
  if (hadFocus && !list.contains(document.activeElement)) list.parentElement?.focus({ preventScroll: true });
}
