// A card's buttons: answering, the two deliberate steps, asking back and snoozing.
import { applyCard, cardURL, refreshCard } from "./cards.js";
import { all, isShown, newKey, on, showText } from "./dom.js";
import { draftOf, entriesOf, forgetDraft, saveDraft } from "./drafts.js";
import { optionsOf } from "./fields.js";
import { request } from "./server.js";
import { isAccident } from "./steady.js";

// Longer than a double click, so that two steps are two decisions.
const SECOND_STEP_MS = 600;

export const hint = (card, text) => {
  const line = card.querySelector(".hint");
  if (line) line.textContent = text;
};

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
  const first = card.querySelector(".error[id]:not([hidden])")?.parentElement;
  if (first) all("input, textarea, select, button:not(.clear)", first).find(isShown)?.focus();
}

/** Post for a card, once at a time, and show what comes back. */
async function post(card, verb, fields) {
  if (card.ariaBusy) return false;
  card.ariaBusy = "true";
  clearProblems(card);
  hint(card, "");
  const reply = await request(cardURL(card.id, verb), fields);
  card.ariaBusy = null;
  if (reply.ok && reply.body.card) applyCard(reply.body);
  if (reply.status === 409) await refreshCard(card.id);
  // The card may have been replaced meanwhile, and the person must still learn that this did not count.
  if (!reply.ok) showProblems(document.getElementById(card.id) ?? card, reply.body.error);
  return reply.ok;
}

export async function respond(card, action, extra = []) {
  const form = card.querySelector("form.answer");
  // A half-typed date reads as blank, and would be dropped without a word.
  const unfinished = action === "accept" && all("input", form).find((input) => input.validity.badInput && isShown(input));
  if (unfinished) {
    clearProblems(card);
    const field = unfinished.closest(".field").dataset.path;
    return showProblems(card, { problems: [{ field, message: "Finish the date or time, or clear it." }] });
  }
  const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
  const understood = card.querySelector('.understand[aria-expanded="true"]') ? "yes" : "";
  const fields = [...entriesOf(form), ...extra, ["action", action], ["zone", zone], ["understood", understood], ["revision", card.dataset.revision]];
  if (await post(card, "respond", fields)) forgetDraft(card);
}

export function setUnderstood(card, isUnderstood) {
  const step = card.querySelector(".second-step");
  if (!step || step.hidden !== isUnderstood) return;
  card.querySelector(".understand").ariaExpanded = String(isUnderstood);
  step.hidden = !isUnderstood;
  const buttons = all("[data-action]", step);
  for (const button of buttons) button.disabled = true;
  clearTimeout(step.timer);
  if (isUnderstood) step.timer = setTimeout(() => buttons.forEach((button) => (button.disabled = false)), SECOND_STEP_MS);
}

const cardOf = (element) => element.closest(".card");

on("click", ".card [data-action]", (button, event) => {
  if (isAccident(event)) return;
  const { action, launch, pick } = button.dataset;
  const card = cardOf(button);
  respond(card, action, [...(launch ? [["launch", launch]] : []), ...(pick ? [[card.dataset.subject, pick]] : [])]);
});
on("click", ".send-now", (button, event) => {
  if (isAccident(event)) return;
  button.parentElement.querySelector("input").click();
  respond(cardOf(button), "accept");
});
on("click", ".understand", (button, event) => isAccident(event) || setUnderstood(cardOf(button), true));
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
  if (!text.value.trim() || !(await post(card, "ask-back", { text: text.value, key: form.dataset.key }))) return;
  text.value = "";
  saveDraft(card);
});

on("click", "[data-come-back]", (button) => post(cardOf(button), "come-back", { draft: draftOf(cardOf(button))?.text ?? "" }));

function snoozeTime(button) {
  const at = new Date();
  if (button.dataset.snooze === "chosen") return new Date(button.previousElementSibling.value);
  if (button.dataset.snooze === "hour") return new Date(at.getTime() + 3600000);
  return new Date(at.getFullYear(), at.getMonth(), at.getDate() + (at.getHours() < 8 ? 0 : 1), 9);
}

on("click", "[data-snooze]", async (button) => {
  const card = cardOf(button);
  const until = snoozeTime(button);
  if (!(await post(card, "snooze", { until: until.toJSON() ?? "unset" }))) return;
  card.querySelector('[data-reveals=".later"]').click();
  hint(card, `Out of your inbox until ${until.toLocaleString([], { dateStyle: "medium", timeStyle: "short" })}. It is still unanswered.`);
});
on("click", "[data-wake]", async (button) => {
  await request(`/questions/${button.dataset.wake}/snooze`, {});
  location.reload();
});
