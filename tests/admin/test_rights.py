"""With any right that the manual lists, staff are shown no link or button that then refuses them."""

import html
import re
from urllib.parse import urljoin

import pytest
from django.contrib.auth.models import Group

from elicit_app.calls.scopes import Scope
from elicit_app.core import own_agents, rules
from elicit_app.models import Delivery, Rule, Template
from tests.admin.pages import text
from tests.support.world import CONFIRMATION

KINDS = (
    *("elicitation", "apikey", "rule", "agent", "agentwebhook", "delivery"),
    *("user", "group", "chat", "template", "sitesettings"),
)
RIGHTS = [
    *(f"{verb}_{kind}" for verb in ("view", "change") for kind in KINDS),
    *(f"add_{kind}" for kind in ("apikey", "agent", "user", "group", "chat", "template")),
    "add_user change_user",
    "change_chat add_member delete_member",
    "view_group delete_group",
    "view_template delete_template",
    "view_agent add_apikey",
    "view_user change_group",
    "change_user change_group",
    *(" ".join(f"{verb}_{kind}" for kind in KINDS) for verb in ("view", "change")),
]


@pytest.fixture
def site(team):
    question = team.ask()
    own_agents.connect("laptop", by=team.answerer)
    rules.make(Scope(tool="read"), by=team.answerer, agent="deployer", expires_in=60)
    Rule.objects.update(uses=1)
    Delivery.objects.create(
        channel="email", kind=Delivery.Kind.NOTICE, elicitation=question, user=team.person
    )
    Template.objects.create(name="go", message="Go?", form=CONFIRMATION)
    team.person.groups.add(Group.objects.create(name="ops"))


@pytest.mark.parametrize("rights", RIGHTS)
def test_every_link_opens(site, clerk, rights):
    browser = clerk(*rights.split())
    found_on, waiting = {"/admin/": ""}, ["/admin/"]
    while waiting:
        path = waiting.pop()
        page = browser.get(path, follow=True)
        assert page.status_code == 200, f"{path}, from {found_on[path]}"
        for link in re.findall(r'<a [^>]*href="([^"#?]+)', "" if page.streaming else page.text):
            target = urljoin(page.wsgi_request.path, html.unescape(link))
            if target.startswith("/admin/") and target not in found_on:
                found_on[target] = path
                waiting.append(target)
    # Adding a person takes the right to change one too.
    assert len(found_on) > 1 or rights == "add_user"


def test_a_viewer_sees_a_persons_page_without_its_buttons(site, clerk, team):
    page = text(clerk("view_user").get(f"/admin/auth/user/{team.person.pk}/change/"))
    assert "Groups: ops" in page and "Agents: deployer, laptop" in page
    assert not re.search("password|Save|link", page)


def test_a_key_page_leads_somewhere_that_its_maker_may_go(site, clerk, team):
    maker = clerk("add_apikey")
    made = maker.post("/admin/elicit/apikey/add/", {"agent": team.agent.pk})
    assert maker.get(made.context["back"]).status_code == 200


@pytest.mark.parametrize(
    ("kind", "column"),
    [
        ("agent", "signing_secret"),
        ("agentwebhook", "signing_secret"),
        ("agentwebhook", "old_signing_secret"),
        ("apikey", "agent__signing_secret"),
        ("delivery", "body"),
    ],
)
def test_a_list_is_not_filtered_by_what_its_viewer_may_not_read(site, clerk, kind, column):
    filtered = clerk(f"view_{kind}").get(f"/admin/elicit/{kind}/", {f"{column}__startswith": "w"})
    assert filtered.status_code == 400
