// Desktop notifications for questions that are new or back from a snooze, once the person has asked for them.
import { isolated } from "./directions.js";
import { all, on, stored } from "./dom.js";

// Questions that come this close together share one notification.
const BURST_MS = 10000;
// A question's time is read before it is stored, so it can be a little older than a snapshot that lacks it.
const SLACK_MS = 5000;
const MOST_ARRIVALS = 50;
let previous = null;
let burst = null;

const permission = () => window.Notification?.permission ?? "denied";
const isOn = () => stored.get("notifications") && permission() === "granted";

function showButtons(isRefused = false) {
  for (const button of all("[data-notifications]")) {
    button.textContent = isRefused ? "Your browser blocks notifications here" : `Turn ${isOn() ? "off" : "on"} desktop notifications`;
  }
}

function arrivedSince(before, arrivals) {
  const isKnown = ({ id, at }) => before.arrivals.some((one) => one.id === id && one.at === at);
  return arrivals.filter((one) => !isKnown(one) && Date.parse(one.at) > Date.parse(before.at) - SLACK_MS);
}

export function notify(snapshot) {
  // The first snapshot only says what was there already.
  const fresh = previous ? arrivedSince(previous, snapshot.arrivals) : [];
  previous = snapshot;
  if (document.hasFocus()) burst = null;
  if (!fresh.length || !isOn() || document.hasFocus()) return;
  if (!burst || Date.now() - burst.at > BURST_MS) burst = { tag: fresh.at(-1).id + fresh.at(-1).at, arrivals: [] };
  // One that has since been answered or revised no longer counts.
  const earlier = snapshot.arrivals.filter((one) => burst.arrivals.some(({ id }) => id === one.id));
  Object.assign(burst, { at: Date.now(), arrivals: [...new Set([...fresh, ...earlier])] });
  show(burst, snapshot, fresh.some((one) => one.danger || one.urgent));
}

/** A notification replaces the one with its tag, and makes no second sound unless `renotify` is set. */
function show({ tag, arrivals }, snapshot, renotify) {
  const { newest } = snapshot;
  const isSingle = arrivals.length === 1 && arrivals[0].id === newest.id;
  const isUrgent = arrivals.some((one) => one.urgent);
  const { heading, body } = snapshot.hides_text ? { heading: counted(arrivals, "A"), body: "" } : wordsFor(arrivals, newest, isSingle);
  const title = `${isUrgent ? "Urgent: " : ""}${heading}`;
  const path = isSingle ? `/questions/${newest.id}` : "/inbox";
  // A channel that notifies this browser too shows it instead, so that a question has only one.
  const detail = { id: isSingle ? newest.id : null, title, body, path, isUrgent, snapshot };
  if (!document.dispatchEvent(new CustomEvent("notifying", { detail, cancelable: true }))) return;
  const notification = new Notification(title, { body, tag, renotify });
  notification.onclick = () => {
    focus();
    location.assign(path);
  };
}

function counted({ length }, article) {
  if (length === 1) return `${article} question waits for you`;
  return `${length < MOST_ARRIVALS ? length : `${MOST_ARRIVALS} or more`} questions wait for you`;
}

function wordsFor(arrivals, newest, isSingle) {
  const danger = arrivals.some((one) => one.danger) ? "Danger: " : "";
  if (!isSingle) return { heading: danger + counted(arrivals, "Another"), body: `Latest: ${isolated(newest.gist)}` };
  const snoozed = arrivals[0].was_snoozed ? "Back from snooze: " : "";
  return { heading: `${danger}${snoozed}${isolated(newest.agent)} asks`, body: newest.gist };
}

on("click", "[data-notifications]", async () => {
  const isWanted = !isOn();
  const isGranted = isWanted && (await window.Notification?.requestPermission()) === "granted";
  stored.set("notifications", isGranted || null);
  showButtons(isWanted && !isGranted);
});
showButtons();
