// What a person has entered on a card in this tab. It outlasts the controls, which conditions and rows take away and bring back.
import { ASKING, controlsOf, fieldOf, isAnswerName, putBack, read } from "./controls.js";
import { on } from "./dom.js";

/**
 * @typedef {import("./controls.js").Held} Held
 * @typedef {Record<string, string[]>} Values By the name of their controls.
 * @typedef {{starting: Record<string, Held>, noted: Record<string, Held>, entered: Values}} State
 * @typedef {{name: string, controls: HTMLInputElement[], held: Held, before: string[], isAsDrawn: boolean}} Edit
 */

/** For each card: what its controls held when they were drawn and when last looked at, and what differs from the start. */
const states = /** @type {Map<string, State>} */ (new Map());
const adopted = new WeakSet();

/** @type {(one?: string[], other?: string[]) => boolean} */
export const areSame = (one, other) => JSON.stringify(one) === JSON.stringify(other);

/** @type {(one: Held, other?: Held) => boolean} */
const isSame = (one, other) => areSame(one.values, other?.values) && one.isUnfinished === other?.isUnfinished;

/**
 * Give the controls that have just been drawn what was entered under their names. Rows bring more controls.
 * @param {Element} card
 */
function adopt(card) {
  const state = states.get(card.id);
  const fresh = [...controlsOf(card)].filter(([, controls]) => !adopted.has(fieldOf(controls)));
  if (!state || !fresh.length) return;
  for (const [name, controls] of fresh) {
    adopted.add(fieldOf(controls));
    state.starting[name] = read(controls);
    if (name in state.entered) putBack(controls, state.entered[name]);
  }
  // Writing replaces the boxes of a list, so they are found again.
  const drawn = controlsOf(card);
  for (const [name, controls] of fresh) state.noted[name] = read(drawn.get(name) ?? controls);
  adopt(card);
}

/** @type {(card: Element, entered: Values) => void} */
export function start(card, entered) {
  states.set(card.id, { starting: {}, noted: {}, entered });
  adopt(card);
}

/**
 * What has changed since this was last asked.
 * @type {(card: Element) => Edit[]}
 */
export function takeEdits(card) {
  const state = states.get(card.id);
  if (!state) return [];
  return [...controlsOf(card)].flatMap(([name, controls]) => {
    const held = read(controls);
    if (isSame(held, state.noted[name])) return [];
    const before = state.entered[name] ?? state.starting[name].values;
    const isAsDrawn = isSame(held, state.starting[name]);
    state.noted[name] = held;
    if (isAsDrawn) delete state.entered[name];
    else state.entered[name] = held.values;
    return [{ name, controls, held, before, isAsDrawn }];
  });
}

/** @type {(card: Element) => Values} */
const shownOn = (card) => Object.fromEntries([...controlsOf(card)].map(([name, controls]) => [name, read(controls).values]));

/** @type {(card: Element) => Values} */
export const everythingIn = (card) => ({ ...shownOn(card), ...states.get(card.id)?.entered });

/**
 * A control with nothing ticked is posted blank, since one that is not posted counts as untouched.
 * @type {(values: Values) => string[][]}
 */
const asPosted = (values) =>
  Object.entries(values).flatMap(([name, texts]) => (isAnswerName(name) ? (texts.length ? texts : [""]).map((text) => [name, text]) : []));

/** @param {Element} card */
export const enteredIn = (card) => asPosted(states.get(card.id)?.entered ?? {});

/** @param {Element} card */
export const answerOn = (card) => asPosted(shownOn(card));

/** @param {Element | null} form */
export function isEdited(form) {
  const card = form?.closest(".card");
  if (!card) return false;
  const starting = states.get(card.id)?.starting;
  return [...controlsOf(card)].some(([name, controls]) => name !== ASKING && !isSame(read(controls), starting?.[name]));
}

on("fields-added", ".card", adopt);
