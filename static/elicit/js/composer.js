// The message box. What is typed there is a message, a short reply to the marked question, or offered as its answer.
import { respond } from "./answering.js";
import { awaitsPicture, PICTURE_AWAITED } from "./attachments.js";
import { sayAt } from "./bubble.js";
import { applyCard, refreshCard } from "./cards.js";
import { ComposerDraft, idsOf } from "./composer-draft.js";
import { withQuotesIsolated } from "./directions.js";
import { all, isComposing, on, stored } from "./dom.js";
import { hasDraftedEdit } from "./editor.js";
import { changed } from "./fields.js";
import { holdKeys } from "./key-gate.js";
import { focusCard } from "./keyboard.js";
import { moveOnFrom } from "./onward.js";
import { isUploadEnding, pickersIn } from "./picker.js";
import { showSending } from "./sending.js";
import { request } from "./server.js";
import * as targets from "./target.js";
import { stopWaiting, uploadsEnded } from "./upload-wait.js";
import { gistOf, isLegible, PENDING, WAITING } from "./view.js";

const NO_SHORT_REPLY = "Not sent: a short reply cannot answer this question. Answer on its card.";
const NO_FILES_IN_REPLY = "Not sent: with files, this is a message and cannot answer the question. Answer on its card.";

/** The buttons to offer with a reply that was held back. */
const waysOn = (card) => (card || !targets.newestWaiting() ? ["message"] : ["question", "message"]);

function replyFields(card) {
  return { target: card.id, revision: card.dataset.revision, edited: targets.isFilledIn(card) || hasDraftedEdit(card) ? "yes" : "" };
}

