// A card's buttons: answering, the two deliberate steps, asking back and snoozing.
import { awaitsPicture, PICTURE_AWAITED } from "./attachments.js";
import { sayAt } from "./bubble.js";
import { shapesOf } from "./conditions.js";
import { all, announce, isShown, newKey, on, showText, stored } from "./dom.js";
import { entriesOf, forgetDraft, saveDraft } from "./drafts.js";
import { refusalOfEdit, withEdit } from "./editing.js";
import { optionsOf } from "./fields.js";
import { habits } from "./habits.js";
import { holdKeys } from "./key-gate.js";
import { moveOnFrom } from "./onward.js";
import { isUploadEnding, pickersIn } from "./picker.js";
import { showProblems } from "./problems.js";
import { chosenRules, offerToSettle } from "./rule-offer.js";
import { post } from "./sending.js";
import { reveal, steadily } from "./still.js";
import { isUploading, stopWaiting, uploadsEnded } from "./upload-wait.js";
import { cardOf } from "./view.js";

const buttonFor = (card, action) => all(`[data-action="${action}"]`, card).find(isShown) ?? card.querySelector("form.answer");

/** Whether a press during an upload still stands when that ends. One that takes two steps counts now or never. */
function standsAfterUploads(card, button) {
  if ("twoStep" in card.dataset) return sayAt(button, "Not sent: a file is still uploading. Press again when it is done.");
  return uploadsEnded(card.querySelector("form.answer"), button, (text) => steadily(() => showText(card.querySelector(".hint"), text), button));
}

export async function respond(card, action, extra = [], button = buttonFor(card, action)) {
  if ("voted" in card.dataset && action !== "decline") return sayAt(button, "Your vote is already in.");
  const form = card.querySelector("form.answer");
  stopWaiting(form);
  if (action === "accept" && awaitsPicture(card)) return sayAt(button, PICTURE_AWAITED);
  if (action === "accept" && isUploading(form) && !(await standsAfterUploads(card, button))) return;
  // A half-typed date reads as blank, and would be dropped without a word.
  const unfinished = action === "accept" && all("input", form).find((input) => input.validity.badInput && isShown(input));
  if (unfinished) {
    const entry = unfinished.closest(".entry");
    const box = entry ? `#${[...entry.parentElement.children].indexOf(entry)}` : "";
    const control = unfinished.closest(".field").dataset.name + box;
    return showProblems(card, { problems: [{ field: "", control, message: unfinished.step ? "Finish the time, with its seconds, or clear it." : "Finish the date or time, or clear it." }] });
  }
  if (action === "accept" && all(".table:empty", form).some(isShown)) return sayAt(button, "Not sent: some rows have yet to load.");
  const unseenEdit = action === "accept" && refusalOfEdit(card);
  if (unseenEdit) return sayAt(button, unseenEdit);
  const understood = card.querySelector('.understand[aria-expanded="true"]') ? "yes" : "";
  const fields = [...extra, ...withEdit(card, action, entriesOf(card)), ...shapesOf(card), ...habits(), ["action", action], ["understood", understood], ["revision", card.dataset.revision]];
  if (!(await post(card, "respond", fields, button))) return;
  // A vote leaves the form open, and its comment must not go along with a later one.
  form.elements.comment.value = "";
  if (action === "accept") forgetDraft(card);
  if (!(button.dataset.lasts && (await offerToSettle(card.id)))) moveOnFrom(card.id);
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

on("click", ".card [data-action]", (button) => {
  const { action, lasts, launch, pick } = button.dataset;
  const card = cardOf(button);
  respond(card, action, [...(launch ? [["launch", launch]] : []), ...(pick ? [[card.dataset.subject, pick]] : []), ...(lasts ? chosenRules(card, lasts) : [])], button);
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
function takeBackUnderstood(card, reason) {
  if (!card.querySelector('.understand[aria-expanded="true"]')) return;
  setUnderstood(card, false);
  showText(card.querySelector(".hint"), reason);
}

on("card-reworded", ".card", (card) => takeBackUnderstood(card, "The words on this card have changed. Read it again."));
on("form-redrawn", ".card", (card) => takeBackUnderstood(card, "The fields on this card have changed. Read it again."));
on("edit-shown", ".card", (card) => takeBackUnderstood(card, "Your edit has just been checked. Read it again."));
on("submit", "form.answer", (form, event) => event.preventDefault());
on("input", "form.answer", (form, event) => {
  // What was understood was the form as it stood.
  if (event.target.name !== "comment" && !isUploadEnding(event)) setUnderstood(cardOf(form), false);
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
  // A comment that will be sent stays in sight, as do files that wait to be.
  part.hidden = !part.hidden && !typed?.value && !part.querySelector(".picked-files > *");
  button.ariaExpanded = String(!part.hidden);
  if (!part.hidden) (part.querySelector("select") ?? typed ?? part.querySelector("button")).focus();
});

on("input", ".ask-back", (form) => delete form.dataset.key);
on("submit", ".ask-back", async (form, event) => {
  event.preventDefault();
  const { text } = form.elements;
  const card = cardOf(form);
  const [picker] = pickersIn(form);
  const button = form.querySelector("button:not([type])");
  if (isUploading(form) && !(await uploadsEnded(form, button, (words) => sayAt(button, words)))) return;
  if (picker.refusal) return sayAt(button, picker.refusal);
  const { ids } = picker;
  if (!text.value.trim() && !ids.length) return;
  form.dataset.key ??= newKey();
  if (!(await post(card, "ask-back", { text: text.value, key: form.dataset.key, attachments: ids.join(" ") }, button))) return;
  text.value = "";
  picker.entries = picker.entries.filter(({ id }) => !ids.includes(id));
  saveDraft(card);
});
on("card-shown", ".card", (card) => {
  const form = card.querySelector(".ask-back");
  if (form?.querySelector(".picked-files > *")) form.hidden = false;
  if (!form) stored.set(`files:${card.id}`, null);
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
  moveOnFrom(card.id);
  card.querySelector('[data-reveals=".later"]').ariaExpanded = "false";
  steadily(() => (card.querySelector(".later").hidden = true));
  announce("Snoozed, and still unanswered.");
});
on("click", "[data-unsnooze]", (button) => post(cardOf(button), "snooze", {}, button));
