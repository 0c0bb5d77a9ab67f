// Shows pushes, and opens what they are about. It decides nothing, and it stores no page or card.

const worker = /** @type {ServiceWorkerGlobalScope} */ (/** @type {unknown} */ (self));

/**
 * @typedef {{tag: string, title: string, body: string, path: string, stands_alone?: boolean}} Words As notification.py makes them.
 * @typedef {object} News
 * @property {number} at The server's time.
 * @property {number} waiting How many questions wait for the person.
 * @property {string[]} closed The ids of some that no longer do.
 * @property {Words | null} [show]
 */

const SEVERAL = "several";
const TEST = "test";
const PASSING = "passing";
/** Firefox looks for a notification three seconds after a push. */
const PASSING_MS = 5000;
/** More unread notifications than this become one. */
const MOST_UNREAD = 3;
/** While one is unread, the next sounds only after this long. */
const QUIET_MS = 5 * 60000;
/** A page and a push that tell of one urgent question come within this of each other. */
const REPEAT_MS = 5000;
/** A push that is older was kept for a device that was off. */
const LATE_MS = 60000;
const ASKING_MS = 3000;
/** The pages that hold cards. They keep their drafts, so such a tab can be led elsewhere. */
const CARD_PAGES = /^\/(inbox|(chats|questions)\/[^/]+\/?)?$/;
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
let newestAt = 0;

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
 * @param {number | null} soundedAt To be silent, when the one that it follows sounded.
 */
async function show({ tag, title, body, path, stands_alone: standsAlone }, { at, waiting }, soundedAt) {
  const pictures = { icon: "/static/push/icon-192.png", badge: "/static/push/badge.png" };
  const silent = soundedAt !== null;
  const data = { path, at, waiting, standsAlone, soundedAt: soundedAt ?? Date.now() };
  const options = { ...pictures, tag, body, silent, renotify: !silent, data };
  await worker.registration.showNotification(title, options);
}

/** @type {(waiting: number, body: string) => Words} */
function counting(waiting, body) {
  const title = waiting === 1 ? "A question waits for you" : `${waiting} questions wait for you`;
  return { tag: SEVERAL, title, body, path: "/inbox" };
}

/**
 * A steady run of questions must neither fill the tray nor sound every minute.
 * @param {Words} words
 * @param {News} news
 */
async function announce(words, news) {
  const tray = await worker.registration.getNotifications().catch(() => []);
  const same = tray.filter(({ tag }) => tag === words.tag);
  const others = words.stands_alone ? [] : tray.filter(({ tag, data }) => tag !== words.tag && tag !== PASSING && !data.standsAlone);
  const soundedAt = Math.max(0, ...[...same, ...others].map(({ data }) => data.soundedAt));
  const isQuiet = Date.now() - soundedAt < (words.stands_alone ? REPEAT_MS : QUIET_MS);
  const joinsOthers = others.length >= MOST_UNREAD || others.some(({ tag }) => tag === SEVERAL);
  // On iOS a notification does not replace the one with its tag.
  for (const shown of joinsOthers || words.tag === SEVERAL ? [...same, ...others] : same) shown.close();
  const gathered = joinsOthers && words.tag !== SEVERAL && counting(news.waiting, words.body && `Latest: ${words.body}`);
  await show(gathered || words, news, isQuiet ? soundedAt : null);
}

/** @param {News} news */
async function clearStale(news) {
  for (const shown of await worker.registration.getNotifications()) {
    const { tag, data } = shown;
    // Pushes can overtake each other.
    if (data.at > news.at || tag === TEST) continue;
    if (!news.waiting || news.closed.includes(tag)) {
      shown.close();
    } else if (tag === SEVERAL && news.waiting < data.waiting) {
      shown.close();
      await show(counting(news.waiting, ""), news, data.soundedAt);
    }
  }
}

/** @type {(title: string, news: News) => Promise<void>} */
async function showInPassing(title, news) {
  await show({ tag: PASSING, title, body: "", path: "/inbox" }, news, 0);
  // Not awaited, since the browser looks once the push is over.
  setTimeout(closeAll, PASSING_MS, { tag: PASSING });
}

/** After a push that leaves nothing in sight, Chrome shows a notice of its own and Firefox counts a strike. */
async function isAnythingInSight() {
  const windows = await worker.clients.matchAll({ type: "window", includeUncontrolled: true });
  const tray = await worker.registration.getNotifications();
  return tray.some(({ tag }) => tag !== PASSING) || windows.some((one) => one.visibilityState === "visible");
}

