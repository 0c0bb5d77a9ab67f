// Answering by keyboard. No single stray key decides anything.
import { respond, setUnderstood } from "./answering.js";
import { hush, sayAt } from "./bubble.js";
import { all, isComposing, isShown } from "./dom.js";
import { addEntryAfter, changed, isFound, moveRank, optionsOf } from "./fields.js";
import { allowsKey } from "./key-gate.js";
import { PARTIAL, PENDING, WAITING } from "./view.js";

const ESCAPE_MS = 3000;
// For this long after a letter with no box to go to, keys count as more of that text.
const TYPING_MS = 1500;
const TYPED = "textarea, select, input:not([type=radio], [type=checkbox])";
// A key that was the first of two: which card it was for, what the second does, and which key that is.
let armed = null;
let typingUntil = 0;
// A card that was typed at. The words may have meant no, so Enter alone does not confirm it.
let typedAt = null;

function arm(card, action, key, spot, text) {
  sayAt(spot, text);
  typedAt = null;
  armed = { card, action, key, timer: key === "Escape" && setTimeout(disarm, ESCAPE_MS) };
}

function disarm() {
  if (!armed) return;
  clearTimeout(armed.timer);
  hush();
  armed = null;
}

const decide = (card, target, action) => allowsKey(card, target) && respond(card, action);

/** The options that digits and arrows work on: the focused choice's, or else the card's main one. */
function choicesOf(card, target) {
  const field = target.closest(".choice, .multi") ?? card.querySelector(`.field[data-name="${card.dataset.subject}"]`);
  return (field?.matches(".choice, .multi") ? optionsOf(field) : all(".compact button", card));
}

export function focusCard(card) {
  const controls = all("form.answer :is(input, textarea, select, button:not(.clear, .send-now, [data-action]:not([data-pick])))", card);
  const first = controls.filter((control) => !control.closest(".extras")).find(isShown);
  const picked = first?.type === "radio" && first.closest(".options").querySelector(`[name="${first.name}"]:checked`);
  (picked || first || card).focus();
}

function escape(card, target) {
  const owner = target.closest(".follow-up")?.parentElement.querySelector("input");
  if (owner) return owner.focus();
  if (target.matches(".filter") && target.value) {
    target.value = "";
    return changed(target);
  }
  if (target.closest(".reassign")) {
    const opener = card.querySelector('[data-reveals=".reassign"]');
    opener.click();
    return opener.focus();
  }
  if (card.querySelector(".rule-offer")) return card.querySelector('[data-unfolds="rule"]').click();
  if (card.querySelector(".second-step:not([hidden])")) {
    card.querySelector(".understand").focus();
    return setUnderstood(card, false);
  }
  // There, Esc is how people close a suggestion or try to clear the box.
  if (target.matches(TYPED) && target.value) return sayAt(target, "Esc does not dismiss a question while you are writing. Use Cancel.");
  arm(card, "cancel", "Escape", target, "Press Esc again to dismiss this question without deciding.");
}

/** Beside a selection, a key may be meant for all of it. */
const mayMeanSelection = (target) => document.querySelector(".card.selected") && !target.closest(".fields");

const goToSelection = () => document.getElementById("bulk-count").focus();

function confirm(card, target) {
  if (mayMeanSelection(target)) return goToSelection();
  if (card.matches(PARTIAL)) {
    card.querySelector(".review").click();
    return sayAt(card, "Not sent: its row did not show all of this. Read it first.");
  }
  if ("twoStep" in card.dataset) {
    card.querySelector(".understand").focus();
    return sayAt(document.activeElement, "This takes two steps. Press Space for the first.");
  }
  if (card.querySelector(".rule-offer")) return sayAt(target, "Press one of the rule’s buttons, or Esc to leave it.");
  if (card.querySelector(".compact")) return sayAt(target, "Press the digit of an option.");
  const launch = all(".launch", card).find(isShown);
  return launch ? launch.focus() : decide(card, target, "accept");
}

function enter(card, target, event) {
  const isChord = event.ctrlKey || event.metaKey;
  if (target.matches(".understand, .second-step [data-action]")) {
    event.preventDefault();
    return sayAt(target, "Enter cannot pass this step. Use Space, or click.");
  }
  if (event.repeat && !target.matches("textarea")) return event.preventDefault();
  if (target === card) return confirm(card, target);
  if (!target.closest("form.answer") || !target.matches("input, textarea, select")) return;
  // There, Enter opens the chooser.
  if (target.matches("[type=file]") && !isChord) return;
  if (target.matches("textarea") && !isChord && (event.shiftKey || !("enterSends" in target.dataset))) return;
  event.preventDefault();
  if (event.repeat) return;
  if (target.name === "comment") return sayAt(target, "A comment goes with Confirm, Decline or Cancel. Press one of them.");
  if (target.matches(".filter")) return optionsOf(target.parentElement).find((input) => isFound(input, target))?.focus();
  if (target.closest(".entry") && target.value && !isChord) return addEntryAfter(target);
  if (target.closest(".table, .row-list, .editor") && !isChord) return;
  if (target.closest(".rule-offer")) return sayAt(target, "Tab to the button for how long the rule should last.");
  if (target.matches(".multi .option > label > input") && !optionsOf(target.closest(".multi")).some((one) => one.checked)) return target.click();
  if (target.matches("[type=radio]") && !target.checked) {
    target.click();
    if (!card.matches(".one-pick")) return;
  }
  const blank = target.matches(".option :checked") && target.closest(".option").querySelector(".follow-up [aria-required]");
  if (blank && !blank.value) return blank.focus();
  return confirm(card, target);
}

