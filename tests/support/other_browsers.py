"""Debian's Firefox and WebKitGTK, driven by WebDriver, since Playwright needs its own builds of them."""

import json
import os
import signal
import socket
import subprocess
from contextlib import contextmanager, suppress

import httpx

from tests.support import tools
from tests.support.services import free_port
from tests.support.timing import eventually

ENTER = "\ue007"
PATIENCE = 60

_FIREFOX_PREFERENCES = {
    # Marionette turns off updates and telemetry. Without names, nothing else can be reached either.
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    # A mouse that can hover, as on a desktop. Headless, there would be no pointer at all.
    "ui.primaryPointerCapabilities": 6,
    "ui.allPointerCapabilities": 6,
    # Processes that no test would use.
    "dom.ipc.processPrelaunch.enabled": False,
    "browser.newtabpage.enabled": False,
}
# Marionette's name for each command, and its path in WebDriver.
_PATHS = {
    "Navigate": "url",
    "ExecuteScript": "execute/sync",
    "PerformActions": "actions",
    "SetWindowRect": "window/rect",
}
_FIND = """
const [selector, text] = arguments;
const found = [...document.querySelectorAll(selector)].find(
  (one) => one.getClientRects().length && (text === null || one.innerText.trim() === text));
"""
# The element's centre, if a click there would reach it and be taken. The page gets two frames to react first.
_AIM = """
if (!found) return null;
found.scrollIntoView({ block: "nearest", behavior: "instant" });
const frame = () => new Promise((done) => requestAnimationFrame(done));
return frame().then(frame).then(() => {
  const box = found.getBoundingClientRect();
  const [x, y] = [Math.round(box.x + box.width / 2), Math.round(box.y + box.height / 2)];
  const isReady = !found.matches(':disabled, [aria-disabled="true"]');
  return isReady && found.contains(document.elementFromPoint(x, y)) ? { x, y } : null;
});
"""
_NOTE_ERRORS = """
const errors = (document.errorsSeen = []);
addEventListener("error", (event) => errors.push(event.message));
addEventListener("unhandledrejection", (event) => errors.push(String(event.reason)));
addEventListener("securitypolicyviolation", (event) => errors.push(event.violatedDirective));
"""


class Window:
    """A browser's window, worked with real pointer and key events."""

    def __init__(self, send):
        self.send = send
        send("SetWindowRect", width=1200, height=900)

    def visit(self, url):
        self.send("Navigate", url=url)

    def run(self, script, *arguments):
        return self.send("ExecuteScript", script=script, args=arguments)

    def shows(self, selector, text=None):
        return self.run(_FIND + "return Boolean(found);", selector, text)

    def wait_for(self, selector, text=None):
        eventually(lambda: self.shows(selector, text), timeout=PATIENCE)

    def click(self, selector, text=None):
        """Click once, when the element is ready and has stayed put since the pointer reached it."""

        def aim():
            return self.run(_FIND + _AIM, selector, text)

        def is_under_pointer():
            if spot := aim():
                self._act("pointer", {"type": "pointerMove", **spot})
            return spot and spot == aim()

        eventually(is_under_pointer, timeout=PATIENCE)
        self._act("pointer", {"type": "pointerDown", "button": 0}, {"type": "pointerUp", "button": 0})

    def type(self, keys):
        self._act("key", *({"type": kind, "value": key} for key in keys for kind in ("keyDown", "keyUp")))

    @contextmanager
    def without_errors(self):
        """Fail on any script error or policy violation in the page that is open."""
        self.run(_NOTE_ERRORS)
        try:
            yield
        finally:
            errors = self.run("return document.errorsSeen;")
            assert errors == [], errors

    def _act(self, device, *actions):
        self.send("PerformActions", actions=[{"type": device, "id": device, "actions": actions}])


@contextmanager
def firefox(home):
    port = free_port()
    preferences = {**_FIREFOX_PREFERENCES, "marionette.port": port}
    lines = (f'user_pref("{name}", {json.dumps(value)});\n' for name, value in preferences.items())
    (home / "user.js").write_text("".join(lines))
    command = [tools.require("Firefox"), "--headless", "--marionette", "--no-remote", "--profile", home]
    with (
        _running(command, home, port=port),
        socket.create_connection(("127.0.0.1", port), timeout=PATIENCE) as connection,
        connection.makefile("rb") as replies,
    ):
        # Debian has no geckodriver. Firefox takes the same commands itself, each as `length:JSON`.
        def receive():
            length = b"".join(iter(lambda: replies.read(1).strip(b":"), b""))
            return json.loads(replies.read(int(length)))

        def send(name, **parameters):
            message = json.dumps([0, 0, f"WebDriver:{name}", parameters])
            connection.sendall(f"{len(message)}:{message}".encode())
            _kind, _id, error, result = receive()
            assert not error, error
            return result.get("value")

        receive()  # The greeting.
        send("NewSession")
        yield Window(send)


@contextmanager
def webkit(home):
    port = free_port()
    command = [tools.require("WebKitGTK"), "--host=127.0.0.1", f"--port={port}"]
    with (
        _screen(home) as display,
        _running(command, home, port=port, DISPLAY=display, WEBKIT_DISABLE_COMPOSITING_MODE="1"),
        httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=PATIENCE, trust_env=False) as driver,
    ):

        def post(path, **parameters):
            response = driver.post(path, json=parameters)
            assert response.is_success, response.text
            return response.json()["value"]

        session = post("/session", capabilities={})["sessionId"]
        yield Window(lambda name, **parameters: post(f"/session/{session}/{_PATHS[name]}", **parameters))


@contextmanager
def _screen(home):
    """WebKitGTK has no headless mode. Xvfb picks a free display, and prints its number when it is ready."""
    command = [tools.require("Xvfb"), "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "1280x1024x24"]
    with (
        (home / "screen.log").open("w") as log,
        subprocess.Popen(command, stdout=subprocess.PIPE, stderr=log, text=True) as screen,
    ):
        try:
            number = screen.stdout.readline().strip()
            assert number, (home / "screen.log").read_text()
            yield f":{number}"
        finally:
            screen.terminate()


@contextmanager
def _running(command, home, *, port, **extra):
    """A program that listens on `port`, and sees nothing of the person's desktop, profile or proxies."""
    environment = {"PATH": os.environ["PATH"], "HOME": home, "LANG": "C.UTF-8", **extra}
    log_path = home / "browser.log"
    with log_path.open("w") as log:
        process = subprocess.Popen(command, env=environment, stdout=log, stderr=log, process_group=0)

    def is_listening():
        assert process.poll() is None, log_path.read_text()
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    try:
        eventually(is_listening, timeout=PATIENCE)
        yield
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()
