// Pending counts in the sidebar and the tab's title.
import "./drawer.js";
import { all, make } from "./dom.js";

const title = document.title;
const list = document.getElementById("chat-list");

export function showCounts({ total, chats }) {
  document.title = total ? `(${total}) ${title}` : title;
  for (const count of all("[data-total]")) count.textContent = total || "";
  // Links are updated where they stand, so that one with focus keeps it.
  const links = new Map(all("a", list).map((link) => [link.dataset.chat, link]));
  for (const chat of chats) {
    const link = links.get(chat.id) ?? list.appendChild(make("a", { className: "nav", href: `/chats/${chat.id}` }));
    links.delete(chat.id);
    link.dataset.chat = chat.id;
    link.ariaCurrent = chat.id === list.dataset.current ? "page" : null;
    if (!link.firstChild) link.append(make("span"), make("span", { className: "count", title: "Waiting for you" }));
    link.firstChild.textContent = chat.title;
    link.lastChild.textContent = chat.pending || "";
  }
  for (const link of links.values()) link.remove();
}
