"""Chromium at a phone's size with the real service worker, to which a test hands what the service took."""

from pathlib import Path

from playwright.sync_api import expect

from tests.integrations.outbox import pages
from tests.support.timing import eventually

PLATFORM = Path(__file__).with_name("platform.js").read_text()

_TAP = """async () => {
  const [notification] = await registration.getNotifications();
  // A real tap allows these, and a made-up event does not.
  WindowClient.prototype.focus = async function () { return this; };
  const opened = [];
  clients.openWindow = async (path) => opened.push(path);
  let work;
  const waitUntil = (given) => (work = given);
  dispatchEvent(Object.assign(new Event("notificationclick"), { notification, waitUntil }));
  await work;
  return opened;
}"""


class Phone:
    def __init__(self, tabs, world, service):
        self.world, self.service = world, service
        self.page = tabs.blank(viewport={"width": 360, "height": 740}, has_touch=True)
        self.context = self.page.context
        self.context.add_init_script(f"if (isSecureContext && location.host) {{ {PLATFORM} }}")
        tabs.visit(self.page, world, "/settings")

    def offer(self):
        """What the browser will get when it next subscribes."""
        made = self.service.subscribe(pages(self.world).get("/settings/push/key").json()["key"])
        self.page.evaluate("(fields) => standIn.put('offer', fields)", made.fields)
        return made

    def turn_on(self):
        self.subscription = self.offer()
        with self.context.expect_event("serviceworker") as started:
            self.page.get_by_role("button", name="Turn on for this device").click()
        expect(self.page.locator("#this-device")).to_be_visible()
        self.worker = started.value
        self.worker.evaluate(PLATFORM)
        self._devtools = self.context.new_cdp_session(self.page)
        self._registrations = []
        self._devtools.on("ServiceWorker.workerRegistrationUpdated", self._note)
        self._devtools.send("ServiceWorker.enable")
        eventually(lambda: self.page.evaluate("true") and self._registrations)
        return self

    def receive(self, text):
        target = {"origin": self.world.server.url, "registrationId": self._registrations[0]["registrationId"]}
        self._devtools.send("ServiceWorker.deliverPushMessage", {**target, "data": text})

    def tray(self):
        return self.worker.evaluate(
            "async () => (await registration.getNotifications()).map((one) => one.title)"
        )

    def sounds(self):
        return self.worker.evaluate("standIn.sounds")

    def expect_tray(self, *titles):
        eventually(lambda: sorted(self.tray()) == sorted(titles), timeout=20)

    def tap(self):
        """On its one notification. Gives the paths of the windows that this opens."""
        return self.worker.evaluate(_TAP)

    def is_subscribed(self):
        return self.page.evaluate("standIn.get('subscription').then(Boolean)")

    def _note(self, update):
        self._registrations += update["registrations"]