export function startComposer(chatId, onSent) {
  const form = document.getElementById("composer");
  const box = form.elements.text;
  const notice = form.querySelector(".notice");
  const [picker] = pickersIn(form);
  const draft = new ComposerDraft(box, picker, chatId, () => {
    loseAim();
    stopWaiting(form, "this was changed in another tab.");
  });
  let aim = null;
  // The card whose failed handoff put the text in the box.
  let prefilledBy = null;
  let isSending = false;
  // The notice says that another Enter posts the text as a message.
  let postsOnEnter = false;
  // The open question that the notice is about.
  let noticedCard = null;

  /** `choices` name the buttons that go with the text. */
  function tell(text, ...choices) {
    postsOnEnter = false;
    notice.hidden = !text;
    notice.firstElementChild.textContent = withQuotesIsolated(text);
    for (const button of all("button", notice)) Object.assign(button, { hidden: !choices.includes(button.name), ariaDisabled: null });
    const card = choices.length ? targets.cardAimedAt(aim) : null;
    noticedCard = card?.matches(PENDING) ? card : null;
  }

  /** A button that has lost its use is dimmed and stays, so that no other takes its place. */
  function keepNoticeTrue() {
    form.elements.question.ariaDisabled = document.querySelector(WAITING) ? null : "true";
    if (!noticedCard || document.getElementById(noticedCard.id)?.matches(PENDING)) return;
    noticedCard = null;
    postsOnEnter = false;
    notice.firstElementChild.textContent = targets.ALREADY_CLOSED;
    form.elements.answer.ariaDisabled = "true";
  }

  /** For text that was not typed here and now, and so was aimed at nothing. */
  function loseAim() {
    aim = targets.aimAtNothing();
    tell("");
  }

  function holdBack(why, ...choices) {
    // Where Enter could be taken for an answer, it never posts.
    const isPlain = choices.includes("answer") || (choices.length > 0 && !aim.question && !targets.currentTarget());
    tell(isPlain ? `${why} Enter again sends it as a message.` : why, ...choices);
    postsOnEnter = isPlain;
    // The notice takes its room from the history, and must not push out the question that it speaks of.
    const card = targets.currentTarget();
    if (card && !isLegible(card)) gistOf(card).scrollIntoView({ block: "nearest" });
    aim = targets.aimAgain(aim);
  }

  /** The text question that stands right above the box, if what is typed could be its answer. */
  function textQuestion() {
    const card = targets.currentTarget();
    return aim.mayBeAnswer && !prefilledBy && card?.matches(".targeted[data-text-answer]") ? card : null;
  }

  function sendAsAnswer(card) {
    const field = card.querySelector("form.answer").elements[card.dataset.textAnswer];
    if (field.matches("input") && box.value.trim().includes("\n")) return tell("That answer has room for one line only.", "message");
    field.value = box.value.trim();
    changed(field);
    box.value = "";
    draft.save();
    tell("");
    if ("twoStep" in card.dataset) return field.focus();
    box.focus();
    return respond(card, "accept");
  }

  /** With `card`, the server reads a short reply as its answer. With `doubt`, it posts none as a message. */
  async function send({ card = null, doubt = "" } = {}) {
    if (isSending) return sayAt(box, "Not sent: the last one is still on its way.");
    if (picker.isUploading && !(await uploadsEnded(form, form.querySelector(".primary"), tell))) return;
    if (picker.refusal) return tell(picker.refusal);
    const taken = takeOut();
    const { text, key, files } = taken.sending;
    const fields = { text, key, attachments: idsOf(files), doubtful: doubt ? "yes" : "", plain: taken.prefilledBy ? "yes" : "" };
    const reply = await post(fields, card);
    if (reply.ok && !reply.body.is_held) return finish(taken, reply.body, card);
    putBack(taken);
    if (!reply.ok && ![400, 409].includes(reply.status)) return tell(reply.body.error.message);
    // Typing it again then replaces it, and aims anew.
    if (box.value === taken.sending.text) box.select();
    return holdBack(reply.ok ? doubt : reply.body.error.message, ...(doubt ? waysOn(card) : []));
  }

  /** Empty the composer, and give all that it takes to put it back as it was. */
  function takeOut() {
    const taken = { sending: draft.takeOut(), aim, prefilledBy, at: performance.now() };
    forgetPrefill();
    tell("");
    return taken;
  }

  function putBack(taken) {
    draft.putBack(taken.sending);
    ({ aim, prefilledBy } = taken);
  }

  async function post(fields, card) {
    isSending = true;
    const posting = request(`/chats/${chatId}/say`, card ? { ...fields, ...replyFields(card) } : fields);
    const reply = await showSending(form.querySelector(".primary"), posting);
    if (reply.status === 409 && card) await refreshCard(card.id);
    isSending = false;
    return reply;
  }

  function finish(taken, body, card) {
    draft.confirm(taken.sending);
    if (!body.card) return onSent();
    applyCard(body, taken.at);
    return moveOnFrom(card.id);
  }

  function submit() {
    if (!box.value.trim()) return picker.entries.length && send();
    if (prefilledBy || !aim.mayBeAnswer) return send();
    if (picker.entries.length) return submitWithFiles();
    const card = textQuestion();
    if (postsOnEnter && (card || !targets.currentTarget())) {
      return targets.isPaused() ? sayAt(box, "Not sent yet. Read the note above.") : send();
    }
    if (card) {
      aim = targets.takeAim();
      return holdBack("Is this your answer to the marked question?", "answer", "message");
    }
    const refusal = targets.refusalOf(aim) || (awaitsPicture(targets.currentTarget()) && PICTURE_AWAITED);
    return refusal ? send({ doubt: refusal }) : send({ card: targets.currentTarget(), doubt: NO_SHORT_REPLY });
  }

  /** Files never answer, and words that were meant to must not pass as a message unnoticed. */
  function submitWithFiles() {
    return textQuestion() ? holdBack(NO_FILES_IN_REPLY, "message") : send({ doubt: NO_FILES_IN_REPLY });
  }

  function goToQuestion() {
    const card = targets.newestWaiting();
    if (!card) return false;
    const isSurprise = targets.hasJustChanged();
    focusCard(card);
    if (isSurprise) holdKeys(card);
    return true;
  }

  function offerPrefill() {
    const card = all(".card[data-failed-prefill]").at(-1);
    if (!card || box.value || stored.get(`prefilled:${card.id}`)) return;
    box.value = card.dataset.failedPrefill;
    loseAim();
    prefilledBy = card;
    tell("This was to begin the new session. Press Enter to send it yourself.");
  }

  function forgetPrefill() {
    if (prefilledBy) stored.set(`prefilled:${prefilledBy.id}`, true);
    prefilledBy = null;
  }

  function aimIfStarting() {
    if (box.selectionEnd - box.selectionStart === box.value.length) aim = targets.takeAim();
  }

  // An input method replaces its whole word at each step, and that is no new start.
  box.addEventListener("beforeinput", (event) => /Composition/.test(event.inputType) || event.isComposing || aimIfStarting());
  box.addEventListener("compositionstart", aimIfStarting);
  box.addEventListener("input", () => {
    forgetPrefill();
    tell("");
  });

  picker.addEventListener("input", (event) => isUploadEnding(event) || tell(""));

  box.addEventListener("keydown", (event) => {
    if (isComposing(event)) return;
    if (event.key === "Enter" && !event.shiftKey) {
      event.preventDefault();
      if (!event.repeat) submit();
    }
    if (event.key === "ArrowUp" && !box.value && goToQuestion()) event.preventDefault();
  });
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    submit();
  });

  on("click", "#composer [name=answer]", (button) => {
    if (button.ariaDisabled) return sayAt(button, targets.ALREADY_CLOSED);
    if (picker.entries.length) return holdBack(NO_FILES_IN_REPLY, "message");
    const card = textQuestion();
    if (card && targets.isAimedAtTarget(aim)) return sendAsAnswer(card);
    return holdBack(targets.refusalOf(aim) || NO_SHORT_REPLY, "message");
  });
  on("click", "#composer [name=message]", () => {
    box.focus();
    send();
  });
  on("click", "#composer [name=question], .target-question", (button) => goToQuestion() || sayAt(button, "No question is waiting now."));
  on("click", "#target .icon", () => {
    targets.dismissTarget();
    loseAim();
    box.focus();
  });
  on("card-shown", ".card", offerPrefill);
  on("card-shown", ".card", keepNoticeTrue);
  // The person has written here, perhaps in another browser, so nothing is owed any more.
  on("item-shown", ".item.own", (item, { detail }) => {
    if (!detail.isNew) return;
    for (const card of all(".card[data-failed-prefill]")) delete card.dataset.failedPrefill;
    if (!prefilledBy) return;
    forgetPrefill();
    box.value = "";
    tell("");
  });

  targets.startTargeting();
  loseAim();
  offerPrefill();
  if (matchMedia("(pointer: fine)").matches) box.focus();
}
