// An urgent card goes to the top, and the page holds still for it. So it can be out of sight, and this says so.
import { mayBeAiming, turnTo } from "./still.js";
import { elements, isLegible, scroller, WAITING } from "./view.js";

const URGENT = `${WAITING}[data-priority="urgent"]`;
const button = /** @type {HTMLElement} */ (document.getElementById("to-urgent"));

/** @param {HTMLElement} card */
const isAbove = (card) => card.getBoundingClientRect().top < scroller.getBoundingClientRect().top && !isLegible(card);

function showButton() {
  const count = elements(URGENT).filter(isAbove).length;
  button.hidden = !count;
  button.textContent = `${count} urgent above`;
}

function turnToFirst() {
  const item = elements(URGENT)[0]?.parentElement;
  if (item) turnTo(item, "top");
}

/**
 * Bring them into view for someone who was at the top, and is busy with nothing.
 * @type {(arrivedIds: string[], wasAtTop: boolean) => void}
 */
export function showUrgent(arrivedIds, wasAtTop) {
  const hasArrived = elements(URGENT).some((card) => arrivedIds.includes(card.id));
  if (hasArrived && wasAtTop && !mayBeAiming() && document.getElementById("bulk")?.hidden) turnToFirst();
  showButton();
}

export function startUrgent() {
  button.addEventListener("click", turnToFirst);
  scroller.addEventListener("scroll", showButton);
}
