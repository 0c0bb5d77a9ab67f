// A chat's title and members, in the header.
import { insist } from "./connection.js";

let latest = 0;

/** @param {string} chatId */
export async function refreshHeading(chatId) {
  const turn = ++latest;
  const reply = await insist(`/chats/${chatId}/heading`);
  const titles = document.querySelector(".titles");
  if (reply.ok && titles && turn === latest) titles.innerHTML = reply.body.html;
}