function arrow(card, target, event) {
  const step = event.key === "ArrowDown" ? 1 : -1;
  if (target.closest(".ranks")) {
    event.preventDefault();
    return moveRank(target.closest("li"), step > 0 ? "down" : "up");
  }
  // Radios do this natively, and a file's preview scrolls.
  if (target.matches(`[type=radio], pre, :is(${TYPED}):not(.filter)`)) return;
  const choices = choicesOf(card, target).filter(isShown);
  if (!choices.length) return;
  event.preventDefault();
  const at = choices.indexOf(target);
  choices.at(at < 0 ? 0 : (at + step) % choices.length).focus();
}

function digit(card, target, event) {
  const choices = choicesOf(card, target);
  // Where the options are themselves numbers, 2 means the option "2" and never the second one.
  const named = (choice) => choice.closest(".option, button").querySelector(".option-name").textContent.trim() === event.key;
  // A search hides options, and those that are left keep their digits.
  const choice = choices[0]?.closest(".field").matches("[data-numeric]") ? choices.find(named) : choices[event.key - 1];
  // Where a digit answers at once, the rest of a longer number must not.
  if (!choice || !isShown(choice)) return (card.querySelector(".compact") ? stray : sayAt)(target, `No option here is number ${event.key}.`);
  typedAt = null;
  choice.focus({ preventScroll: choice.matches("button") });
  return choice.click();
}

function stray(target, text) {
  typingUntil = performance.now() + TYPING_MS;
  typedAt = target.closest(PENDING);
  sayAt(target, text);
}

/** A character, with no box in focus to take it. */
function character(card, target, event) {
  const { key } = event;
  const ownBox = target.matches(".option > label > :checked") && all(":scope > .follow-up :is(textarea, input)", target.closest(".option")).find((one) => one.matches(TYPED) && isShown(one));
  // Beside a note that is optional, a digit is a change of mind.
  const isForBox = ownBox && key !== " " && (/\D/.test(key) || ownBox.matches("[aria-required]"));
  if (isForBox) return ownBox.focus();
  const isTyping = performance.now() < typingUntil;
  if (key === " " && !isTyping) return;
  event.preventDefault();
  if (event.repeat) return;
  if (isTyping) return stray(target, "That was not entered anywhere: no box is in focus.");
  if (key === "?") return document.getElementById("help").showModal();
  if (/x/i.test(key) && card.querySelector(":scope > .selector")) return card.querySelector(":scope > .selector > input").click();
  if (/[0-9]/.test(key)) return digit(card, target, event);
  if (/[yn]/i.test(key) && mayMeanSelection(target)) {
    goToSelection();
    return sayAt(document.activeElement, "Tab to Approve or Decline, and press it.");
  }
  const asksOnlyThat = !card.querySelector("form.answer :is(.fields, .compact)");
  if (/y/i.test(key) && asksOnlyThat) return arm(card, "accept", "Enter", target, "Press Enter to confirm.");
  if (/n/i.test(key) && asksOnlyThat) return arm(card, "decline", "Enter", target, "Press Enter to decline.");
  return stray(target, "That was not entered anywhere: no box is in focus.");
}

function toggleHistory() {
  const closed = document.activeElement?.closest(".card")?.querySelector(".original");
  const parts = closed ? [closed] : all(".original");
  const open = parts.some((part) => !part.open);
  for (const part of parts) part.open = open;
}

addEventListener("pointerdown", () => {
  disarm();
  [typingUntil, typedAt] = [0, null];
});

document.addEventListener("keydown", (event) => {
  const { target, key } = event;
  if (isComposing(event) || event.defaultPrevented || document.querySelector("dialog[open]")) return;
  if (key === "Shift" || (event.repeat && key === "Escape")) return;
  const card = target.closest(PENDING);
  const second = armed?.card === card && armed.key === key && armed;
  // A decline that is refused or fails stays armed: otherwise, trying again with Enter would confirm.
  if (second.action !== "decline") disarm();
  if (second) {
    event.preventDefault();
    if (event.repeat) return;
    return second.action === "accept" ? confirm(card, target) : decide(card, target, second.action);
  }
  if (key.toLowerCase() === "o" && event.ctrlKey) {
    event.preventDefault();
    return toggleHistory();
  }
  const canAnswer = card?.querySelector("form.answer");
  if (key === "Tab" || key.startsWith("Arrow") || target.matches(TYPED)) [typingUntil, typedAt] = [0, null];
  if (canAnswer && key === "Enter" && typedAt === card) {
    event.preventDefault();
    return sayAt(target, "Not sent: what you typed was not entered anywhere. Tab to a button.");
  }
  if (canAnswer && key === "Enter") return enter(card, target, event);
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (canAnswer && key === "Escape") return escape(card, target);
  if (canAnswer && (key === "ArrowDown" || key === "ArrowUp")) return arrow(card, target, event);
  if (target.matches(TYPED)) return;
  if (canAnswer && key.length === 1) return character(card, target, event);
  if (key === "?") return document.getElementById("help").showModal();
  // Keys that were meant for a card that has just closed must not reach another one.
  if (/^(\S|Enter)$/.test(key) && target.matches("body, .card")) {
    const onward = all(WAITING).length ? " Press ↓ to go to one." : "";
    return sayAt(target.matches(".card") ? target : document.querySelector(".top"), `Not sent: no open question has the focus.${onward}`);
  }
  if (key === "ArrowDown" && target.matches("body, main, .card")) {
    const isLater = (one) => target.compareDocumentPosition(one) & Node.DOCUMENT_POSITION_FOLLOWING;
    const next = all(WAITING).find(isLater) ?? all(WAITING)[0];
    if (!next) return;
    event.preventDefault();
    focusCard(next);
  }
});
