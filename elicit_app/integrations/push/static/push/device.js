// On every page: keeps this browser's subscription and notifications in step with the server.
// The service worker is registered only while push is on, so other browsers do nothing here.
import { PERSON, request } from "../elicit/js/server.js";

// Where storage is forbidden, even asking fails.
const findWorker = () => navigator.serviceWorker?.getRegistration().catch(() => undefined);

/** @param {PushSubscription} subscription */
export const fieldsOf = (subscription) => [["endpoint", subscription.endpoint], ...Object.entries(subscription.toJSON().keys ?? {})];

/** @param {PushSubscription} subscription */
function keyOf(subscription) {
  const bytes = new Uint8Array(subscription.options.applicationServerKey ?? new ArrayBuffer(0));
  return btoa(String.fromCharCode(...bytes)).replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}

/**
 * A subscription that is bound to this key: the one that the browser has, or else a new one.
 * @param {ServiceWorkerRegistration} registration
 * @param {string} key
 */
export async function subscribe({ pushManager }, key) {
  const old = await pushManager.getSubscription();
  if (old && keyOf(old) !== key) await old.unsubscribe();
  return pushManager.subscribe({ userVisibleOnly: true, applicationServerKey: key });
}

/** @param {ServiceWorkerRegistration} registration */
async function renew(registration) {
  const { ok, body } = await request("/settings/push/key");
  return ok ? subscribe(registration, body.key) : null;
}

/**
 * Say what this browser has, which also resumes its pushes after a new sign-in. Gives whether it gets any.
 * @param {ServiceWorkerRegistration} registration
 */
async function report(registration) {
  if (Notification.permission !== "granted") return false;
  const subscription = (await registration.pushManager.getSubscription()) ?? (await renew(registration));
  if (!subscription) return false;
  // The others have no question's id for a tag.
  const shown = (await registration.getNotifications()).filter(({ data }) => data.path.startsWith("/questions/"));
  const { ok, body } = await request("/settings/push/report", [...fieldsOf(subscription), ...shown.map(({ tag }) => ["shown", tag])]);
  if (!ok) return false;
  // If it is not wanted, it was removed or it is someone else's.
  registration.active?.postMessage(body.is_wanted ? body.news : "leave");
  if (body.is_wanted && body.key !== keyOf(subscription)) {
    await request("/settings/push/report", fieldsOf(await subscribe(registration, body.key)));
  }
  return Boolean(body.is_wanted);
}

/**
 * One at a time in all tabs, or a subscription that is still being added would be reported as unwanted.
 * @template T
 * @param {() => Promise<T>} work
 */
export const inTurn = (work) => navigator.locks.request("elicit-push", work);

/** @param {(registration: ServiceWorkerRegistration) => Promise<unknown>} work */
async function ifOn(work) {
  const registration = await findWorker();
  return registration && inTurn(() => work(registration)).catch(console.warn);
}

let mayBeStale = false;

/** @param {ServiceWorkerRegistration} registration */
async function clearStale(registration) {
  // A run of changes needs one report.
  if (!mayBeStale) return;
  mayBeStale = false;
  if ((await registration.getNotifications()).length) await report(registration);
}

/** Whether this browser gets pushes, once the server has heard from it. */
export const reported = PERSON ? ifOn(report) : Promise.resolve(false);

if (PERSON) {
  document.addEventListener("inbox-changed", () => {
    mayBeStale = true;
    ifOn(clearStale);
  });
  document.addEventListener("visibilitychange", () => document.hidden || ifOn(report));
  document.querySelector("form.whoami")?.addEventListener("submit", () => navigator.serviceWorker?.controller?.postMessage("leave"));
} else if (location.pathname === "/accounts/login/") {
  ifOn(async (registration) => (await registration.getNotifications()).forEach((shown) => shown.close()));
}
