// Shows pushes, and opens what they are about. It decides nothing, and it stores no page or card.

const worker = /** @type {ServiceWorkerGlobalScope} */ (/** @type {unknown} */ (self));

/**
 * @typedef {{tag: string, title: string, body: string, path: string}} Words As notification.py makes them.
 * @typedef {object} News
 * @property {number} at The server's time.
 * @property {number} waiting How many questions wait for the person.
 * @property {string[]} closed The ids of some that no longer do.
 * @property {Words | null} [show]
 */

const SEVERAL = "several";
const PASSING = "passing";
/** Firefox looks for a notification three seconds after a push. */
const PASSING_MS = 5000;
/** The pages that hold cards. They keep their drafts, so such a tab can be led elsewhere. */
const CARD_PAGES = /^\/($|inbox$|chats\/|questions\/)/;
const OFFLINE = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<title>Offline · Elicit</title>
<body style="max-width: 24rem; margin: 25vh auto 0; padding: 1rem; font: 16px/1.5 system-ui, sans-serif">
<h1 style="font-size: 1.35rem">Elicit cannot be reached</h1>
<p>This device is offline, or the server is off or asleep.</p>
<p><a href="">Try again</a></p>`;

/** @type {Promise<unknown>} */
let last = Promise.resolve();

/**
 * One change to the notifications at a time, or a clearing could miss one that is being shown.
 * @param {ExtendableEvent} event
 * @param {() => Promise<unknown>} work
 */
function inTurn(event, work) {
  last = last.then(work, work);
  event.waitUntil(last);
}

/**
 * @param {Words} words
 * @param {News} news
 * @param {{silent: boolean}} manner
 */
async function show({ tag, title, body, path }, { at, waiting }, { silent }) {
  const pictures = { icon: "/static/push/icon-192.png", badge: "/static/push/badge.png" };
  const options = { ...pictures, tag, body, silent, renotify: !silent, data: { path, at, waiting } };
  await worker.registration.showNotification(title, options);
}

/** @param {News} news */
async function clearStale(news) {
  for (const shown of await worker.registration.getNotifications()) {
    const { tag, data } = shown;
    // Pushes can overtake each other.
    if (data.at > news.at) continue;
    // On iOS a notification does not replace the one with its tag.
    if (!news.waiting || tag === news.show?.tag || news.closed.includes(tag)) shown.close();
    else if (tag === SEVERAL && news.waiting < data.waiting) await recount(shown, news);
  }
}

/**
 * @param {Notification} shown
 * @param {News} news
 */
async function recount(shown, news) {
  const title = news.waiting === 1 ? "A question waits for you" : `${news.waiting} questions wait for you`;
  shown.close();
  await show({ tag: SEVERAL, title, body: "Open your inbox.", path: shown.data.path }, news, { silent: true });
}

/**
 * After a push that leaves nothing in sight, Chrome shows a notice of its own and Firefox counts a strike.
 * @param {News} news
 */
async function showInPassing(news) {
  const windows = await worker.clients.matchAll({ type: "window", includeUncontrolled: true });
  const others = (await worker.registration.getNotifications()).filter(({ tag }) => tag !== PASSING);
  if (others.length || windows.some((one) => one.visibilityState === "visible")) return;
  await show({ tag: PASSING, title: "A question has closed", body: "It no longer waits for you.", path: "/inbox" }, news, { silent: true });
  // Not awaited, since the browser looks once the push is over.
  setTimeout(closeAll, PASSING_MS, { tag: PASSING });
}

/** @param {News} news */
async function receive(news) {
  // Whatever else fails, a question must be shown.
  await clearStale(news).catch(console.error);
  await (news.show ? show(news.show, news, { silent: false }) : showInPassing(news));
}

/** @param {GetNotificationOptions} [which] */
async function closeAll(which) {
  for (const shown of await worker.registration.getNotifications(which)) shown.close();
}

/** @param {string} path */
async function openPage(path) {
  const windows = await worker.clients.matchAll({ type: "window" });
  const open = windows.find((one) => CARD_PAGES.test(new URL(one.url).pathname));
  const led = await open?.focus().then((one) => one.navigate(path)).catch(() => null);
  if (!led) await worker.clients.openWindow(path);
}

/**
 * The browser has dropped its subscription, or changed it. If this fails, the next page tries again.
 * @param {PushSubscription | null} old
 */
async function renew(old) {
  const headers = { Accept: "application/json" };
  const asked = await fetch("/settings/push/key", { headers });
  if (!asked.ok) return;
  const { key, token } = await asked.json();
  const { pushManager } = worker.registration;
  const fresh = (await pushManager.getSubscription()) ?? (await pushManager.subscribe({ userVisibleOnly: true, applicationServerKey: key }));
  const body = new URLSearchParams({ ...fresh.toJSON().keys, endpoint: fresh.endpoint, replaces: old?.endpoint ?? "" });
  const post = { method: "POST", body, headers: { ...headers, "X-CSRFToken": token } };
  const { state } = await (await fetch("/settings/push/report", post)).json();
  if (state === "lapsed") await fetch("/settings/push/subscribe", post);
}

/** Pushes that the service still holds must not arrive once their person has left. */
async function leave() {
  await closeAll();
  await (await worker.registration.pushManager.getSubscription())?.unsubscribe();
  await worker.registration.unregister();
}

worker.addEventListener("install", () => worker.skipWaiting());
worker.addEventListener("activate", (event) => event.waitUntil(worker.clients.claim()));
worker.addEventListener("push", (event) => inTurn(event, () => receive(event.data?.json())));
worker.addEventListener("pushsubscriptionchange", (event) => event.waitUntil(renew(event.oldSubscription)));
worker.addEventListener("message", (event) => inTurn(event, () => (event.data === "leave" ? leave() : clearStale(event.data))));

worker.addEventListener("notificationclick", (event) => {
  event.notification.close();
  event.waitUntil(openPage(event.notification.data.path));
});

worker.addEventListener("fetch", (event) => {
  const { mode, method, url } = event.request;
  if (mode !== "navigate" || method !== "GET" || !CARD_PAGES.test(new URL(url).pathname)) return;
  const offline = () => new Response(OFFLINE, { status: 503, headers: { "Content-Type": "text/html" } });
  event.respondWith(fetch(event.request).catch(offline));
});
