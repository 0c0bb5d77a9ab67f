"""Whatever a question's page shows is found."""

import unicodedata

import pytest

from elicit_app.core import agents, chats, keys, people, reassigning, steps
from elicit_app.core.caller import SERVER
from elicit_app.protocol import builders
from elicit_app.search import entries, finding, terms
from tests.admin.pages import QUESTIONS, listed, text
from tests.cards.kinds import KINDS, marked, marks_in
from tests.support.calls import shell, tool
from tests.support.oncall import group_of, let_pass
from tests.support.world import CONFIRMATION, form


def unfound(root, question, *queries):
    return [typed for typed in queries if listed(root, q=typed) != [question.id]]


@pytest.mark.parametrize("kind", KINDS)
def test_every_text_on_every_kind_of_card(root, team, kind):
    body = marked(KINDS[kind])
    question = team.ask(**body)
    marks = sorted(marks_in(body))
    assert unfound(root, question, *(" ".join(marks[n : n + 20]) for n in range(0, len(marks), 20))) == []


def test_a_command_and_an_option_by_label_and_value(root, team):
    command = team.respond(team.ask("Run this?", builders.command("kubectl delete namespace payments")))
    regions = builders.choice([builders.option("r3", "Singapore"), builders.option("r4", "Lima")], "Zone")
    choice = team.respond(team.ask("Where?", builders.form({"site": regions})), content={"site": "r3"})

    assert unfound(root, command, "kubectl", '"delete namespace"', "PAYM") == []
    assert unfound(root, choice, "singapore", "lima", "r4", "site", '"zone: singapore"') == []


def test_a_call_with_its_edit_tool_and_session(root, team):
    session = {"id": "s-81", "label": "Nightly billing", "subagent": "reviewer"}
    question = team.ask("", call=shell('type "C:\\temp\\a b.txt"'), session=session)
    team.respond(question, arguments={"command": "dir D:\\données"})
    change = {"file_path": "/a.py", "old_string": "keep\nretries = 3", "new_string": "keep\nretries = 5"}
    edit = team.ask("", call=tool("Edit", change))

    typed = ("c:\\temp", "'\"C:\\temp\\a b'", "D:\\DONNÉES", "bash", "/srv/a", "nightly", "s-81", "reviewer")
    assert unfound(root, question, *typed) == []
    assert unfound(root, edit, '"keep retries = 3"', '"keep retries = 5"') == []


@pytest.mark.parametrize("most_listed", [10, 0], ids=["from the index", "by reading"])
def test_any_case_in_any_script(root, team, monkeypatch, most_listed):
    monkeypatch.setattr(finding, "MOST_LISTED", most_listed)
    team.ask("Something else, in 大阪")
    question = team.ask(
        "Émile, Straße, ΟΔΟΣ, Москва, IŞIK, ＡＰＩ, 去北京出差, 서울에서, don’t, 🚀, e\u0301tude"
    )

    typed = ("émile", "EMILE", "STRASSE", "οδος", "οδοσ", "МОСКВ", "ışık", "api", "don't", "🚀", "étude")
    assert unfound(root, question, *typed, "北京", "京", "北京出差", "서울", "“straße, οδος”") == []
    assert listed(root, q="京北") == listed(root, q="émil東") == []


def test_a_phrase_as_it_reads_and_as_it_was_written(root, team):
    question = team.ask("Drop **all** of `users`, as\n[the plan](https://example.com/p) says")
    assert unfound(root, question, '"drop all of users, as the plan says"', "**all**", "example.com/p") == []


def test_a_text_too_long_for_the_index(root, team):
    question = team.ask("Feed the quokka?")
    assert unfound(root, question, "quokka") == []
    team.respond(question, content={"answer": "lorem " * 20_000 + "Émile"})
    assert (unfound(root, question, "quokka emile"), listed(root, q="dugong")) == ([], [])


def test_a_flood_of_combining_marks_is_folded_in_parts(monkeypatch):
    lengths, normalize = [], unicodedata.normalize
    monkeypatch.setattr(
        unicodedata, "normalize", lambda form, text: lengths.append(len(text)) or normalize(form, text)
    )
    assert terms.fold("É" + "\u0315\u0316\uff9e" * 5000 + "Z").replace("\u3099", "") == "ez"
    assert max(lengths) < 50


def test_a_number_behind_a_title_is_found_and_a_files_bytes_are_not(root, team):
    size = {"oneOf": [{"const": 4096, "title": "Large"}, {"const": 512, "title": "Small"}]}
    question = team.ask(schema=form(size=size, photo={"type": "string"}))
    team.respond(question, content={"photo": "data:image/png;base64," + "quokka" * 500})
    assert unfound(root, question, "4096", "image/png", "quokka") == ["quokka"]


def test_having_every_run_of_three_letters_is_no_match(root, team):
    team.ask("Restore the orders")
    assert listed(root, q="restorder") == []


