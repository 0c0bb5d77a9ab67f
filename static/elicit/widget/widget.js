// A widget's buttons. The host provides `sendPrompt`, which posts text as the person's next message.
import { all, isComposing, isShown, on, showText } from "../js/dom.js";
import { markDropped } from "../js/fields.js";
import { readAnswers, showDefaultNumbers } from "./answers.js";

// Longer than a double click, so that two steps are two decisions.
const SECOND_STEP_MS = 600;
const TOO_EARLY = "Nothing was sent: that button had only just appeared there. Press it again if you meant it.";

const card = document.getElementById("elicit-widget");
const form = card.querySelector("form");
const secondStep = card.querySelector(".second-step");
const plan = JSON.parse(card.querySelector("script").textContent);

function holdMovedButtons() {
  for (const button of all(".actions button", form)) {
    const { left, top } = button.getBoundingClientRect();
    const place = isShown(button) ? `${Math.round(left + scrollX)},${Math.round(top + scrollY)}` : "";
    if (place === button.place) continue;
    button.place = place;
    button.setAttribute("aria-disabled", "true");
    clearTimeout(button.timer);
    button.timer = setTimeout(() => button.removeAttribute("aria-disabled"), SECOND_STEP_MS);
  }
}

function onPress(selector, handle) {
  on("click", selector, (button) => {
    holdMovedButtons();
    const isHeld = button.hasAttribute("aria-disabled");
    showText(card.querySelector(":scope > .notice"), isHeld ? TOO_EARLY : "");
    if (!isHeld) handle();
  });
}

async function post(text, done) {
  const notice = card.querySelector(":scope > .notice");
  for (const control of form.elements) control.disabled = true;
  showText(notice, "Sending…");
  try {
    await sendPrompt(text);
    notice.classList.add("success");
    showText(notice, done);
  } catch {
    showText(notice, "This could not be sent from here. Copy it into the conversation:");
    showText(card.querySelector(".unsent"), text);
  }
  notice.focus();
}

function checkedAnswers() {
  const { answers, problems } = readAnswers(form, plan.form);
  for (const field of all(".field", form)) showText(field.querySelector(":scope > .error"), problems.get(field) ?? "");
  const [first] = problems.keys();
  if (!first) return answers;
  all("input, textarea", first).find(isShown)?.focus();
}

function accept() {
  const answers = checkedAnswers();
  if (!answers) return;
  // No answer may close the fence, even for a reader that looks for the first three backticks.
  const block = JSON.stringify({ ...plan.block, answers }).replaceAll("`", "\\u0060");
  post(`Here are my answers to the form.\n\`\`\`json\n${block}\n\`\`\``, "Your answers were sent.");
}

function setUnderstood(isUnderstood) {
  if (!secondStep || secondStep.hidden !== isUnderstood) return;
  card.querySelector(".understand").ariaExpanded = String(isUnderstood);
  secondStep.hidden = !isUnderstood;
  holdMovedButtons();
}

onPress(".go", accept);
// A decline carries no block, since empty answers would be read as the defaults.
onPress('[data-action="decline"]', () => post(`I decline to answer the form ${JSON.stringify(plan.block.title)}.`, "The agent was told that you declined."));
onPress(".understand", () => checkedAnswers() && setUnderstood(true));
onPress(".back", () => setUnderstood(false));
on("submit", "form", (_, event) => event.preventDefault());
on("input", ".field", (field) => {
  setUnderstood(false);
  showText(field.querySelector(":scope > .error"), "");
});
on("keydown", "[data-enter-sends]", (_, event) => {
  if (event.key !== "Enter" || event.shiftKey || isComposing(event)) return;
  event.preventDefault();
  if (!secondStep) accept();
});
all(".ranks", form).forEach(markDropped);
showDefaultNumbers(form, plan.form);
holdMovedButtons();
new ResizeObserver(holdMovedButtons).observe(card);
