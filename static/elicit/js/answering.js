// A card's buttons: answering, the two deliberate steps, asking back and snoozing.
import "./onward.js";
import { hush, sayAt } from "./bubble.js";
import { applyCard, cardURL, PENDING, refreshCard } from "./cards.js";
import { all, announce, isShown, newKey, on, showText } from "./dom.js";
import { entriesOf, forgetDraft, saveDraft } from "./drafts.js";
import { optionsOf } from "./fields.js";
import { holdKeys } from "./key-gate.js";
import { request } from "./server.js";
import { reveal, steadily } from "./still.js";

const SLOW_MS = 500;
let isTouch = false;

addEventListener("pointerdown", (event) => (isTouch = event.pointerType === "touch"), true);
addEventListener("keydown", () => (isTouch = isTouch && matchMedia("(pointer: coarse)").matches), true);

const hint = (card, text) => showText(card.querySelector(".hint"), text);

export const answered = (id) => document.getElementById(id)?.dispatchEvent(new CustomEvent("card-answered", { bubbles: true, detail: { isTouch } }));

/** Show on a button, without changing its size, that `sending` is under way. */
export async function showSending(button, sending) {
  let isSlow = false;
  const timer = setTimeout(() => (isSlow = button.isConnected) && sayAt(button, "Sending…"), SLOW_MS);
  button.classList.add("sending");
  const reply = await sending;
  button.classList.remove("sending");
  clearTimeout(timer);
  if (isSlow) hush();
  return reply;
}

function clearProblems(root) {
  for (const error of all(".error[id], .form-error", root)) showText(error, "");
  for (const control of all("[aria-invalid]", root)) control.removeAttribute("aria-invalid");
}

/** The innermost visible field that a problem's path falls under. */
function fieldFor(card, path) {
  const holds = (field) => field.dataset.path && `${path}.`.startsWith(`${field.dataset.path}.`);
  const fields = all(".field[data-path]", card).filter((field) => holds(field) && isShown(field));
  const longest = Math.max(...fields.map((field) => field.dataset.path.length));
  return fields.findLast((field) => field.dataset.path.length === longest);
}

function showProblems(card, { message, problems }) {
  const general = problems.length ? [] : [message];
  for (const problem of problems) {
    const field = fieldFor(card, problem.field);
    if (!field) {
      general.push(["", "content"].includes(problem.field) ? problem.message : `${problem.field}: ${problem.message}`);
      continue;
    }
    const within = problem.field.slice(field.dataset.path.length + 1).split(".").filter(Boolean);
    const where = within.map((step) => (/^\d+$/.test(step) ? `Entry ${Number(step) + 1}` : step.replaceAll("_", " "))).join(", ");
    const error = field.querySelector(":scope > .error");
    showText(error, [error.textContent, where ? `${where}: ${problem.message}` : problem.message].filter(Boolean).join("\n"));
    field.querySelector(":scope > :is(input, textarea)")?.setAttribute("aria-invalid", "true");
  }
  showText(card.querySelector(".form-error"), general.join("\n"));
}

/** Post for a card, once at a time, and show what comes back. */
async function post(card, verb, fields, button) {
  if (card.ariaBusy) {
    sayAt(button, "Not sent again: your last press is still on its way.");
    return false;
  }
  card.ariaBusy = "true";
  steadily(() => {
    clearProblems(card);
    if (card.querySelector(".hint")) hint(card, "");
  }, button);
  const askedAt = performance.now();
  const reply = await showSending(button, request(cardURL(card.id, verb), fields));
  card.ariaBusy = null;
  if (reply.ok && reply.body.card) applyCard(reply.body, askedAt);
  if (reply.status === 409) await refreshCard(card.id);
  if (!reply.ok) showFailure(document.getElementById(card.id) ?? card, reply, verb);
  return reply.ok;
}

/** The card may have closed meanwhile. Then trying again is no use, and the card itself says what counted. */
function showFailure(card, { status, body }, verb) {
  const isLost = !status || status >= 500;
  const hasClosed = !card.matches(PENDING) && verb !== "come-back";
  if (isLost && hasClosed && "mine" in card.dataset) return;
  const error = isLost && hasClosed ? { message: "This question closed before that arrived.", problems: [] } : body.error;
  steadily(() => showProblems(card, error));
  const shown = card.querySelector(".error:not([hidden])");
  if (!shown) return;
  reveal(shown);
  const field = shown.matches("[id]") && shown.parentElement;
  if (field) all("input, textarea, select, button:not(.clear)", field).find(isShown)?.focus();
}

const buttonFor = (card, action) => all(`[data-action="${action}"]`, card).find(isShown) ?? card.querySelector("form.answer");

