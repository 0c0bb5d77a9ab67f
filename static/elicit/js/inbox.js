// The inbox page, kept in step with each snapshot. An answered card folds and stays, so nothing jumps.
import { cardURL, enliven, PENDING, refreshCard } from "./cards.js";
import { all, announce, fromHTML, make, showText } from "./dom.js";
import { request } from "./server.js";
import { steadily } from "./steady.js";

export function startInbox(list) {
  let queue = Promise.resolve();
  const drop = (card) => steadily(() => card.parentElement?.remove());

  async function reconcile({ total, waiting, snoozed, changed }) {
    document.getElementById("snoozed-count").textContent = snoozed.length ? `(${snoozed.length})` : "";
    const more = total - waiting.length;
    showText(document.getElementById("more-waiting"), more > 0 ? `${more} more will appear as you answer these.` : "");
    for (const card of all(".card", list)) {
      const isStale = changed ? changed.includes(card.id) : card.matches(PENDING);
      if (snoozed.includes(card.id)) drop(card);
      else if (isStale || (card.matches(PENDING) && !waiting.includes(card.id))) {
        if ((await refreshCard(card.id)).status === 404) drop(card);
      }
    }
    for (const id of waiting.filter((one) => !document.getElementById(one))) {
      const reply = await request(cardURL(id, "card"));
      if (!reply.ok) continue;
      const card = fromHTML(reply.body.card);
      steadily(() => list.append(make("li", { className: "item" }, card)));
      enliven(card);
      announce(`New question: ${card.dataset.gist}`);
    }
  }

  enliven(list);
  document.addEventListener("inbox-changed", ({ detail }) => (queue = queue.then(() => reconcile(detail)).catch(reportError)));
}
