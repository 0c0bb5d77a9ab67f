"""A door parses, calls the core and presents.

This reads their source. What only shows at run time is caught by `no_door_writes`, which watches every test
that uses the database in this process.
"""

import ast

import pytest
from django.contrib import admin
from django.contrib.auth.models import User
from django.test import Client

from elicit_app.models import Agent
from tests.support.writes import DOORS, PACKAGE

# These copy or prepare a database as a whole, beneath any rule about its rows.
WHOLE_DATABASE = {"server/backup.py", "server/database.py"}
WRITING_METHODS = {"save", "create", "get_or_create", "update_or_create", "bulk_create", "bulk_update"}
CORE_ONLY = {
    *("events.writing", "events.record", "events.next_seq", "messages.insert", "closing.close"),
    *("rows.insert", "rows.update_if", "transaction.atomic"),
}


def writes(source):
    tree = ast.parse(source)
    core_modules = {
        name.asname or name.name
        for node in ast.walk(tree)
        if isinstance(node, ast.ImportFrom) and node.module == "elicit_app.core"
        for name in node.names
    }
    for node in ast.walk(tree):
        if isinstance(node, ast.Attribute) and ast.unparse(node) in CORE_ONLY:
            yield ast.unparse(node)
        is_method_call = isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute)
        if is_method_call and ast.unparse(node.func.value) not in core_modules and stores_a_row(node):
            yield ast.unparse(node)


def stores_a_row(call):
    receiver, method = ast.unparse(call.func.value), call.func.attr
    if receiver == "request.session" or "commit=False" in map(ast.unparse, call.keywords):
        return False
    # A dictionary is updated from an argument, and a queryset by keywords alone.
    return method in WRITING_METHODS or (method in ("update", "delete") and not call.args)


@pytest.mark.runs_once
def test_no_door_has_a_write_in_its_source():
    sources = {
        path.relative_to(PACKAGE).as_posix(): path
        for door in DOORS
        for path in (PACKAGE / door).rglob("*.py")
    }
    assert len(sources) > 50
    found = [
        f"{name}: {write}"
        for name, path in sources.items()
        if name not in WHOLE_DATABASE
        for write in writes(path.read_text())
    ]
    assert found == []


@pytest.mark.runs_once
@pytest.mark.parametrize(
    "source",
    [
        "row.save(update_fields=['name'])",
        "Template.objects.update_or_create(name=name)",
        "rows.filter(pk=1).update(title='x')",
        "row.delete()",
        "with events.writing(chat_id): pass",
        "@transaction.atomic\ndef view(): pass",
    ],
)
def test_a_write_in_the_source_is_seen(source):
    assert len(list(writes(f"from elicit_app.core import events\n{source}"))) == 1


def test_a_write_that_a_screen_inherits_is_seen(db, monkeypatch, no_door_writes):
    monkeypatch.setattr(type(admin.site.get_model_admin(Agent)), "save_model", admin.ModelAdmin.save_model)
    browser = Client(headers={"host": "localhost"})
    browser.force_login(User.objects.create_superuser("root"))
    browser.post(
        "/admin/elicit/agent/add/", {"name": "scout", "keys-TOTAL_FORMS": 0, "keys-INITIAL_FORMS": 0}
    )
    assert no_door_writes.pop().endswith("wrote to elicit_agent")
