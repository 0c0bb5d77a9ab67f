"""The example in docs/how-to/dialect.md works as it is printed."""

import re
import sys
from types import ModuleType

from django.test import Client

from elicit_app import dialects
from elicit_app.core import keys, provisioning
from tests.support.server import ROOT


def test_the_example_dialect_asks_and_gives_its_result(db, monkeypatch):
    [source] = re.findall(r"```python\n(.*?)```", (ROOT / "docs/how-to/dialect.md").read_text(), re.DOTALL)
    picker = ModuleType("elicit_app.dialects.picker")
    exec(source, vars(picker))
    monkeypatch.setitem(sys.modules, picker.__name__, picker)
    monkeypatch.setitem(dialects.FORM_PARAMETERS, "picker", "items")
    monkeypatch.setattr(dialects, "NAMES", tuple(dialects.FORM_PARAMETERS))
    person, agent, _ = provisioning.provision("ada", "picker")

    def post(party, path, **body):
        client = Client(headers={"host": "localhost", "authorization": f"Bearer {keys.issue(party)}"})
        return client.post(f"/api/v1/{path}", body, "application/json").json()

    assert [one["field"] for one in post(agent, "ask/picker")["error"]["problems"]] == ["title", "items"]
    asked = post(agent, "ask/picker", title="Region?", items=["EU", "US"])
    done = post(person, f"elicitations/{asked['id']}/respond", action="accept", content={"picked": "US"})
    assert done["result"] == {"picked": "US", "note": ""}
