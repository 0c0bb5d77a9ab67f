"""How long a file stays, and where staff, search and other tools' clients find it."""

import csv
import fcntl
import io
import os
import shutil
from datetime import timedelta
from types import SimpleNamespace

import pytest
from bs4 import BeautifulSoup
from django.contrib.auth.models import Permission, User
from django.core.management import call_command
from django.db.models import F
from django.utils import timezone

from elicit_app.core import files, messages, uploads
from elicit_app.core.caller import Caller
from elicit_app.models import Elicitation, File, Message
from elicit_app.protocol.errors import Invalid, NotFound, Unavailable
from elicit_app.storage import blobs
from elicit_app.unique import records as unique
from tests.support.files import on_disk, store
from tests.support.team import signed_in
from tests.support.world import CONFIRMATION, form

WITH_A_FILE = form(log={"type": "string", "format": "file-id"})


def age_files(**span):
    File.objects.update(uploaded_at=F("uploaded_at") - timedelta(**span))


def say(team, *ids, about=None):
    return messages.post(team.chat.id, "", by=team.asker, attachments=ids, about=about)[0]


def test_an_upload_that_nobody_attaches_goes_after_a_day(team):
    attached, unattached, renewed, unfinished = (store(team, bytes([number])) for number in range(4))
    team.ask(attachments=[attached])
    File.objects.filter(pk=unfinished).update(is_stored=False)
    assert uploads.condemn_unused() == []
    age_files(hours=23)
    assert uploads.condemn_unused() == [unfinished]
    assert store(team, bytes([2])) == renewed
    age_files(hours=2)
    assert set(uploads.condemn_unused()) == {unattached, unfinished}
    with pytest.raises(Invalid, match="removed after a day"):
        team.ask(attachments=[unattached])
    with pytest.raises(NotFound):
        files.readable(team.asker, unattached)


def test_pruning_takes_a_file_with_the_last_thing_that_has_it(team, settings):
    names = ("asked", "said", "answered", "plain", "shared", "pending")
    ids = SimpleNamespace(**{name: store(team, name=name) for name in names})
    old = team.ask(schema=WITH_A_FILE, attachments=[ids.asked, ids.shared])
    say(team, ids.said, about=old)
    team.respond(old, content={"log": ids.answered})
    say(team, ids.plain, ids.shared)
    say(team, ids.shared, about=team.ask(attachments=[ids.pending]))
    long_ago = timezone.now() - timedelta(days=40)
    Elicitation.objects.filter(pk=old.pk).update(closed_at=long_ago)
    Message.objects.update(created_at=long_ago)
    age_files(days=40)
    for flags in (["--dry-run"], []):
        call_command("prune", "--days=30", *flags, stdout=(output := io.StringIO()))
        assert "closed questions: 1, other messages: 1, files: 4" in output.getvalue()
    left = on_disk(settings.DATA_DIR) & set(vars(ids).values())
    assert left == set(File.objects.values_list("pk", flat=True)) == {ids.shared, ids.pending}


def test_previews_count_toward_a_threads_room(team):
    question, wordy = team.ask(), [store(team, b"word " * 400, f"{number}.txt") for number in range(20)]
    with pytest.raises(Invalid, match="thread limit is 1048576 characters"):
        for _ in range(30):
            say(team, *wordy, about=question)


def test_files_leave_the_database_room_on_the_disk(monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=300 * 2**20))
    blobs.require_room(2**20)
    with pytest.raises(Unavailable, match="no room for files"):
        blobs.require_room(25 * 2**20)


def test_a_file_is_stored_under_the_rules_of_windows(team, monkeypatch):
    """There, only a file that is open for writing can be flushed."""
    modes = []
    monkeypatch.delattr(os, "O_DIRECTORY")
    monkeypatch.setattr(os, "fsync", lambda handle: modes.append(fcntl.fcntl(handle, fcntl.F_GETFL)))
    store(team)
    assert [mode & os.O_ACCMODE for mode in modes] == [os.O_RDWR]


