// On every page: keeps this browser's subscription and notifications in step with the server.
// The service worker is registered only while push is on, so other browsers do nothing here.
import { PERSON, request } from "../elicit/js/server.js";

// Where storage is forbidden, even asking fails.
const findWorker = () => navigator.serviceWorker?.getRegistration().catch(() => undefined);

/** The service worker, while this browser is known to get pushes. @type {ServiceWorker | null} */
let notifier = null;

/** @param {PushSubscription} subscription */
const fieldsOf = (subscription) => [["endpoint", subscription.endpoint], ...Object.entries(subscription.toJSON().keys ?? {})];

/** @param {PushSubscription} subscription */
function keyOf(subscription) {
  const bytes = new Uint8Array(subscription.options.applicationServerKey ?? new ArrayBuffer(0));
  return btoa(String.fromCharCode(...bytes)).replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}

/**
 * Subscribe afresh and tell the server. Gives the reply, or the one that stopped it.
 * @param {ServiceWorkerRegistration} registration
 * @param {"subscribe" | "report"} route Only the first can add a device.
 */
export async function renew({ pushManager }, route) {
  const asked = await request("/settings/push/key");
  if (!asked.ok) return asked;
  const old = await pushManager.getSubscription();
  await old?.unsubscribe();
  const fresh = await pushManager.subscribe({ userVisibleOnly: true, applicationServerKey: asked.body.key });
  return request(`/settings/push/${route}`, [...fieldsOf(fresh), ["replaces", old?.endpoint ?? ""]]);
}

/**
 * Say what this browser has, which also resumes its pushes after a new sign-in. Gives whether it gets any.
 * @param {ServiceWorkerRegistration} registration
 * @param {boolean} isWatched Whether someone is looking at the page, and so can see how many wait.
 */
async function report(registration, isWatched = !document.hidden) {
  if (Notification.permission !== "granted") return false;
  const held = await registration.pushManager.getSubscription();
  // The others have no question's id for a tag.
  const shown = (await registration.getNotifications()).filter(({ data }) => data.path.startsWith("/questions/"));
  const tags = shown.map(({ tag }) => ["shown", tag]);
  const { ok, body } = await (held ? request("/settings/push/report", [...fieldsOf(held), ...tags]) : renew(registration, "report"));
  if (!ok) return false;
  if (body.state === "lapsed") return (await renew(registration, "subscribe")).ok;
  if (body.state === "unwanted") {
    // It was removed, or it is someone else's.
    registration.active?.postMessage("leave");
    notifier = null;
    return false;
  }
  notifier = registration.active;
  if (isWatched) body.news.closed.push("several");
  registration.active?.postMessage(body.news);
  return held && keyOf(held) !== body.key ? (await renew(registration, "report")).ok : true;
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
  if ((await registration.getNotifications()).length) await report(registration, document.hasFocus());
}

/**
 * The page's own notification takes the tag of the push that will follow, and goes away as that does.
 * @param {Event} event
 */
function takeOverNotifying(event) {
  if (!notifier) return;
  event.preventDefault();
  const { id, title, body, path, isUrgent, snapshot } = /** @type {CustomEvent} */ (event).detail;
  const show = { tag: id ?? "several", title, body, path, stands_alone: isUrgent };
  notifier.postMessage({ at: Date.parse(snapshot.at) / 1000, waiting: snapshot.total, closed: [], show });
}

/** A draft keeps neither a secret nor an upload that is under way. */
function holdsUnkept() {
  const secrets = /** @type {NodeListOf<HTMLInputElement>} */ (document.querySelectorAll("[data-secret] :is(input, textarea)"));
  return [...secrets].some((box) => box.value) || document.querySelector('[data-state="uploading"]');
}

let isHolding = false;

/** While this lock is held, a tap opens a new tab. Unlike a message, it is heard from a frozen tab. */
async function holdWhileUnkept() {
  if (isHolding || !navigator.serviceWorker?.controller || !holdsUnkept()) return;
  isHolding = true;
  await navigator.locks.request("elicit-unkept", { mode: "shared" }, async () => {
    while (holdsUnkept()) await new Promise((later) => setTimeout(later, 1000));
  });
  isHolding = false;
}

/** Whether this browser gets pushes, once the server has heard from it. */
export const reported = PERSON ? ifOn(report) : Promise.resolve(false);

if (PERSON) {
  document.addEventListener("inbox-changed", () => {
    mayBeStale = true;
    ifOn(clearStale);
  });
  document.addEventListener("notifying", takeOverNotifying);
  for (const type of ["input", "change", "drop", "paste"]) addEventListener(type, () => setTimeout(holdWhileUnkept), true);
  document.addEventListener("visibilitychange", () => document.hidden || ifOn(report));
  document.querySelector("form.whoami")?.addEventListener("submit", () => navigator.serviceWorker?.controller?.postMessage("leave"));
} else if (location.pathname === "/accounts/login/") {
  ifOn(async (registration) => (await registration.getNotifications()).forEach((shown) => shown.close()));
}
