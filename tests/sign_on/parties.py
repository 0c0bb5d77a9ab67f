"""A real OpenID Connect provider, and those who sign on with it."""

import secrets
import ssl
from pathlib import Path

import httpx
from bs4 import BeautifulSoup

from tests.support import tools
from tests.support.services import Service

DISCOVERY = "/.well-known/openid-configuration"
# With characters that have to be encoded in the Authorization header.
CLIENT = {"client_id": "elicit", "client_secret": "made up+secret/%~"}
SIGN_ON = "Sign in with Acme ID"

_NO_CERTIFICATES = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)


class Provider(Service):
    """At `localhost`, which to a browser is another site than the servers' 127.0.0.1."""

    tool = "Node.js"

    def __init__(self):
        self.package = tools.require_oidc_provider()
        super().__init__()
        self.issuer = f"http://localhost:{self.port}"
        self.people = {}
        self.redirects = []
        self.control = httpx.Client(base_url=self.issuer, trust_env=False, verify=_NO_CERTIFICATES)

    def command(self):
        return [self.program, Path(__file__).with_name("provider.js"), self.package, str(self.port)]

    def settings(self, **more):
        return {
            "ELICIT_OIDC_ISSUER": self.issuer,
            "ELICIT_OIDC_CLIENT_ID": CLIENT["client_id"],
            "ELICIT_OIDC_CLIENT_SECRET": CLIENT["client_secret"],
            "ELICIT_OIDC_NAME": "Acme ID",
            **more,
        }

    def register(self, url):
        self.redirects.append(f"{url}/accounts/sign-on/callback")
        self.arrange()

    def arrange(self, **faults):
        """In place of any earlier faults. provider.js has the kinds."""
        plan = {"client": {**CLIENT, "redirect_uris": self.redirects}, "people": self.people, **faults}
        self.control.post("/arrange", json=plan).raise_for_status()

    def person(self, subject=None, **claims):
        """Gives the subject, which is also what they type there. Unless told, so is their user name."""
        subject = subject or f"sub-{secrets.token_hex(4)}"
        usual = {"preferred_username": subject, "email": f"{subject}@acme.test", "email_verified": True}
        self.people[subject] = {name: value for name, value in (usual | claims).items() if value is not None}
        self.arrange()
        return subject

    def report(self):
        return self.control.get("/report").json()


class Visitor(httpx.Client):
    """Follows links and sends forms, as a browser without scripts would."""

    def __init__(self, server, session=None):
        options = {"trust_env": False, "verify": _NO_CERTIFICATES, "follow_redirects": True, "timeout": 60}
        super().__init__(base_url=server.url, headers={"Accept": "text/html"}, **options)
        if session:
            self.cookies.set("elicit_session", session, domain="127.0.0.1")

    def sign_on(self, subject, **query):
        return self.get(
            self.way_back(subject, self.get("/accounts/sign-on/", params={"another": 1, **query}))
        )

    def way_back(self, subject, at_provider):
        """Sign in there. Gives the callback's address, unvisited."""
        reply = self.post(at_provider.url, data={"login": subject}, follow_redirects=False)
        while "/accounts/sign-on/callback" not in reply.headers.get("Location", ""):
            # Before it signs in someone else, the provider has a form that signs out whoever it knew.
            reply = self.send(reply.next_request or self._form(reply, "Continue"), follow_redirects=False)
        return reply.headers["Location"]

    def begin_linking(self):
        leaving = self.press(self.get("/settings"), "Link")
        return self.get(_soup(leaving).select_one("a.primary")["href"])

    def link(self, subject):
        return self.get(self.way_back(subject, self.begin_linking()))

    def press(self, page, button, **fields):
        return self.send(self._form(page, button, **fields))

    def name(self):
        """Who is signed in, or `None`."""
        page = self.get("/settings")
        return _soup(page).select_one("h1 + p").text if page.url.path == "/settings" else None

    def _form(self, page, button, **fields):
        buttons = _soup(page).select("form button")
        form = next(one for one in buttons if one.text.startswith(button)).find_parent("form")
        hidden = {one["name"]: one.get("value", "") for one in form.select("input[type=hidden]")}
        return self.build_request("POST", page.url.join(form.get("action", "")), data=hidden | fields)


def _soup(page):
    return BeautifulSoup(page.text, "html.parser")


def words(page):
    return " ".join(_soup(page).text.split())


def account(server, subject):
    """What is stored of the person who is linked to this subject, or `None`."""
    return server.django(
        f"user = User.objects.filter(identity__subject={subject!r}).first()\n"
        "result = user and dict(name=user.username, email=user.email,"
        " groups=sorted(user.groups.values_list('name', flat=True)),"
        " has_powers=user.is_staff or user.is_superuser or bool(user.get_all_permissions()))"
    )


def sign_in_link(server, name):
    return server.django(
        f"from elicit_app.core import sign_in\nresult = sign_in.link(User.objects.get(username={name!r}))"
    ).removeprefix(server.url)
