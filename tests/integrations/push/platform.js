// Runs in the pages and in the service worker, in place of what a headless browser lacks or must not reach:
// its push service, and the system's tray of notifications. Both keep their state in one cache.
(() => {
  const open = () => caches.open("platform");
  const put = async (name, value) => (await open()).put(`/${name}`, Response.json(value));
  const get = async (name) => (await (await open()).match(`/${name}`))?.json();
  const drop = async (name) => (await open()).delete(`/${name}`);
  let closing = Promise.resolve();

  function subscription({ endpoint, p256dh, auth, key }) {
    const bytes = Uint8Array.from(atob(key.replaceAll("-", "+").replaceAll("_", "/")), (one) => one.charCodeAt(0));
    const toJSON = () => ({ endpoint, keys: { p256dh, auth } });
    return { endpoint, options: { applicationServerKey: bytes.buffer }, toJSON, unsubscribe: () => drop("subscription") };
  }

  Object.assign(PushManager.prototype, {
    async getSubscription() {
      const held = await get("subscription");
      return held ? subscription(held) : null;
    },
    async subscribe({ userVisibleOnly, applicationServerKey: key }) {
      const held = (await get("subscription")) ?? { ...(await get("offer")), key };
      if (!held.endpoint || !userVisibleOnly || held.key !== key) throw new DOMException("Refused", "AbortError");
      await put("subscription", held);
      return subscription(held);
    },
  });

  Object.assign(ServiceWorkerRegistration.prototype, {
    async showNotification(title, options) {
      if (options.silent && options.renotify) throw new TypeError("A silent notification cannot renotify.");
      if (!options.silent) globalThis.standIn.sounds += 1;
      await closing;
      await put(`tray/${options.tag}`, { title, ...options });
    },
    async getNotifications({ tag } = {}) {
      await closing;
      const paths = (await (await open()).keys()).map(({ url }) => new URL(url).pathname.slice(1));
      const found = await Promise.all(paths.filter((path) => path.startsWith("tray/")).map(get));
      const close = (one) => (closing = closing.then(() => drop(`tray/${one.tag}`)));
      return found.filter((one) => one && (!tag || one.tag === tag)).map((one) => ({ ...one, close: () => close(one) }));
    },
  });

  Object.defineProperty(Notification, "permission", { get: () => globalThis.permission ?? "granted" });
  Notification.requestPermission = async () => Notification.permission;
  globalThis.standIn = { put, get, drop, sounds: 0 };
})();