/**
 * What to say in place of a late push, if the server knows better by now.
 * @param {Words} words
 */
async function correction({ tag }) {
  const signal = AbortSignal.timeout(ASKING_MS);
  const signedIn = await askKey(signal);
  if (!signedIn) return "Sign in to Elicit to see your questions";
  const held = await worker.registration.pushManager.getSubscription();
  const { state, news } = held ? await post("report", held, { shown: tag }, signedIn.token, signal) : { state: "unwanted", news: null };
  if (state === "unwanted") return "Notifications are off for this device";
  const hasClosed = tag === SEVERAL ? !news.waiting : tag !== TEST && news.closed.includes(tag);
  return hasClosed ? "A question no longer waits for you" : "";
}

/** @param {News} news */
async function receive(news) {
  const isLate = news.at < newestAt || Date.now() - news.at * 1000 > LATE_MS;
  newestAt = Math.max(newestAt, news.at);
  // Whatever else fails, a question must be shown.
  await clearStale(news).catch(console.error);
  if (!news.show) return (await isAnythingInSight()) || showInPassing("A question has closed", news);
  const instead = isLate && (await correction(news.show).catch(() => ""));
  return instead ? showInPassing(instead, news) : announce(news.show, news);
}

/** @param {GetNotificationOptions} [which] */
async function closeAll(which) {
  for (const shown of await worker.registration.getNotifications(which)) shown.close();
}

/** @param {string} path */
async function openPage(path) {
  const windows = await worker.clients.matchAll({ type: "window" });
  const { held = [] } = await worker.navigator.locks.query();
  // Chrome's locks do not say which of the windows holds them.
  const isBusy = held.some(({ name }) => name === "elicit-unkept");
  const open = isBusy ? undefined : windows.find(({ url }) => CARD_PAGES.test(new URL(url).pathname));
  const led = await open?.focus().then((one) => one.navigate(path)).catch(() => null);
  if (!led) await worker.clients.openWindow(path);
}

/**
 * The server's key and a CSRF token, or null if nobody is signed in.
 * @type {(signal?: AbortSignal) => Promise<{key: string, token: string} | null>}
 */
async function askKey(signal) {
  const asked = await fetch("/settings/push/key", { headers: { Accept: "application/json" }, signal });
  if (asked.status === 401) return null;
  if (!asked.ok) throw new Error(`The server answered HTTP ${asked.status}.`);
  return asked.json();
}

/** @type {(route: string, subscription: PushSubscription, more: object, token: string, signal?: AbortSignal) => Promise<any>} */
async function post(route, subscription, more, token, signal) {
  const body = new URLSearchParams({ ...subscription.toJSON().keys, endpoint: subscription.endpoint, ...more });
  const headers = { Accept: "application/json", "X-CSRFToken": token };
  return (await fetch(`/settings/push/${route}`, { method: "POST", body, headers, signal })).json();
}

/**
 * The browser has dropped its subscription, or changed it. If this fails, the next page tries again.
 * @param {PushSubscription | null} old
 */
async function renew(old) {
  const signedIn = await askKey();
  if (!signedIn) return;
  const { key, token } = signedIn;
  const { pushManager } = worker.registration;
  const fresh = (await pushManager.getSubscription()) ?? (await pushManager.subscribe({ userVisibleOnly: true, applicationServerKey: key }));
  const more = { replaces: old?.endpoint ?? "" };
  const { state } = await post("report", fresh, more, token);
  if (state === "lapsed") await post("subscribe", fresh, more, token);
}

/** Pushes that the service still holds must not arrive once their person has left. */
async function leave() {
  await closeAll();
  await (await worker.registration.pushManager.getSubscription())?.unsubscribe();
  await worker.registration.unregister();
}

/** @param {News | "leave"} said */
function hearPage(said) {
  if (said === "leave") return leave();
  return said.show ? announce(said.show, said) : clearStale(said);
}

worker.addEventListener("install", () => worker.skipWaiting());
worker.addEventListener("activate", (event) => event.waitUntil(worker.clients.claim()));
worker.addEventListener("push", (event) => inTurn(event, () => receive(event.data?.json())));
worker.addEventListener("pushsubscriptionchange", (event) => event.waitUntil(renew(event.oldSubscription)));
worker.addEventListener("message", (event) => inTurn(event, () => hearPage(event.data)));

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
