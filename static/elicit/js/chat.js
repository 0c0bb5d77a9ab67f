// One chat's history: live items, earlier pages, and following the newest.
import { enliven, PENDING, updateCard, updateLiveParts } from "./cards.js";
import { startComposer } from "./composer.js";
import { listen } from "./connection.js";
import { all, announce, fromHTML, on } from "./dom.js";
import { refreshHeading } from "./heading.js";
import { request } from "./server.js";
import { engaged, isAtBottom, noteShift, steadily } from "./steady.js";

export function startChat(timeline) {
  const scroller = timeline.parentElement;
  const jump = document.getElementById("jump");
  const chatId = timeline.dataset.chat;
  let seq = timeline.dataset.seq;

  /** Scroll to the end, but no further than the top of a tall last item. */
  function showNewest() {
    const top = timeline.lastElementChild?.offsetTop ?? 0;
    scroller.scrollTop = Math.min(scroller.scrollHeight, top - 12);
    jump.hidden = true;
  }

  function insert(item) {
    const following = [...timeline.children].find((other) => Number(other.dataset.seq) > Number(item.dataset.seq));
    timeline.insertBefore(item, following ?? null);
    enliven(item);
  }

  function update(item, fresh) {
    const [card, freshCard] = [item, fresh].map((one) => one.querySelector(".card"));
    updateLiveParts(item, fresh);
    if (card) return updateCard(card, freshCard);
    if (!freshCard) return;
    item.lastElementChild.before(freshCard);
    enliven(freshCard);
  }

  function apply({ id, html }) {
    const item = document.getElementById(id);
    const fresh = html && fromHTML(html);
    if (!fresh) return steadily(() => item?.remove());
    const isEarlier = Number(fresh.dataset.seq) < Number(timeline.querySelector(".earlier")?.dataset.seq);
    if (!item && isEarlier && !fresh.querySelector(PENDING)) return;
    const isNew = !item || Boolean(fresh.querySelector(".card") && !item.querySelector(".card"));
    const follows = isAtBottom() && !engaged();
    steadily(() => (item ? update(item, fresh) : insert(fresh)));
    if (!isNew) return;
    const card = document.getElementById(id).querySelector(PENDING);
    announce(card ? `New question: ${card.dataset.gist}` : "New message");
    if (!follows) return (jump.hidden = isAtBottom());
    const before = scroller.scrollTop;
    showNewest();
    if (scroller.scrollTop !== before) noteShift();
  }

  on("click", ".earlier button", async (button) => {
    const reply = await request(`/chats/${chatId}/before/${button.dataset.before}`);
    if (!reply.ok) return;
    const marker = button.parentElement;
    const { items, before } = reply.body;
    steadily(() => {
      marker.remove();
      items.map(fromHTML).filter((item) => !document.getElementById(item.id)).forEach(insert);
      button.dataset.before = before;
      marker.dataset.seq = before - 0.5;
      if (before) insert(marker);
    }, marker.nextElementSibling);
    (before ? button : scroller).focus({ preventScroll: true });
  });
  jump.addEventListener("click", showNewest);
  scroller.addEventListener("scroll", () => (jump.hidden ||= isAtBottom()));

  enliven(timeline);
  startComposer(chatId, () => (scroller.scrollTop = scroller.scrollHeight));
  showNewest();
  const wanted = all(".card").find((card) => card.id === new URLSearchParams(location.search).get("question"));
  wanted?.scrollIntoView();
  wanted?.focus({ preventScroll: true });

  listen(() => `/ws/chats/${chatId}?after=${seq}&html=1`, (frame) => {
    seq = frame.seq;
    if (frame.item) apply(frame.item);
    if (/^(chat|member)\./.test(frame.type)) refreshHeading(chatId);
  });
}
