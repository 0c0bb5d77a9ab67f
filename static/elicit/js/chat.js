// One chat's history: live items, earlier pages, and following the newest.
import { enliven, refreshCard, showSignals, updateCard, updateLiveParts } from "./cards.js";
import { startComposer } from "./composer.js";
import { listen } from "./connection.js";
import { all, announce, fromHTML, isShown, on } from "./dom.js";
import { hasEntries } from "./drafts.js";
import { showFound } from "./found.js";
import { refreshHeading } from "./heading.js";
import { holdKeys } from "./key-gate.js";
import { foldRuns } from "./runs.js";
import { request } from "./server.js";
import { closeUp, isAtBottom, mayBeAiming, remove, steadily, turnTo } from "./still.js";
import { isWhollyInView, PENDING } from "./view.js";

function snoozeMayDiffer(card, { at, snoozed, snoozed_total: total, changed }) {
  const until = card.dataset.snoozed;
  if (until && (changed?.includes(card.id) ?? true)) return true;
  if (snoozed.includes(card.id)) return !until;
  if (snoozed.length === total) return Boolean(until);
  // The list is cut short, so to be missing from it says nothing.
  return until ? Date.parse(until) <= Date.parse(at) : changed?.includes(card.id);
}

export function startChat(timeline) {
  const scroller = timeline.parentElement;
  const jump = document.getElementById("jump");
  const chatId = timeline.dataset.chat;
  let seq = timeline.dataset.seq;

  function showNewest() {
    const last = all(".item", timeline).findLast(isShown);
    if (last) turnTo(last, "bottom");
    jump.hidden = true;
  }

  function insert(item) {
    const following = [...timeline.children].find((other) => Number(other.dataset.seq) > Number(item.dataset.seq));
    timeline.insertBefore(item, following ?? null);
    enliven(item);
    closeUp(item);
  }

  function update(item, fresh) {
    const [card, freshCard] = [item, fresh].map((one) => one.querySelector(".card"));
    updateLiveParts(item, fresh);
    if (card) return updateCard(card, freshCard);
    if (!freshCard) return;
    item.lastElementChild.before(freshCard);
    enliven(freshCard);
  }

  function withdraw(item) {
    remove(item);
    // The runs on either side of it are now one.
    steadily(foldRuns);
  }

  function apply({ id, html }) {
    const item = document.getElementById(id);
    const fresh = html && fromHTML(html);
    if (!fresh) return item && withdraw(item);
    const isEarlier = Number(fresh.dataset.seq) < Number(timeline.querySelector(".earlier")?.dataset.seq);
    if (!item && isEarlier && !fresh.querySelector(PENDING)) return;
    const isNew = !item || Boolean(fresh.querySelector(".card") && !item.querySelector(".card"));
    const isReplying = timeline.querySelector(".targeted") && document.querySelector("#composer textarea").value;
    const isJustSent = fresh.matches(".own") && document.activeElement.closest("#composer");
    const follows = isJustSent || (isAtBottom() && !mayBeAiming() && !isReplying);
    const staysWhole = isNew || (item === timeline.lastElementChild && isWhollyInView(item));
    steadily(() => {
      if (item) return update(item, fresh);
      insert(fresh);
      foldRuns();
    });
    if (follows && staysWhole) showNewest();
    document.getElementById(id).dispatchEvent(new CustomEvent("item-shown", { bubbles: true, detail: { isNew } }));
    if (!isNew) return;
    const card = document.getElementById(id).querySelector(PENDING);
    announce(card ? `New question: ${card.dataset.gist}` : "New message");
    if (!follows) jump.hidden = isAtBottom();
  }

  /** A call that a rule decided is no news, so this announces nothing. */
  function fold(id, call) {
    const item = document.getElementById(id);
    const card = item?.querySelector(".card");
    // It stays for someone who is busy with it, or who followed a link to it.
    if (card && (!card.matches(PENDING) || card.matches(":hover, :focus-within") || hasEntries(card))) return refreshCard(card.id);
    if (item) remove(item);
    const follows = isAtBottom() && !mayBeAiming() && !timeline.querySelector(".targeted");
    const last = timeline.lastElementChild;
    steadily(() => foldRuns([call]));
    if (follows && last !== timeline.lastElementChild && timeline.lastElementChild?.matches(".run")) showNewest();
  }

  on("click", ".earlier button", async (button) => {
    const reply = await request(`/chats/${chatId}/before/${button.dataset.before}`);
    if (!reply.ok) return;
    const marker = button.parentElement;
    const { items, ruled, before } = reply.body;
    steadily(() => {
      marker.remove();
      items.map(fromHTML).filter((item) => !document.getElementById(item.id)).forEach(insert);
      button.dataset.before = before;
      marker.dataset.seq = before - 0.5;
      if (before) insert(marker);
      foldRuns(ruled);
    }, marker.nextElementSibling);
    (before ? button : scroller).focus({ preventScroll: true });
  });
  jump.addEventListener("click", showNewest);
  scroller.addEventListener("scroll", () => (jump.hidden ||= isAtBottom()));
  // A phone's keyboard takes half the screen, and must not hide the question that is being answered.
  let height = scroller.clientHeight;
  new ResizeObserver(() => {
    const lost = height - scroller.clientHeight;
    height = scroller.clientHeight;
    if (lost > 0 && document.activeElement.closest("#composer") && isAtBottom(lost)) showNewest();
  }).observe(scroller);

  enliven(timeline);
  foldRuns(JSON.parse(document.getElementById("ruled-calls").textContent));
  showNewest();
  const wanted = all(".card").find((card) => card.id === new URLSearchParams(location.search).get("question"));
  wanted?.scrollIntoView();
  const found = showFound(timeline);
  startComposer(chatId, showNewest);
  // The Enter that searched and the one that opened a result must not be followed by one that answers.
  (found ?? wanted)?.focus({ preventScroll: true });
  if (wanted) holdKeys(wanted);

  // A snooze is the person's own affair, so the chat's socket does not tell of it.
  document.addEventListener("inbox-changed", ({ detail: snapshot }) => {
    for (const card of all(PENDING).filter((one) => snoozeMayDiffer(one, snapshot))) refreshCard(card.id);
  });

  listen(() => `/ws/chats/${chatId}?after=${seq}&html=1`, (frame) => {
    seq = frame.seq;
    if (frame.ruled) fold(frame.item.id, frame.ruled);
    else if (frame.item) apply(frame.item);
    showSignals(frame.signals);
    if (/^(chat|member)\./.test(frame.type)) refreshHeading(chatId);
    // Only the votes of present members count.
    if (frame.type.startsWith("member.")) for (const card of all(`${PENDING}:has(.votes)`)) refreshCard(card.id);
  });
}
