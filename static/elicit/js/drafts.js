// What a person has typed on a card, kept in this browser until the card itself records it.
//
// A tab writes only the fields that were changed in it, and never changes a form that is on show.
import { ASKING, controlsOf, fieldOf, inWords, isAnswerName, read, write } from "./controls.js";
import { on, stored } from "./dom.js";
import { steadily } from "./still.js";

/**
 * @typedef {import("./controls.js").Held} Held
 * @typedef {Held & {words: string, other?: Kept}} Kept `other` is what another tab had put in the same field.
 * @typedef {{fields: Record<string, Kept>, at: number}} Draft
 * @typedef {{entries: [string, string][], text: string, asking?: string}} WholeForm As earlier releases stored it.
 * @typedef {Record<string, Held>} Snapshot
 */

const KEPT_DAYS = 30;
const UNFINISHED = "A date or time was half typed here, and the browser could not keep it. Enter it again.";

/** For each card in this tab: what its controls held when it was drawn, last saved, and last sent. */
const known = /** @type {Map<string, {starting: Snapshot, saved: Snapshot, sent?: Snapshot}>} */ (new Map());
const restored = new WeakSet();

/** @param {Element} card */
const nameOf = (card) => `draft:${card.id}`;

/** @type {(one?: Held, other?: Held) => boolean} */
const hasSameValues = (one, other) => JSON.stringify(one?.values) === JSON.stringify(other?.values);

/** @type {(one?: Held, other?: Held) => boolean} */
const isSame = (one, other) => hasSameValues(one, other) && one?.isUnfinished === other?.isUnfinished;

/** @type {(card: Element) => Snapshot} */
const snapshot = (card) => Object.fromEntries([...controlsOf(card)].map(([name, controls]) => [name, read(controls)]));

/** @type {(card: Element) => Draft | WholeForm | null} */
const draftOf = (card) => stored.get(nameOf(card));

/**
 * What to post. It is noted, since what is typed while it is on its way is still a draft.
 * @param {HTMLFormElement} form
 */
export function entriesOf(form) {
  const card = /** @type {Element} */ (form.closest(".card"));
  const state = known.get(card.id);
  if (state) state.sent = snapshot(card);
  return [...new FormData(form)].filter(([name]) => isAnswerName(name));
}

/** @param {Element | null} form */
export function isEdited(form) {
  const card = form?.closest(".card");
  if (!card) return false;
  const starting = known.get(card.id)?.starting;
  return Object.entries(snapshot(card)).some(([name, held]) => name !== ASKING && !isSame(held, starting?.[name]));
}

/**
 * @param {Element} card
 * @param {Record<string, Kept | undefined>} fields
 */
function store(card, fields) {
  const kept = Object.entries(fields).filter(([, field]) => field);
  stored.set(nameOf(card), kept.length ? { fields: Object.fromEntries(kept), at: Date.now() } : null);
}

/**
 * @param {Element} card
 * @returns {Record<string, Kept>}
 */
function fieldsOf(card) {
  const draft = draftOf(card);
  return draft && "fields" in draft ? draft.fields : {};
}

/** @param {Element} card */
export function saveDraft(card) {
  const state = known.get(card.id);
  if (!state) return;
  const changed = [...controlsOf(card)].filter(([name, controls]) => !isSame(read(controls), state.saved[name]));
  if (!changed.length) return;
  /** @type {Record<string, Kept | undefined>} */
  const fields = fieldsOf(card);
  for (const [name, controls] of changed) {
    const held = read(controls);
    const before = fields[name];
    const isAnotherTabs = before && !hasSameValues(before, state.saved[name]) && !hasSameValues(before, held);
    const other = isAnotherTabs ? { ...before, other: undefined } : before?.other;
    fields[name] = isSame(held, state.starting[name]) ? other : { ...held, words: inWords(controls), other };
    state.saved[name] = held;
    if (!held.isUnfinished) fieldOf(controls).querySelector(":scope > .lost")?.remove();
  }
  store(card, fields);
}

/**
 * @param {HTMLInputElement[]} controls
 * @param {string} kind
 * @param {string} text
 */
function remark(controls, kind, text) {
  fieldOf(controls).append(Object.assign(document.createElement("p"), { className: `kept ${kind}`, textContent: text }));
}

