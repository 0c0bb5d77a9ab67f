// The inbox page, kept in step with each snapshot. An answered card shrinks to a line and stays for a while.
import { enliven, showSignals, updateCard } from "./cards.js";
import { insist } from "./connection.js";
import { all, announce, fromHTML, make, on, showText } from "./dom.js";
import { offerToKeys } from "./onward.js";
import { remove, retire, steadily, turnTo } from "./still.js";
import { isInView, PENDING, WAITING } from "./view.js";

const KEPT_CLOSED = 20;

const fold = (card) => card.classList.toggle("slim", Boolean(card.querySelector(":scope > .original:not([open])")));

export function startInbox(list) {
  let latest = null;
  // The ids of the cards that have changed, each with its HTML if that came along.
  let stale = new Map();
  let signals = {};
  let isBusy = false;

  function place(card, waiting) {
    const original = list.querySelector(`[data-replaced-by="${card.id}"]`);
    const item = make("li", { className: "item" }, card);
    const following = waiting.slice(waiting.indexOf(card.id) + 1).map((id) => document.getElementById(id)).find(Boolean);
    // What was typed on the original stays there to copy.
    if (original?.querySelector(".draft[hidden]")) original.replaceWith(card);
    else if (original) original.parentElement.after(item);
    else list.insertBefore(item, following?.parentElement ?? null);
    enliven(card);
    announce(`New question: ${card.dataset.gist}`);
  }

  function forgetOldAnswers() {
    const closed = all(`.card:not(${PENDING}):has(> .draft[hidden])`, list);
    for (const card of closed.slice(0, -KEPT_CLOSED).filter((one) => !isInView(one))) remove(card.parentElement);
  }

  async function reconcile({ total, waiting, snoozed_total: snoozed }, changed) {
    const hasLeft = (card) => card.matches(WAITING) !== waiting.includes(card.id);
    const shown = all(".card", list).filter((card) => changed.has(card.id) || hasLeft(card)).map((card) => card.id);
    const missing = waiting.filter((id) => !document.getElementById(id));
    const query = new URLSearchParams([...missing, ...shown].filter((id) => !changed.get(id)).map((id) => ["id", id]));
    const reply = query.size ? await insist(`/inbox/cards?${query}`) : { ok: true, body: { cards: {} } };
    if (!reply.ok) return;
    const cards = { ...Object.fromEntries(changed), ...reply.body.cards };
    const wasAnyInView = all(WAITING, list).some(isInView);

    steadily(() => {
      for (const id of shown.filter((one) => cards[one] && document.getElementById(one))) {
        updateCard(document.getElementById(id), fromHTML(cards[id]));
      }
      for (const id of missing.filter((one) => cards[one])) place(fromHTML(cards[id]), waiting);
      document.getElementById("snoozed-count").textContent = snoozed ? `(${snoozed})` : "";
      const more = total - waiting.length;
      showText(document.getElementById("more-waiting"), more > 0 ? `${more} more will appear as you answer these.` : "");
    });
    for (const card of all(".card", list)) {
      if (card.matches("[data-snoozed]")) retire(card.parentElement, "Snoozed, and still unanswered.");
      else if (shown.includes(card.id) && !cards[card.id]) retire(card.parentElement, "This question is no longer yours to see.");
    }
    forgetOldAnswers();
    const after = all(WAITING, list);
    const isReading = all(".original[open]", list).some(isInView);
    const needsTurn = wasAnyInView ? !after.some(isInView) : missing.length > 0;
    if (after.length && needsTurn && !isReading) turnTo(after[0].parentElement, "top");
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

  on("card-shown", ".card", fold);
  list.addEventListener("toggle", ({ target }) => fold(target.closest(".card")), true);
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
