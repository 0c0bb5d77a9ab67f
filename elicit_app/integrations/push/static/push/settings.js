// The settings page's "Turn on for this device", and what to do where that cannot work.
import { inTurn, renew, reported } from "./device.js";

const INSECURE = "Browsers allow notifications only over HTTPS. Open Elicit at an https:// address, or ask whoever runs it for one.";
const NOT_INSTALLED = "On an iPhone or iPad, first tap Share, then Add to Home Screen. Open Elicit from there, sign in and come back here. It needs iOS 16.4 or later.";
const UNSUPPORTED = "This browser has no push notifications, or has none in a private window. Use an ordinary window of Chrome, Edge, Firefox or Safari.";
const BLOCKED = "Notifications are blocked for Elicit. Allow them in this site's settings, or for an installed app in the device's, and try again.";
const UNANSWERED = "Notifications are not on yet. Try again, and choose Allow when the browser asks.";
const NO_SERVICE = "This browser could not reach its push service. Check that it is online, not in a private window, and has push messaging on in its settings.";
const TROUBLE = '[data-trouble="push"]';

const button = /** @type {HTMLButtonElement} */ (document.getElementById("turn-on-push"));
const advice = /** @type {HTMLElement} */ (document.getElementById("push-advice"));

/** @param {string} text */
function advise(text) {
  Object.assign(advice, { textContent: text, hidden: !text });
}

/** Why nothing that this page can do would help. */
function obstacle() {
  if (!isSecureContext) return INSECURE;
  if ("PushManager" in window && "Notification" in window && navigator.serviceWorker) return "";
  // Only Apple's browsers have `standalone`, and a Mac has no touch screen.
  return "standalone" in navigator && navigator.maxTouchPoints ? NOT_INSTALLED : UNSUPPORTED;
}

async function redrawDevices() {
  const reply = await fetch("/settings").then((response) => response.text(), () => "");
  const page = new DOMParser().parseFromString(reply, "text/html");
  const fresh = page.getElementById("devices");
  if (!fresh) return;
  document.getElementById("devices")?.replaceWith(fresh);
  if (!page.querySelector(TROUBLE)) document.querySelector(TROUBLE)?.remove();
}

/** Gives what went wrong, or nothing. */
async function turnOn() {
  // First, since Safari asks only in direct answer to a tap.
  const permission = await Notification.requestPermission();
  if (permission !== "granted") return permission === "denied" ? BLOCKED : UNANSWERED;
  return inTurn(addDevice);
}

/** Gives what went wrong, or nothing. */
async function addDevice() {
  await navigator.serviceWorker.register("/service-worker.js");
  const stored = await renew(await navigator.serviceWorker.ready, "subscribe");
  return stored.ok ? "" : stored.body.error.message;
}

/** @param {boolean} isOn */
function showButton(isOn) {
  // It keeps its place, so that no other button slides under a second tap.
  Object.assign(button, { disabled: isOn, textContent: isOn ? "On for this device" : "Turn on for this device" });
}

button.addEventListener("click", async () => {
  Object.assign(button, { disabled: true, textContent: "Turning on…" });
  const problem = await turnOn().catch(() => NO_SERVICE);
  if (!problem) await redrawDevices();
  advise(problem);
  showButton(!problem);
});

if (obstacle()) {
  advise(obstacle());
} else {
  const isOn = Boolean(await reported);
  const isListed = Boolean(document.getElementById("this-device"));
  // A new sign-in, password or subscription has just been reported.
  if (isOn && !isListed) await redrawDevices();
  if (isListed && Notification.permission === "denied") advise(BLOCKED);
  showButton(isOn);
}