/**
 * @param {HTMLInputElement[]} controls
 * @param {string[]} values
 */
function putBack(controls, values) {
  // A comment that will be sent must be in sight.
  if (values.some(Boolean)) fieldOf(controls).hidden = false;
  write(controls, values);
}

/** @param {Element} card */
export function restoreDraft(card) {
  restored.add(card);
  const starting = snapshot(card);
  const draft = draftOf(card);
  if (draft && "entries" in draft) {
    const entries = [...draft.entries, [ASKING, draft.asking ?? ""]];
    for (const [name, controls] of controlsOf(card)) putBack(controls, entries.filter(([key]) => key === name).map(([, value]) => value));
    // None of it counts as saved, so the next change stores it all by field.
    known.set(card.id, { starting, saved: { ...starting } });
    return;
  }
  const saved = { ...starting };
  for (const [name, controls] of controlsOf(card)) {
    const field = draft?.fields[name];
    if (!field) continue;
    if (field.isUnfinished) remark(controls, "lost", UNFINISHED);
    if (field.other?.words) remark(controls, "other", `Typed in another tab, and not sent from here:\n${field.other.words}`);
    putBack(controls, field.values);
    saved[name] = { values: field.values };
  }
  known.set(card.id, { starting, saved });
}

/**
 * What the closed card records, in the words that a draft would have for it.
 * @param {Element} card
 */
function recorded(card) {
  /** @type {(selector: string) => Element[]} */
  const all = (selector) => [...card.querySelectorAll(selector)];
  const answers = all(".summary dt").map((term) => `${term.textContent}: ${term.nextElementSibling?.querySelector(".plain")?.textContent}`);
  const comments = all("footer > .remark").map((comment) => `Comment: ${comment.textContent}`);
  return [...answers, ...comments].map((line) => line.trim());
}

/**
 * On a closed card: offer for copying whatever it does not record. Every tab does this at once, so it stores nothing.
 * @param {Element} card
 */
export function showDraft(card) {
  const box = /** @type {HTMLElement | null} */ (card.querySelector(".draft"));
  const copy = box?.querySelector("textarea");
  if (!box || !copy) return;
  const lines = recorded(card);
  const draft = draftOf(card);
  const typed = draft && "entries" in draft ? [draft.text, draft.asking] : Object.values(fieldsOf(card)).flatMap((field) => [field.words, field.other?.words]);
  const text = typed.filter((words) => words && !lines.includes(words.trim())).join("\n");
  const isPosted = [...card.querySelectorAll(".afterwards .text")].some((said) => said.textContent?.trim().endsWith(text.trim()));
  copy.value = text;
  box.hidden = !text || isPosted;
}

/** @param {string} id */
function showAgain(id) {
  const card = document.getElementById(id);
  if (card?.querySelector(".draft")) steadily(() => showDraft(card));
}

/**
 * After this tab's form was accepted. What another tab typed, and an unsent ask-back, stay to be copied.
 * @param {Element} card
 */
export function forgetDraft(card) {
  const sent = known.get(card.id)?.sent;
  if (!sent) return;
  const unsent = Object.entries(fieldsOf(card)).map(([name, field]) => {
    const [first, other] = [field, field.other].filter((one) => name === ASKING || !hasSameValues(one, sent[name]));
    return [name, first && { ...first, other }];
  });
  store(card, Object.fromEntries(unsent));
  showAgain(card.id);
}

/**
 * After the whole draft was posted as a message.
 * @param {Element} card
 */
export function discardDraft(card) {
  stored.set(nameOf(card), null);
  showAgain(card.id);
}

// A date that is partly typed fires no `input`.
for (const type of ["input", "keyup"]) on(type, ".card", saveDraft);

on("card-shown", ".card", (/** @type {Element} */ card) => {
  // Someone who cannot answer has only the ask-back box.
  if (card.querySelector(".ask-back") && !restored.has(card)) restoreDraft(card);
  showDraft(card);
});

addEventListener("storage", ({ key }) => showAgain(key?.split(":draft:")[1] ?? ""));

for (const name of stored.names().filter((one) => one.startsWith("draft:"))) {
  if (Date.now() - stored.get(name)?.at > KEPT_DAYS * 86400000) stored.set(name, null);
}
