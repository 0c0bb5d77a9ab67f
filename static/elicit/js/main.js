// Starts whatever this page has.
import "./attachments.js";
import "./drawer.js";
import "./dropping.js";
import "./growing-boxes.js";
import "./keyboard.js";
import "./reassigning.js";
import "./send-draft.js";
import { startChat } from "./chat.js";
import { listen } from "./connection.js";
import { on } from "./dom.js";
import { startInbox } from "./inbox.js";
import { queryFor } from "./inbox-view.js";
import { startRules, startSnoozed } from "./listing.js";
import { notify } from "./notifications.js";
import { showCounts } from "./sidebar.js";
import { showTimes } from "./times.js";

const timeline = document.getElementById("timeline");
const inbox = document.getElementById("inbox");
const snoozed = document.getElementById("snoozed");
const rules = document.getElementById("rules");
const first = JSON.parse(document.getElementById("sidebar-data").textContent);

showTimes(document);
showCounts(first);
notify(first);
if (timeline) startChat(timeline);
if (inbox) startInbox(inbox, first);
if (snoozed) startSnoozed(snoozed);
if (rules) startRules(rules);

listen(() => `/ws/inbox${inbox ? `?cards=1&${queryFor()}` : ""}`, (frame) => {
  if (frame.signals) return document.dispatchEvent(new CustomEvent("inbox-signalled", { detail: frame.signals }));
  showCounts(frame);
  document.dispatchEvent(new CustomEvent("inbox-changed", { detail: frame }));
  notify(frame);
});

on("click", "[data-opens]", (button) => document.getElementById(button.dataset.opens).showModal());
on("click", "[data-closes]", (button) => button.closest("dialog").close());
on("click", "[data-copies]", async (button) => {
  const source = document.getElementById(button.dataset.copies);
  getSelection().selectAllChildren(source);
  // Outside HTTPS and localhost there is no clipboard, and the selection has to do.
  await navigator.clipboard?.writeText(source.textContent);
  if (navigator.clipboard) button.textContent = "Copied";
});