def test_a_kept_copy_is_not_confirmed_to_someone_who_has_left(team):
    address, person = f"/files/{store(team)}", signed_in(team.person)
    kept = {"If-None-Match": person.head(address)["ETag"]}
    confirmed = person.get(address, headers=kept)
    assert (confirmed.status_code, confirmed["Content-Security-Policy"][-7:]) == (304, "sandbox")
    team.leave()
    assert person.get(address, headers=kept).status_code == 404


def test_only_staff_who_review_read_the_files_of_other_chats(team):
    file_id = store(team)
    for codename, may_read in (("view_elicitation", True), ("view_file", True), ("view_chat", False)):
        user = User.objects.create(username=codename, is_staff=True)
        user.user_permissions.add(Permission.objects.get(codename=codename))
        assert signed_in(user).get(f"/files/{file_id}").status_code == (200 if may_read else 404)
    User.objects.update(is_staff=False)
    team.leave()
    for user in User.objects.all():
        with pytest.raises(NotFound):
            files.readable(Caller.person(user), file_id)


@pytest.fixture
def question(team):
    asked = team.ask(schema=WITH_A_FILE, attachments=[store(team, name="=1+1<b>wombat.txt")])
    team.delete(say(team, store(team, name="numbat.txt"), about=asked))
    say(team, store(team, name="bilby.txt"), about=asked)
    return team.respond(asked, content={"log": store(team, name="dingo.log", by=team.answerer)})


def test_staff_see_and_download_all_of_a_questions_files(question, root):
    page = BeautifulSoup(root.get(f"/admin/elicit/elicitation/{question.id}/change/").text, "html.parser")
    links = page.select("#files a")
    assert [link.text for link in links] == ["=1+1<b>wombat.txt", "numbat.txt", "bilby.txt", "dingo.log"]
    assert "On a deleted message from deployer" in page.select_one("#files").text
    assert "Attached: bilby.txt" in page.select_one("#timeline").text
    assert root.get(links[0]["href"]).getvalue() == b"A note.\n"
    listed = BeautifulSoup(root.get("/admin/elicit/file/?q=wombat").text, "html.parser")
    [row] = listed.select("#result_list tbody tr")
    assert "=1+1<b>wombat.txt" in row.text
    assert question.attachments[0]["sha256"] in root.get(row.a["href"]).text


def test_an_export_names_them_as_text(question, root):
    exported = root.get("/admin/elicit/elicitation/export.csv").getvalue().decode("utf-8-sig")
    [row] = csv.DictReader(io.StringIO(exported))
    assert list(row)[-2:] == ["attached_files", "answer_files"]
    assert row["attached_files"].startswith("'=1+1<b>wombat.txt (8 bytes, file_")
    assert row["answer_files"].endswith(f"SHA-256 {question.files[0]['sha256']})")
    assert row["shown_thread"] == "deployer: [attached: bilby.txt]"


def test_search_finds_their_names(team, question, root):
    plain = say(team, store(team, name="quoll.csv"))
    for word in ("wombat", "numbat", "bilby", "dingo"):
        assert question.id in root.get("/admin/elicit/elicitation/", {"q": word}).text
    person = signed_in(team.person)
    for word, found in (("wombat", question.id), ("dingo", question.id), ("quoll", plain.id)):
        assert found in person.get("/search", {"q": word}).text


def test_uniques_clients_are_told_of_them_in_words(team):
    file_id = store(team)
    asked = team.ask("Fine?", CONFIRMATION, attachments=[file_id])
    told = unique.elicitation(asked, "ada", "")["message"]
    assert told == f"Fine?\nAttached, at /questions/{asked.id}: note.txt"
    assert unique.message(say(team, file_id))["text"] == f"Attached, at /chats/{team.chat.id}: note.txt"
