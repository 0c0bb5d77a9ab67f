// Plain forms, in the chat and the admin: one post at a time, and a reply that opens where the person was.
// The server carries out a repeated post once whatever happens here (http/once.py).

/** After this long without a reply, the person may have stopped the page, and may send it again. */
const PATIENCE_MS = 15000;
/** For this long after a reply appears, a tap in the same spot is taken to be the second of two. */
const SECOND_TAP_MS = 1000;
const STORED_AS = "elicit:posted";

/**
 * @typedef {object} Press The button that sent the last post.
 * @property {number} at
 * @property {{left: number, right: number, top: number, bottom: number}} box
 * @property {string} meaning
 * @property {string} place The `data-place` around it, or nothing.
 * @property {number} placeTop
 */

/** @type {Map<HTMLFormElement, () => void>} The forms that are being sent, and how to free each. */
const sending = new Map();

/** @param {HTMLButtonElement | HTMLInputElement} button */
function meaningOf(button) {
  return [button.form?.getAttribute("action"), button.name, button.value, button.textContent].join();
}

/**
 * @param {unknown} element
 * @returns {element is HTMLButtonElement | HTMLInputElement}
 */
function posts(element) {
  const isControl = element instanceof HTMLButtonElement || element instanceof HTMLInputElement;
  return isControl && element.type === "submit" && element.form?.getAttribute("method") === "post";
}

/** @param {HTMLButtonElement | HTMLInputElement} button */
function remember(button) {
  const place = button.closest("[data-place]");
  /** @type {Press} */
  const press = {
    at: Date.now(),
    box: button.getBoundingClientRect(),
    meaning: meaningOf(button),
    place: place?.getAttribute("data-place") ?? "",
    placeTop: place?.getBoundingClientRect().top ?? 0,
  };
  try {
    sessionStorage.setItem(STORED_AS, JSON.stringify(press));
  } catch {
    // Storage can be forbidden. The reply then opens at its top.
  }
}

/** @returns {Press | null} */
function recall() {
  try {
    const press = JSON.parse(sessionStorage.getItem(STORED_AS) ?? "null");
    sessionStorage.removeItem(STORED_AS);
    return press && Date.now() - press.at < PATIENCE_MS ? press : null;
  } catch {
    return null;
  }
}

/** @param {SubmitEvent} event */
function send(event) {
  const { target: form, submitter: button } = event;
  if (event.defaultPrevented || !(form instanceof HTMLFormElement) || !posts(button)) return;
  // A preview and a download leave this page in place, so nothing would end their sending.
  if (button.formTarget || String(new FormData(form).get("action")).startsWith("export_")) return;
  if (sending.has(form)) return event.preventDefault();
  // Not `disabled`, which would drop the button's own value from the post, and the focus with it.
  button.toggleAttribute("data-posting", true);
  button.ariaBusy = "true";
  const timer = setTimeout(free, PATIENCE_MS);
  sending.set(form, free);
  remember(button);

  function free() {
    clearTimeout(timer);
    button?.removeAttribute("data-posting");
    button?.removeAttribute("aria-busy");
    sending.delete(/** @type {HTMLFormElement} */ (form));
  }
}

/** After Back, a browser may show the very page that was left. What is sent from it then is meant. */
function renew() {
  for (const free of sending.values()) free();
  for (const ticket of document.querySelectorAll('input[name="_once"]')) {
    ticket.setAttribute("value", crypto.getRandomValues(new Uint32Array(4)).join("-"));
  }
}

/**
 * Scroll so that the first element with the same `data-place` lies where the pressed one did.
 * @param {Press} press
 */
function keepPlace(press) {
  const place = document.querySelector(`[data-place="${press.place}"]`);
  place?.closest(".scroller")?.scrollBy(0, place.getBoundingClientRect().top - press.placeTop);
}

/** Focus the first refused field, or else the error or the secret that the post led to. */
function showOutcome() {
  const invalid = document.querySelectorAll(':is(.settings, form[method=post]) [aria-invalid="true"]');
  const field = [...invalid].find((one) => one.getClientRects().length);
  const outcome = field ?? document.querySelector("form[method=post] :is(p.error, .errornote), [data-outcome]");
  if (!(outcome instanceof HTMLElement)) return;
  if (!field) outcome.tabIndex = -1;
  outcome.focus({ preventScroll: true });
  document.getElementById(`${outcome.id}_error`)?.scrollIntoView({ block: "nearest" });
  outcome.scrollIntoView({ block: "nearest" });
}

/** @param {Element} button */
function sayIgnored(button) {
  document.getElementById("second-tap")?.remove();
  const note = document.createElement("p");
  Object.assign(note, { id: "second-tap", role: "alert", textContent: "Ignored: the page had just changed." });
  document.body.append(note);
  const { left, top } = button.getBoundingClientRect();
  note.style.left = `${Math.max(0, Math.min(left, innerWidth - note.offsetWidth - 16))}px`;
  note.style.top = `${Math.max(top, note.offsetHeight + 6)}px`;
  setTimeout(() => note.remove(), 3000);
}

/**
 * What now lies where the pressed button was, and would post something else or leave a secret behind.
 * @param {Press} press
 */
function usurpers({ box, meaning }) {
  return [...document.querySelectorAll("button, input, [data-outcome] a")].filter((control) => {
    if (!control.matches("a") && !(posts(control) && meaningOf(control) !== meaning)) return false;
    const { left, right, top, bottom } = control.getBoundingClientRect();
    return left < box.right && right > box.left && top < box.bottom && bottom > box.top;
  });
}

/** @param {MouseEvent} event */
function ignoreSecondTap(event) {
  const button = guarded.find((one) => event.composedPath().includes(one));
  // A key press also makes a click, with no `detail`, but it is aimed by the focus.
  if (!button || !event.detail) return;
  event.preventDefault();
  sayIgnored(button);
}

function arrive() {
  if (lastPress) keepPlace(lastPress);
  showOutcome();
  if (lastPress) guarded = usurpers(lastPress);
}

const lastPress = recall();
/** @type {Element[]} */
let guarded = [];
let isInUse = false;

// This makes the entry in the history a GET, so that Reload and Back do not offer to post again.
const address = document.querySelector("[data-address]")?.getAttribute("data-address");
history.replaceState(history.state, "", address ?? location.href);

for (const type of ["pointerdown", "keydown", "wheel"]) addEventListener(type, () => (isInUse = true), { once: true });
addEventListener("submit", send);
addEventListener("click", ignoreSecondTap, { capture: true });
addEventListener("pageshow", (event) => event.persisted && renew());
arrive();
addEventListener("load", () => {
  // Other scripts have since filled in parts of the page. Someone who has begun to use it is left alone.
  if (!isInUse) arrive();
  setTimeout(() => (guarded = []), SECOND_TAP_MS);
});
