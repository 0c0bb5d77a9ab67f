// The inbox page, kept in step with each snapshot. An answered card shrinks to a line and stays for a while.
import { startBulk } from "./bulk.js";
import { enliven, showSignals, updateCard } from "./cards.js";
import { insist } from "./connection.js";
import { all, announce, fromHTML, make, on, showText } from "./dom.js";
import { showArrivals, startAbove } from "./inbox-above.js";
import { dropEmptyGroups, join, placeIn, showGroups } from "./inbox-groups.js";
import { startInboxKeys } from "./inbox-keys.js";
import { fitRow } from "./inbox-rows.js";
import { showView } from "./inbox-view.js";
import { noteArrival } from "./key-gate.js";
import { offerToKeys } from "./onward.js";
import { fitTick } from "./selection.js";
import { msUntilAtRest, remove, retire, steadily, turnTo } from "./still.js";
import { controlsInView, isInView, PENDING, WAITING } from "./view.js";

const KEPT_CLOSED = 20;
const ANSWERED = `.card:not(${PENDING}):has(> .draft[hidden])`;

const fold = (card) => card.classList.toggle("slim", Boolean(card.querySelector(":scope:not(.call) > .original:not([open])")));

function fit(card) {
  fold(card);
  fitRow(card);
  fitTick(card);
  card.parentElement.classList.toggle("lined", card.matches(".call"));
}

/** Whether there are buttons in view on both sides of an item, so that a card put before it must move some. */
function isAmongButtons(item) {
  const isAbove = (control) => item.compareDocumentPosition(control) & Node.DOCUMENT_POSITION_PRECEDING;
  const controls = controlsInView();
  return controls.some(isAbove) && !controls.every(isAbove);
}

/** Whether a new card is put before another group, or before a card of lower priority. */
function goesAheadOf(item, card) {
  return item && (item.matches(".group-head") || item.querySelector(".card")?.dataset.priority !== card.dataset.priority);
}

export function startInbox(list, first) {
  let latest = null;
  // The ids of the cards that have changed, each with its HTML if that came along.
  let stale = new Map();
  let signals = {};
  let isBusy = false;
  let retry = 0;

  function place(card, snapshot) {
    const { waiting, listing } = snapshot;
    const group = listing.group_of[card.id];
    const original = list.querySelector(`[data-replaced-by="${card.id}"]`);
    const item = make("li", { className: "item" }, card);
    const following = placeIn(group, waiting.slice(waiting.indexOf(card.id) + 1));
    if (original?.parentElement.dataset.group === group) {
      // What was typed on the original stays there to copy.
      if (original.querySelector(".draft[hidden]")) original.replaceWith(card);
      else join(item, group, original.parentElement.nextElementSibling);
    } else if (goesAheadOf(following, card) && msUntilAtRest() && isAmongButtons(following)) {
      return tryAgain(snapshot);
    } else {
      join(item, group, following);
    }
    enliven(card);
    noteArrival(card);
    announce(`New question: ${card.dataset.gist}`);
  }

  function tryAgain(snapshot) {
    clearTimeout(retry);
    retry = setTimeout(() => {
      if (msUntilAtRest()) return tryAgain(snapshot);
      // A catch-up that is under way has a newer snapshot.
      if (isBusy) return;
      latest = snapshot;
      catchUp();
    }, msUntilAtRest());
  }

  function forgetOldAnswers() {
    const closed = all(ANSWERED, list);
    for (const card of closed.slice(0, -KEPT_CLOSED).filter((one) => !isInView(one))) remove(card.parentElement);
  }

  async function reconcile(snapshot, changed) {
    const { waiting, listing, snoozed_total: snoozed } = snapshot;
    clearTimeout(retry);
    const hasLeft = (card) => card.matches(WAITING) !== waiting.includes(card.id);
    const shown = all(".card", list).filter((card) => changed.has(card.id) || hasLeft(card)).map((card) => card.id);
    const missing = waiting.filter((id) => !document.getElementById(id));
    const query = new URLSearchParams([...missing, ...shown].filter((id) => !changed.get(id)).map((id) => ["id", id]));
    const reply = query.size ? await insist(`/inbox/cards?${query}`) : { ok: true, body: { cards: {} } };
    if (!reply.ok) return;
    const cards = { ...Object.fromEntries(changed), ...reply.body.cards };
    const wasAtTop = isInView(list.querySelector(".card") ?? list);
    const wasAnyInView = all(WAITING, list).some(isInView);

    steadily(() => {
      for (const id of shown.filter((one) => cards[one] && document.getElementById(one))) {
        updateCard(document.getElementById(id), fromHTML(cards[id]));
      }
      for (const id of missing.filter((one) => cards[one])) place(fromHTML(cards[id]), snapshot);
      showView(snapshot, showGroups);
      document.getElementById("snoozed-count").textContent = snoozed ? `(${snoozed})` : "";
      const more = listing.matching - waiting.length;
      showText(document.getElementById("more-waiting"), more > 0 ? `${more} more will appear as you answer these.` : "");
    });
    for (const card of all(".card", list)) {
      if (card.matches("[data-snoozed]")) retire(card.parentElement, "Snoozed, and still unanswered.");
      else if (card.matches("[data-others]")) retire(card.parentElement, "This now waits for other people.");
      else if (shown.includes(card.id) && !cards[card.id]) retire(card.parentElement, "This question is no longer yours to see.");
    }
    forgetOldAnswers();
    dropEmptyGroups();
    document.dispatchEvent(new Event("inbox-shown"));
    const after = all(WAITING, list);
    const isReading = all(".original[open]", list).some(isInView);
    const needsTurn = wasAnyInView ? !after.some(isInView) : missing.length > 0;
    if (after.length && needsTurn && !isReading) turnTo(after[0].parentElement, "top");
    showArrivals(missing, wasAtTop);
  }

  /** Snapshots that come during a fetch are merged into one. */
  async function catchUp() {
    isBusy = true;
    while (latest) {
      const [snapshot, changed] = [latest, stale];
      [latest, stale] = [null, new Map()];
      await reconcile(snapshot, changed).catch(reportError);
    }
    showSignals(signals);
    signals = {};
    isBusy = false;
  }

  on("card-shown", ".card", fit);
  on("click", "#clear-answered", () => {
    steadily(() => all(ANSWERED, list).forEach((card) => card.parentElement.remove()));
    dropEmptyGroups();
  });
  list.addEventListener("toggle", ({ target }) => fold(target.closest(".card")), true);
  for (const card of all(".card", list)) join(card.parentElement, first.listing.group_of[card.id]);
  showView(first, showGroups);
  startBulk(document.getElementById("bulk"));
  startInboxKeys();
  startAbove();
  enliven(list);
  offerToKeys(list.querySelector(WAITING));
  document.addEventListener("inbox-changed", ({ detail: snapshot }) => {
    latest = snapshot;
    for (const id of snapshot.changed ?? [...all(".card", list).map((card) => card.id), ...snapshot.waiting, ...stale.keys()]) {
      stale.set(id, snapshot.cards?.[id]);
      delete signals[id];
    }
    if (!isBusy) catchUp();
  });
  // After any fetch that is under way, which may bring older ones.
  document.addEventListener("inbox-signalled", ({ detail }) => {
    Object.assign(signals, detail);
    if (!isBusy) catchUp();
  });
}
