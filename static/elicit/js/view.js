// What is where on the screen: the cards, their deciding controls, and the part of the page that scrolls.

export const scroller = /** @type {HTMLElement} */ (document.querySelector(".scroller"));

export const PENDING = '.card[data-status="PENDING"]';
/** A card that waits for this person. */
export const WAITING = `${PENDING}:has(> form.answer):not([data-voted], [data-snoozed])`;
/** A row of the inbox that does not show all that there is to approve. */
export const PARTIAL = ".folded[data-partial]";
/** A control whose press cannot be taken back, or leads to one. */
export const DECIDING = ".card :is([data-action], .send-now, .understand, [data-snooze], [data-unsnooze], [data-reassign], [data-come-back], [data-send-draft], [data-settle])";

// Less of something than this, in pixels, cannot be read.
const LINE = 20;

/** @type {(selector: string, root?: ParentNode) => HTMLElement[]} */
export const elements = (selector, root = scroller) =>
  [...root.querySelectorAll(selector)].filter((element) => element instanceof HTMLElement);

/** @type {(target: EventTarget | null, selector: string) => HTMLElement | null} */
export const closest = (target, selector) => (target instanceof Element ? target.closest(selector) : null);

/** @param {Element} element */
export const cardOf = (element) => /** @type {HTMLElement} */ (closest(element, ".card"));

/** @param {Element} element */
function heightInView(element) {
  const [box, frame] = [element, scroller].map((one) => one.getBoundingClientRect());
  return Math.min(box.bottom, frame.bottom) - Math.max(box.top, frame.top);
}

/** @param {Element} element */
export const isInView = (element) => heightInView(element) > 0;

/** @param {Element} element */
export const isWhollyInView = (element) => heightInView(element) >= Math.max(1, element.clientHeight - 1);

/**
 * What must be in sight for an element to count as read: of a card, its row, its call or else its question.
 * @param {Element} element
 */
export const gistOf = (element) => element.querySelector(":scope.folded > .line, :scope > :is(.tool-call, .question)") ?? element;

/** @param {Element} element */
export function isLegible(element) {
  const words = gistOf(element);
  return !document.hidden && heightInView(words) >= Math.max(1, Math.min(words.clientHeight - 1, LINE));
}

export const controlsInView = () => elements(DECIDING).filter((control) => control.closest(PENDING) && isInView(control));

/**
 * Which question a card is, and with which words and fields. Its id comes first.
 * @param {HTMLElement} card
 */
export const meaningOf = (card) => `${card.id} ${card.dataset.revision} ${elements(":scope > form.answer", card)[0]?.dataset.redrawn}`;

/**
 * Its buttons now send something else, so a press that was already on its way must not count.
 * @param {HTMLElement} card
 */
export function renewMeaning(card) {
  const [form] = elements(":scope > form.answer", card);
  form.dataset.redrawn = String(Number(form.dataset.redrawn ?? 0) + 1);
}

/** @param {string} meaning */
export const cardMeantBy = (meaning) => document.getElementById(meaning.split(" ")[0]);

/**
 * Whether it was this person who dealt with a card.
 * @param {HTMLElement | null} card
 */
export const isDealtWith = (card) => Boolean(card?.matches("[data-mine], [data-voted], [data-snoozed]"));
