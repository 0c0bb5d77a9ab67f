import json

from elicit_app.chat import updates
from elicit_app.core import frames
from tests.support.world import CONFIRMATION


def batches(team, make):
    found = [frames.of_chat(team.answerer, team.chat.id, 0, make)]
    while found[-1].has_more:
        found.append(frames.of_chat(team.answerer, team.chat.id, found[-1].last_seq, make))
    return found


def replay(team, make):
    texts = [text for batch in batches(team, make) for text in batch.frames]
    return list(map(json.loads, texts)), sum(map(len, texts))


def test_a_long_thread_is_not_replayed_for_each_of_its_messages(team):
    question = team.ask(schema=CONFIRMATION)
    said = [team.write(question, f"{n} " + "x" * 2000).text for n in range(120)]
    team.respond(question)
    found, length = replay(team, frames.with_records)
    posted = [frame for frame in found if frame["type"] == "message.created"]
    assert [frame["message"]["text"] for frame in posted] == said
    assert {frozenset(frame["elicitation"]) for frame in posted} == {frozenset(found[-1]["elicitation"])}
    assert [message["text"] for message in found[-1]["elicitation"]["thread"]] == said
    for sent in (length, replay(team, updates.chat_frames)[1]):
        assert sent < 10 * len("".join(said))


def test_a_short_thread_is_in_every_frame(team):
    question = team.ask()
    said = [team.write(question, text).text for text in ("One", "Two", "Three")]
    about = [frame["elicitation"] for frame in replay(team, frames.with_records)[0] if "elicitation" in frame]
    assert [[message["text"] for message in one["thread"]] for one in about] == [said] * 4


def test_large_cards_come_a_few_at_a_time(team):
    asked = [team.ask(f"{n} " + "x" * 400_000, text_format="plain").id for n in range(5)]
    for make in (frames.with_records, updates.chat_frames):
        found = batches(team, make)
        assert max(sum(map(len, batch.frames)) for batch in found) < 2 * frames.BATCH_LENGTH
        about = [text for batch in found for text in batch.frames if "elicitation.created" in text]
        assert all(key in text for key, text in zip(asked, about, strict=True))
