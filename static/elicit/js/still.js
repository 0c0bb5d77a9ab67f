// Keeps the page still while cards come and go. An item that shrinks keeps its room until giving it up moves no target.
import { look, msUntilQuiet, wouldIntrude } from "./pointer-gate.js";
import { closest, controlsInView, DECIDING, elements, isInView, isLegible, isWhollyInView, PENDING, scroller } from "./view.js";

// A mouse that moved this recently may be on its way to a button.
const TRAVEL_MS = 1500;
const AFTER_SCROLL_MS = 300;
const NEARLY = 60;
const MARGIN = 8;
const NUDGE = 8;
// Room above an item for the last answer, so that the person sees what it was.
const LEAD = 96;

// Empty room at the end, so that the page need not scroll back when something shrinks.
const spare = scroller.appendChild(Object.assign(document.createElement("div"), { id: "spare" }));

/** @type {{x: number, y: number, at: number} | null} */
let mouse = null;
let timer = 0;
let tidiedAt = 0;
let keyedAt = 0;
let pressedAt = -Infinity;

addEventListener("pointermove", (event) => {
  mouse = event.pointerType === "touch" ? null : { x: event.clientX, y: event.clientY, at: performance.now() };
});
addEventListener("pointerdown", () => (pressedAt = performance.now()));
addEventListener("keydown", () => (keyedAt = performance.now()));
document.documentElement.addEventListener("pointerleave", () => (mouse = null));

/** @param {string} selector */
const hovered = (selector) => mouse && closest(document.elementFromPoint(mouse.x, mouse.y), selector);

const typingIn = () => closest(document.activeElement, `${PENDING} :is(input, textarea, select)`);

/** @param {Element} element */
const topOf = (element) => element.getBoundingClientRect().top;

/** What the person may be aiming at or reading, the likeliest first. */
function targets() {
  const likely = [hovered(".scroller :is(a, button, label, summary)"), hovered(PENDING), typingIn()];
  const found = [...likely, ...controlsInView(), ...elements(PENDING), hovered(".item")];
  return found.filter((element) => element !== null).filter(isInView);
}

/**
 * What to hold still while a card's fields change. Holding its buttons would push its question out of sight.
 * @param {HTMLElement} card
 */
export function anchorForFields(card) {
  const wouldHoldButtons = elements(DECIDING, card).includes(targets()[0]);
  return typingIn() ?? (wouldHoldButtons && isLegible(card) ? card : undefined);
}

/** Whether scrolling now could take something from under the person's hand. */
export const mayBeAiming = () => Boolean(closest(document.activeElement, PENDING)) || mayBePointing();

/** The same, for the mouse or a finger alone. */
export function mayBePointing() {
  // A mouse is only parked once the hand has gone to the keyboard.
  if (mouse && mouse.at >= keyedAt) {
    const isMoving = performance.now() - mouse.at < TRAVEL_MS;
    return Boolean(hovered(PENDING) || (isMoving && (controlsInView().length || hovered(".scroller :is(a, summary)"))));
  }
  if (!controlsInView().length) return false;
  // A finger cannot be seen coming, unless it is busy with the keyboard.
  return matchMedia("(any-pointer: coarse)").matches && !mouse && !closest(document.activeElement, "#composer");
}

/** For how many more milliseconds a hand that was busy may be on its way to any of the buttons in view. */
export const msUntilAtRest = () => Math.max(0, Math.max(pressedAt, mouse?.at ?? -Infinity) + TRAVEL_MS - performance.now());

/** Room that is only being kept does not count as more to read. */
export function isAtBottom(allowance = 0) {
  const bottoms = elements(".item:last-child > *").map((part) => part.getBoundingClientRect().bottom);
  return Math.max(...bottoms) - scroller.getBoundingClientRect().bottom < NEARLY + allowance;
}

/**
 * Scroll there, with as much empty room at the end as that takes.
 * @param {number} top
 */
function scrollTo(top) {
  const ends = elements(":scope > :not(#stamp, #spare)").map((part) => part.offsetTop + part.offsetHeight);
  // Those are rounded, and with a pixel too little the page would creep at each change.
  const room = top > 0 ? top + scroller.clientHeight - Math.max(...ends) + 1 : 0;
  spare.style.height = `${Math.max(0, Math.ceil(room))}px`;
  scroller.scrollTop = top;
}

/**
 * Make a change, and scroll so that the first anchor to survive it has not moved. Gives whether none has.
 * @type {(anchors: HTMLElement[], change: () => void) => boolean}
 */
function anchored(anchors, change) {
  const before = anchors.map((anchor) => ({ anchor, top: topOf(anchor) }));
  const scrolled = scroller.scrollTop;
  change();
  const kept = before.filter(({ anchor }) => anchor.offsetParent);
  scrollTo(kept.length ? scroller.scrollTop + topOf(kept[0].anchor) - kept[0].top : scrolled);
  return kept.every(({ anchor, top }) => Math.abs(topOf(anchor) - top) <= 1);
}

