// The one question that the composer answers, its mark, and the gate for what is typed there.
import { REFUSALS } from "./bubble.js";
import { directionOf } from "./directions.js";
import { isEdited } from "./entered.js";
import { Gate } from "./gate.js";
import { cardMeantBy, elements, isDealtWith, isLegible, meaningOf, PENDING, scroller, WAITING } from "./view.js";

/**
 * How things stood when the person began to type.
 * @typedef {object} Aim
 * @property {{id: string, meaning: string} | null} question The target, if there was one.
 * @property {number} startedAt
 * @property {boolean} isRetry Whether they have since been told why it was held back.
 * @property {boolean} mayBeAnswer Whether any question was waiting.
 */

// A reply is aimed from its first keystroke, and takes an Enter after that.
const gate = new Gate({ settle: 250, linger: 1000, pause: 1000 });
const MARK = { left: 0, top: 0, right: 1, bottom: 1 };
// For this long after the last question has gone, a `y` is more likely a repeat than a message.
const ECHO_MS = 2000;
// Questions that look alike mostly differ at the end, so this much of the end is never cut.
const TAIL = 20;

export const ALREADY_CLOSED = "Not sent: the question that this was for has already closed.";

const line = /** @type {HTMLElement} */ (document.getElementById("target"));
/** @type {Set<string>} */
const dismissed = new Set();
/** @type {HTMLElement | null} */
let target = null;
/** @type {{card: HTMLElement, leftAt: number} | null} */
let former = null;

const targetMeaning = () => (target ? meaningOf(target) : "");
const targetQuestion = () => target && { id: target.id, meaning: meaningOf(target) };
const waiting = () => elements(WAITING).filter((card) => !dismissed.has(card.id));

/**
 * Whether someone else has written in the chat since this question, so that a reply could be to that.
 * @param {HTMLElement} card
 */
const isTalkedOver = (card) => elements(`#${card.id}, .item:not(.own) .said > :is(.text:not(.muted), .attachments)`).at(-1)?.id !== card.id;

/**
 * Whether the last words on a card ask something else, such as "Shall I back it up first?".
 * @param {HTMLElement} card
 */
const endsInAnotherQuestion = (card) => /[?？؟]\s*$/.test(elements(".thread .text", card).at(-1)?.textContent ?? "");

/** The newest open question, if it waits for this person and can be read. */
function findTarget() {
  const card = elements(`${PENDING}:not([data-voted])`).at(-1);
  if (!card || !waiting().includes(card) || !isLegible(card)) return null;
  return isTalkedOver(card) || endsInAnotherQuestion(card) ? null : card;
}

/** @param {HTMLElement} card */
export const isFilledIn = (card) => isEdited(card.querySelector("form.answer"));

/** @param {HTMLElement | null} card */
function mark(card) {
  for (const other of elements(".card.targeted")) if (other !== card) other.classList.remove("targeted");
  line.hidden = !card;
  if (!card) return;
  card.classList.add("targeted");
  const { replies = "" } = card.dataset;
  const [keys] = elements(".target-keys", line);
  const words = replies.split(" ").filter(Boolean);
  keys.replaceChildren(...words.map((word) => Object.assign(document.createElement("kbd"), { textContent: word })));
  keys.dataset.verb = words.length ? (replies === "n" ? "declines" : "answers") : "Can answer";
  showGist(card);
}

/** @param {HTMLElement} card */
function showGist({ dataset: { gist = "" } }) {
  const [name, head, tail] = elements(".target-question, .target-question > span", line);
  name.title = gist;
  name.dir = directionOf(gist);
  // It stays whole if it fits: a cut parts joined letters, and can reorder words of mixed directions.
  [head.dataset.text, tail.dataset.text] = ["", gist];
  if (name.scrollWidth <= name.clientWidth) return;
  const letters = [...gist];
  head.dataset.text = letters.slice(0, -TAIL).join("");
  tail.dataset.text = letters.slice(-TAIL).join("");
}

function retarget(now = performance.now()) {
  const next = findTarget();
  if (target && next !== target) former = { card: target, leftAt: now };
  // After their own answer, the person expects the mark to move on.
  if (target && next !== target && isDealtWith(document.getElementById(target.id))) gate.forget();
  target = next;
  gate.observe([{ meaning: targetMeaning(), place: MARK, isInView: Boolean(target) }], now);
  // What is typed below would pass over what was entered on the card itself.
  const takesReplies = target && (target.dataset.replies || target.dataset.textAnswer) && !isFilledIn(target);
  mark(takesReplies ? target : null);
}

export const currentTarget = () => target;

export const newestWaiting = () => target ?? elements(WAITING).at(-1);

/** Whether another question was the target a moment ago. */
export const hasJustChanged = () => gate.traces(performance.now()).some(({ meaning }) => cardMeantBy(meaning) !== target);

export function dismissTarget() {
  for (const card of waiting()) dismissed.add(card.id);
  gate.forget();
  retarget();
  former = null;
}

/** @returns {Aim} */
export function takeAim() {
  retarget();
  const startedAt = performance.now();
  const mayBeRepeat = former !== null && startedAt - former.leftAt < ECHO_MS && !isTalkedOver(former.card);
  const mayBeAnswer = waiting().length > 0 || mayBeRepeat;
  return { question: targetQuestion(), startedAt, isRetry: false, mayBeAnswer };
}

/** @returns {Aim} */
export const aimAtNothing = () => ({ ...takeAim(), question: null });

/** @param {Aim} aim */
export const cardAimedAt = ({ question }) => question && document.getElementById(question.id);

/**
 * The aim of another Enter, after a refusal has been shown. It never passes to another question.
 * @type {(aim: Aim) => Aim}
 */
export function aimAgain(aim) {
  retarget();
  gate.pause(targetMeaning(), performance.now());
  const question = cardAimedAt(aim) === target ? targetQuestion() : aim.question;
  return { ...aim, question, isRetry: true };
}

/** @param {Aim} aim */
export const isAimedAtTarget = (aim) => target !== null && aim.question?.meaning === meaningOf(target);

/** Whether a refusal was shown too recently to have been read. */
export const isPaused = () => gate.readyAt(targetMeaning()) > performance.now();

/**
 * Why a reply with this aim cannot answer the target, or "" if it can.
 * @param {Aim} aim
 */
export function refusalOf(aim) {
  retarget();
  const now = performance.now();
  const aimedAt = cardAimedAt(aim);
  if (!aimedAt) return "Not sent: no question was marked when you began to type.";
  if (!aimedAt.matches(PENDING)) return ALREADY_CLOSED;
  if (aimedAt !== target) return "Not sent: the question that this was for is no longer the marked one.";
  if (!isAimedAtTarget(aim)) return "Not sent: the words on this card have changed. Read it again.";
  const refusal = gate.judge(targetMeaning(), aim.isRetry ? now : aim.startedAt, now);
  return refusal ? REFUSALS[refusal] : "";
}

export function startTargeting() {
  // What came with the page did not arrive under anyone's fingers.
  retarget(-Infinity);
  for (const type of ["scroll", "input", "card-shown", "item-shown"]) scroller.addEventListener(type, () => retarget());
  new ResizeObserver(() => retarget()).observe(scroller);
  new ResizeObserver(() => target && showGist(target)).observe(line);
  document.addEventListener("visibilitychange", () => retarget());
}
