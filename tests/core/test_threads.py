from dataclasses import replace

import pytest

from elicit_app.core import messages, payloads, steps
from elicit_app.protocol.errors import Invalid

pytestmark = pytest.mark.django_db


@pytest.fixture
def limit(settings):
    def lower(**limits):
        settings.ELICIT_LIMITS = replace(settings.ELICIT_LIMITS, **limits)

    return lower


def test_a_full_thread_refuses_its_agent_and_still_takes_its_persons_words_and_answer(team, limit):
    limit(thread_messages=2)
    question = team.ask()
    team.delete(team.write(question, "one"))
    posted = {"by": team.asker, "about": question, "key": "k"}
    second, _ = messages.post(team.chat.id, "two", **posted)
    with pytest.raises(Invalid, match="thread limit is 2 messages"):
        team.write(question, "three")
    assert messages.post(team.chat.id, "two", **posted) == (second, False)

    for words in ("Why?", "Really?"):
        messages.post(team.chat.id, words, by=team.answerer, about=question)
    with pytest.raises(Invalid, match="You can still answer it"):
        messages.post(team.chat.id, "And?", by=team.answerer, about=question)
    messages.post(team.chat.id, "And?", by=team.answerer)
    assert team.respond(question, content={"answer": "Yes"}).status == "ACCEPTED"


def test_neither_a_message_nor_an_edit_passes_the_limit_on_characters(team, limit):
    limit(thread_characters=10)
    question = team.ask()
    first = team.write(question, "12345")
    team.write(question, "12345")
    for write in (lambda: team.write(question, "x"), lambda: team.edit(first, "123456")):
        with pytest.raises(Invalid, match="thread limit is 10 characters"):
            write()


def test_a_longer_stored_thread_opens_and_can_be_shortened(team, limit):
    question = team.ask()
    written = [team.write(question, "12345") for _ in range(3)]
    limit(thread_messages=1, thread_characters=4)
    team.edit(written[0], "1")
    question.refresh_from_db()
    assert [one.text for one in payloads.card(question).thread.remarks] == ["1", "12345", "12345"]


def test_the_steps_under_a_message_have_the_same_limits(team, limit):
    limit(thread_messages=1, thread_characters=5)
    message, _ = messages.post(team.chat.id, "Working", by=team.asker)
    same = {"by": team.asker, "origin": {}}
    step = steps.add(message, text="one", status="RUNNING", **same)
    with pytest.raises(Invalid, match="1 messages"):
        steps.add(message, text="2", status="RUNNING", **same)
    with pytest.raises(Invalid, match="5 characters"):
        steps.change(step, text="longer", **same)
    steps.change(step, status="COMPLETED", **same)
