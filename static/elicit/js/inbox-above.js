// A card of higher priority goes above the others, and the page holds still for it. If that hides it, a button says so.
import { mayBePointing, turnTo } from "./still.js";
import { elements, isLegible, scroller, WAITING } from "./view.js";

const button = /** @type {HTMLElement} */ (document.getElementById("to-above"));
/** Cards that arrived out of sight, until they have been in it. @type {Set<string>} */
let unseen = new Set();

/** @param {HTMLElement} card */
const isUrgent = (card) => card.dataset.priority === "urgent";

/** @param {HTMLElement} card */
const isAbove = (card) => card.getBoundingClientRect().top < scroller.getBoundingClientRect().top && !isLegible(card);

const missed = () => elements(WAITING).filter((card) => (isUrgent(card) || unseen.has(card.id)) && isAbove(card));

function showButton() {
  const cards = missed();
  const urgent = cards.filter(isUrgent).length;
  unseen = new Set(cards.map((card) => card.id));
  button.hidden = !cards.length;
  button.classList.toggle("urgent", urgent > 0);
  button.textContent = urgent ? `${urgent} urgent above` : `${cards.length} new above`;
}

function turnToFirst() {
  const item = missed()[0]?.parentElement;
  if (item) turnTo(item, "top");
}

function isBusy() {
  const isWriting = document.activeElement?.matches(".card :is(input, textarea, select)");
  return isWriting || mayBePointing() || !document.getElementById("bulk")?.hidden;
}

/**
 * Someone who was at the top, and is busy with nothing, is shown them at once.
 * @type {(arrivedIds: string[], wasAtTop: boolean) => void}
 */
export function showArrivals(arrivedIds, wasAtTop) {
  for (const id of arrivedIds) unseen.add(id);
  if (arrivedIds.length && wasAtTop && !isBusy()) turnToFirst();
  showButton();
}

export function startAbove() {
  button.addEventListener("click", turnToFirst);
  scroller.addEventListener("scroll", showButton);
}
