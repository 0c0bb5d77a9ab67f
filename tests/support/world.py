"""A person, an agent and their chat on a running server, with shortcuts for the usual calls."""

import random
import ssl
from concurrent.futures import ThreadPoolExecutor

import httpx

from tests.support.server import clean_environment
from tests.support.timing import eventually

PASSWORD = "correct horse battery"
CONFIRMATION = {"type": "object", "properties": {}}

# Tests never use TLS, and loading the usual certificates for each client is slow.
_NO_CERTIFICATES = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
# None comes twice, or two tests on one server would now and then share a person.
_SUFFIXES = map("{:06x}".format, random.sample(range(16**6), 50_000))


def form(required=(), **properties):
    return {"type": "object", "properties": properties, "required": list(required)}


def api(server, key=None):
    headers = {"Authorization": f"Bearer {key}"} if key else {}
    options = {"timeout": 60, "trust_env": False, "verify": _NO_CERTIFICATES}
    return httpx.Client(base_url=f"{server.url}/api/v1", headers=headers, **options)


def fields_of(response):
    return [problem["field"] for problem in response.json()["error"]["problems"]]


class World:
    """`agent` and `person` are HTTP clients under /api/v1, each with its own key."""

    def __init__(self, server, *, user=None, agent=None, chat_id="", staff=False):
        self.server = server
        self.user = user or f"person-{next(_SUFFIXES)}"
        self.agent_name = agent or f"agent-{next(_SUFFIXES)}"
        self.user_key, self.agent_key, self.chat_id, self.session = server.django(
            f"user, agent, chat = provisioning.provision({self.user!r}, {self.agent_name!r},"
            f" chat_id={chat_id!r}, staff={staff}, password={'' if user else PASSWORD!r})\n"
            "browser = Client(); browser.force_login(user)\n"
            "result = keys.issue(user), keys.issue(agent), chat.id, browser.session.session_key"
        )
        self.agent = api(server, self.agent_key)
        self.person = api(server, self.user_key)

    def colleague(self, **options):
        """Another person in this chat, with the same agent."""
        return World(self.server, agent=self.agent_name, chat_id=self.chat_id, **options)

    def ask(self, message="Go ahead?", **fields):
        response = self.agent.post(
            "/elicitations", json={"chat_id": self.chat_id, "message": message, **fields}
        )
        assert response.status_code == 201, response.text
        return response.json()

    def respond(self, question, action="accept", **fields):
        return self.person.post(f"/elicitations/{question['id']}/respond", json={"action": action, **fields})

    def get(self, question):
        """Read as the person, which is neither presence nor a receipt."""
        return self.person.get(f"/elicitations/{question['id']}").raise_for_status().json()

    def wait(self, question, timeout=10, **options):
        response = self.agent.get(
            f"/elicitations/{question['id']}/wait", params={"timeout": timeout, **options}
        )
        return response.raise_for_status().json()

    def catch_up(self):
        """Park a later wait and wake it, so that the server has dealt with earlier waits and events."""
        later = self.ask("A later question")
        with ThreadPoolExecutor() as pool:
            waiting = pool.submit(self.wait, later, 30)
            eventually(lambda: self.get(later)["agent_waiting"])
            self.respond(later, "cancel").raise_for_status()
            assert waiting.result()["status"] == "CANCELLED"

    def pending(self):
        found = self.person.get("/elicitations", params={"status": "PENDING", "chat_id": self.chat_id})
        return found.raise_for_status().json()["results"]

    def say(self, text, **fields):
        posted = self.agent.post(f"/chats/{self.chat_id}/messages", json={"text": text, **fields})
        return posted.raise_for_status().json()

    def messages(self):
        return self.person.get(f"/chats/{self.chat_id}/messages").raise_for_status().json()["results"]

    def environment(self, **extra):
        """For a client process: the agent's settings, and no personal key unless given."""
        client = {
            "ELICIT_URL": self.server.url,
            "ELICIT_API_KEY": self.agent_key,
            "ELICIT_CHAT_ID": self.chat_id,
        }
        return clean_environment(**{"ELICIT_DATA_DIR": self.server.data_dir / "no-client", **client, **extra})