/** @param {() => void} change */
function byPage(change) {
  look();
  change();
  look(true);
  tidyIn(msUntilQuiet());
}

/**
 * Make a change without moving what the person is busy with, or else `anchor`.
 * @type {(change: () => void, anchor?: HTMLElement) => void}
 */
export function steadily(change, anchor) {
  byPage(() => {
    const items = elements(".item").filter(isInView);
    const heights = items.map((item) => item.getBoundingClientRect().height);
    items.forEach((item, index) => (item.style.minHeight = `${heights[index]}px`));
    anchored([...(anchor ? [anchor] : []), ...targets(), ...items], change);
  });
}

/**
 * Put a note in an item's place, until its room can go.
 * @type {(item: HTMLElement, note: string) => void}
 */
export function retire(item, note) {
  steadily(() => {
    item.classList.add("retired");
    item.textContent = note;
  });
}

/**
 * Remove an item, and leave its room to the one above.
 * @param {HTMLElement} item
 */
export function remove(item) {
  steadily(() => {
    const above = item.previousElementSibling;
    if (above instanceof HTMLElement && isInView(item)) above.style.minHeight = `${item.getBoundingClientRect().bottom - topOf(above)}px`;
    item.remove();
  });
}

/**
 * Within `steadily`: move a new last item up into the room kept above it, unless a control would come under a finger.
 * @param {HTMLElement} item
 */
export function closeUp(item) {
  const above = item.previousElementSibling;
  if (!(above instanceof HTMLElement) || item.nextElementSibling) return;
  const { minHeight } = above.style;
  above.style.minHeight = "";
  if (elements(DECIDING, item).some((control) => wouldIntrude(control, 0))) above.style.minHeight = minHeight;
}

const roomy = () => elements('li[style*="min-height"], .item.retired');

/** @param {HTMLElement} item */
function fillsItsRoom(item) {
  const bottoms = elements(":scope > *", item).map((part) => part.getBoundingClientRect().bottom);
  return Math.max(...bottoms) >= item.getBoundingClientRect().bottom - 1;
}

/** @param {HTMLElement} item */
function giveUpRoom(item) {
  item.style.minHeight = "";
  item.hidden = item.matches(".retired");
}

/** @param {number} ms */
function tidyIn(ms) {
  clearTimeout(timer);
  timer = setTimeout(tidy, ms);
}

function tidy() {
  look();
  if (msUntilQuiet()) return tidyIn(msUntilQuiet());
  const aimedAt = targets();
  const anchors = aimedAt.length ? aimedAt : elements(".item:not(.retired)").filter(isInView).slice(0, 1);
  // Most items fill their room, and letting go of that moves nothing.
  for (const item of roomy().filter(fillsItsRoom)) giveUpRoom(item);
  for (const item of roomy()) {
    const [{ minHeight }, top] = [item.style, scroller.scrollTop];
    if (anchored(anchors, () => giveUpRoom(item))) continue;
    item.style.minHeight = minHeight;
    item.hidden = false;
    scrollTo(top);
  }
  for (const item of elements(".item.retired[hidden]")) item.remove();
  if (elements(PENDING).some(isInView)) scrollTo(scroller.scrollTop);
  else spare.style.height = "";
  look(true);
  tidiedAt = scroller.scrollTop;
}

// Tidying scrolls too, and must not set itself off again.
scroller.addEventListener("scroll", () => scroller.scrollTop === tidiedAt || tidyIn(AFTER_SCROLL_MS));

/**
 * Scroll a part of a card into view, by as little as will do.
 * @param {HTMLElement} part
 */
export const reveal = (part) => byPage(() => part.scrollIntoView({ block: "nearest" }));

/**
 * Scroll an item into view near one edge, and so that no control comes under a finger.
 * @type {(item: HTMLElement, edge: "top" | "bottom") => void}
 */
export function turnTo(item, edge) {
  if (isWhollyInView(item)) return;
  byPage(() => {
    roomy().forEach(giveUpRoom);
    const highest = Math.max(0, item.offsetTop - MARGIN);
    const lowest = Math.min(highest, Math.max(0, item.offsetTop + item.offsetHeight + 2 * MARGIN - scroller.clientHeight));
    const wanted = edge === "top" ? Math.min(highest, Math.max(lowest, item.offsetTop - LEAD)) : lowest;
    const steps = Array.from({ length: (highest - lowest) / NUDGE + 1 }, (_, step) => lowest + step * NUDGE);
    const reach = scroller.clientHeight;
    const controls = elements(DECIDING).filter((control) => control.offsetParent && Math.abs(topOf(control) - topOf(item)) < reach);
    const choices = [wanted, ...steps].map((top) => ({
      top,
      intruders: controls.filter((control) => wouldIntrude(control, scroller.scrollTop - top)).length,
    }));
    choices.sort((a, b) => a.intruders - b.intruders || Math.abs(a.top - wanted) - Math.abs(b.top - wanted));
    scrollTo(choices[0].top);
  });
}