export async function respond(card, action, extra = [], button = buttonFor(card, action)) {
  if ("voted" in card.dataset && action !== "decline") return sayAt(button, "Your vote is already in.");
  const form = card.querySelector("form.answer");
  // A half-typed date reads as blank, and would be dropped without a word.
  const unfinished = action === "accept" && all("input", form).find((input) => input.validity.badInput && isShown(input));
  if (unfinished) {
    clearProblems(card);
    const field = unfinished.closest(".field").dataset.path;
    return showFailure(card, { status: 400, body: { error: { problems: [{ field, message: "Finish the date or time, or clear it." }] } } });
  }
  const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
  const understood = card.querySelector('.understand[aria-expanded="true"]') ? "yes" : "";
  const fields = [...entriesOf(form), ...extra, ["action", action], ["zone", zone], ["understood", understood], ["revision", card.dataset.revision]];
  if (!(await post(card, "respond", fields, button))) return;
  // A vote leaves the form open, and its comment must not go along with a later one.
  form.elements.comment.value = "";
  if (action === "accept") forgetDraft(card);
  answered(card.id);
}

export function setUnderstood(card, isUnderstood) {
  const step = card.querySelector(".second-step");
  if (!step || step.hidden !== isUnderstood) return;
  const first = card.querySelector(".understand");
  first.ariaExpanded = String(isUnderstood);
  step.hidden = !isUnderstood;
  if (!isUnderstood) return;
  reveal(step);
  holdKeys(card);
}

const cardOf = (element) => element.closest(".card");

on("click", ".card [data-action]", (button) => {
  const { action, launch, pick } = button.dataset;
  const card = cardOf(button);
  respond(card, action, [...(launch ? [["launch", launch]] : []), ...(pick ? [[card.dataset.subject, pick]] : [])], button);
});
on("click", ".send-now", (button) => {
  if (!cardOf(button).ariaBusy) button.parentElement.querySelector("input").click();
  respond(cardOf(button), "accept", [], button);
});
on("click", ".understand", (button) => {
  if ("voted" in cardOf(button).dataset) return sayAt(button, "Your vote is already in.");
  if (button.ariaExpanded === "true") return sayAt(button, "One step is left, below.");
  return setUnderstood(cardOf(button), true);
});
on("click", ".second-step .back", (button) => {
  setUnderstood(cardOf(button), false);
  cardOf(button).querySelector(".understand").focus();
});
on("card-reworded", ".card", (card) => {
  if (!card.querySelector('.understand[aria-expanded="true"]')) return;
  setUnderstood(card, false);
  hint(card, "The words on this card have changed. Read it again.");
});
on("submit", "form.answer", (form, event) => event.preventDefault());
on("input", "form.answer", (form, event) => {
  // What was understood was the form as it stood.
  if (event.target.name !== "comment") setUnderstood(cardOf(form), false);
  const field = event.target.closest(".field");
  if (field) clearProblems(field);
});
on("click", ".option > label > input", (input, event) => {
  const field = input.closest(".field");
  const option = input.closest(".option");
  // An option that ends the turn or starts a session stands alone.
  for (const other of optionsOf(field).filter((one) => one !== input && one.type === "checkbox" && input.checked)) {
    if (option.dataset.handoff || other.closest(".option").dataset.handoff) other.checked = false;
  }
  if (event.detail && input.checked) option.querySelector(":scope > .follow-up :is(textarea, input)")?.focus();
});

on("click", "[data-reveals]", (button) => {
  const part = cardOf(button).querySelector(button.dataset.reveals);
  const typed = part.querySelector("textarea, [type=text]");
  // A comment that will be sent stays in sight.
  part.hidden = !part.hidden && !typed?.value;
  button.ariaExpanded = String(!part.hidden);
  if (!part.hidden) (typed ?? part.querySelector("button")).focus();
});

on("input", ".ask-back", (form) => delete form.dataset.key);
on("submit", ".ask-back", async (form, event) => {
  event.preventDefault();
  const { text } = form.elements;
  const card = cardOf(form);
  form.dataset.key ??= newKey();
  if (!text.value.trim() || !(await post(card, "ask-back", { text: text.value, key: form.dataset.key }, form.querySelector("button")))) return;
  text.value = "";
  saveDraft(card);
});

on("click", "[data-come-back]", (button) => post(cardOf(button), "come-back", {}, button));

function snoozeTime(button) {
  const at = new Date();
  if (button.dataset.snooze === "chosen") return new Date(button.previousElementSibling.value);
  if (button.dataset.snooze === "hour") return new Date(at.getTime() + 3600000);
  return new Date(at.getFullYear(), at.getMonth(), at.getDate() + (at.getHours() < 8 ? 0 : 1), 9);
}

on("click", "[data-snooze]", async (button) => {
  const card = cardOf(button);
  const until = snoozeTime(button);
  if (!(await post(card, "snooze", { until: until.toJSON() ?? "unset" }, button))) return;
  answered(card.id);
  card.querySelector('[data-reveals=".later"]').ariaExpanded = "false";
  steadily(() => (card.querySelector(".later").hidden = true));
  announce("Snoozed, and still unanswered.");
});
on("click", "[data-unsnooze]", (button) => post(cardOf(button), "snooze", {}, button));
on("click", "[data-wake]", async (button) => {
  await request(`/questions/${button.dataset.wake}/snooze`, {});
  location.reload();
});