def test_every_revision_of_the_placeholder_and_the_thread(root, team):
    question = team.ask()
    assert listed(root, q="aardvark") == []
    team.edit(question.placeholder, "aardvark")
    team.edit(question.placeholder, "bittern")
    remark, deleted = team.write(question, "caribou"), team.write(question, "dugong")
    assert unfound(root, question, "aardvark bittern caribou dugong") == []
    team.edit(remark, "echidna")
    team.delete(deleted)
    team.respond(question, "decline", comment="fossa")
    team.write(question, "gharial")
    assert unfound(root, question, "aardvark bittern caribou dugong echidna fossa gharial") == []


def test_only_the_latest_of_endless_edits(root, team, monkeypatch):
    monkeypatch.setattr(entries, "MOST_EARLIER_CHARACTERS", 1500)
    question = team.ask()
    for word in ("aardvark", "bittern", "caribou", "dugong"):
        team.edit(question.placeholder, word.ljust(1000, "."))
    assert unfound(root, question, "aardvark", "bittern", "caribou", "dugong") == ["aardvark"]


def test_progress_lines_and_the_name_of_a_key(root, team):
    team.asker = keys.identify(keys.issue(team.agent, name="Build farm"))
    question = team.ask()
    assert unfound(root, question, '"build farm"') == []
    step = steps.add(question.placeholder, by=team.asker, status="RUNNING", origin={}, text="Compiling")
    steps.change(step, by=team.asker, origin={}, text="Linking")
    assert unfound(root, question, "compiling linking") == []


def test_votes_with_their_people_and_comments(root, team):
    question = team.colleague("grace").ask("Ship?", CONFIRMATION, quorum=2)
    team.respond(question, comment="Checked the backups")
    assert unfound(root, question, "backups", "ada") == []
    team.respond(question, comment="And the replicas")
    assert unfound(root, question, "backups replicas") == []


def test_names_as_they_are_now(root, team):
    grace = team.colleague("grace")
    question = team.ask(assignees=["grace"])
    chats.rename(team.chat, "Payments", by=SERVER)
    assert unfound(root, question, "payments deployer grace") == []

    chats.rename(team.chat, "Facturación", by=SERVER)
    assert (unfound(root, question, "facturacion"), listed(root, q="payments")) == ([], [])
    team.agent.name = "shipper"
    agents.update(team.agent, ["name"], by=SERVER)
    assert unfound(root, question, "shipper") == []
    grace.person.username = "hopper"
    people.update(grace.person, ["username"], by=SERVER)
    assert (unfound(root, question, "hopper"), listed(root, q="grace")) == ([], [])


def test_the_words_that_every_schema_has_find_nothing(root, team):
    team.ask(schema=form(seats={"type": "integer", "title": "Seats"}))
    assert [typed for typed in ("object", "properties", "integer", "title") if listed(root, q=typed)] == []


def test_the_page_says_when_no_term_can_use_the_index(root, team):
    team.ask("Run rm now in 北京")
    notes = ["too short" in text(root.get(QUESTIONS, {"q": typed})) for typed in ("rm", "rm now", "京", "")]
    assert notes == [True, False, False, False]


def test_where_it_was_passed_and_everyone_who_was_told(root, team):
    crew = [team.colleague(f"crew-{letter}") for letter in "ijklmnopqr"]
    group = group_of("oncall", *crew)
    called = team.ask(priority="urgent", escalate=[{"after": 60, "to": ["@oncall"]}])
    handed = team.ask(assignees=["ada"])
    assert unfound(root, called, "urgent @oncall") == []
    people.rename_group(group, "leads", by=SERVER)
    assert unfound(root, called, "@leads") == []

    let_pass(61)
    reassigning.hand_over(handed, "crew-i", by=team.answerer, comment="On a plane")
    assert unfound(root, called, '"escalated to @leads"', "crew-r") == []
    assert unfound(root, handed, "plane crew-i") == []


def test_the_status_and_the_answer_as_the_list_has_them(root, team):
    refused = team.respond(team.ask(danger=True), "decline")
    edited = team.respond(team.ask("", call=shell("ls")), arguments={"command": "ls -l"})
    assert "Approved with an edit" in text(root.get(QUESTIONS))
    assert unfound(root, edited, '"approved with an edit"', "accepted") == []
    assert unfound(root, refused, "declined danger") == []


def test_the_prefix_of_a_key_that_asked_or_answered(root, team):
    team.ask()
    asking, answering = keys.issue(team.agent), keys.issue(team.person)
    team.asker, team.answerer = keys.identify(asking), keys.identify(answering)
    question = team.respond(team.ask(), "decline")
    assert unfound(root, question, question.key.prefix, question.responded_key.prefix) == []


def test_a_character_that_takes_no_room_hides_no_command(root, team):
    question = team.ask("", call=shell("ku\u200bbectl dr\u2060ain"))
    assert unfound(root, question, '"kubectl drain"') == []


def test_apostrophes_open_no_phrase(root, team):
    question = team.ask("It's late, so don't feed the quokka")
    assert unfound(root, question, "don't it's", "don't \"the quokka\" it's") == []
