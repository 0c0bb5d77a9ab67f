"""Claude Code's `AskUserQuestion`."""

from typing import Any

from elicit_app.dialects import comments
from elicit_app.dialects.parameters import Parameters, unused_label
from elicit_app.protocol import JSONObject, builders
from elicit_app.protocol.records import ElicitationRecord


def question(parameters: Any) -> JSONObject:
    given = Parameters(parameters)
    questions = [_question(one) for one in given.objects("questions")]
    if given.is_sound("questions") and not 1 <= len(questions) <= 4:
        given.report("questions", f"Give 1 to 4 questions, and this has {len(questions)}.")
    given.distinct("questions", [one["question"] for one in questions], "question")
    metadata = given.mapping("metadata")
    given.finish()
    is_alone = len(questions) == 1
    fields = {f"q{number}": _field(one, is_alone) for number, one in enumerate(questions, 1)}
    topics = ", ".join(one.get("header") or one["question"] for one in questions)
    return {
        "message": questions[0]["question"] if is_alone else f"{len(questions)} questions: {topics}",
        "text_format": "plain",
        "schema": builders.form(fields),
        "metadata": metadata,
        "origin": questions,
    }


def result(origin: list[JSONObject], elicitation: ElicitationRecord) -> JSONObject:
    comment = comments.of_person(elicitation)
    if elicitation.content is None:
        dismissed = {one["question"]: {"unanswered": "dismissed"} for one in origin}
        reply = {"response": comment} if comment else {}
        return {"questions": origin, "answers": {}, "annotations": dismissed, **reply}
    answers = {}
    annotations: JSONObject = {}
    for number, one in enumerate(origin, 1):
        answer = elicitation.content[f"q{number}"]
        answers[one["question"]] = ", ".join(answer) if isinstance(answer, list) else answer
        for option in one["options"]:
            if option["label"] == answer and option.get("preview"):
                annotations[one["question"]] = {"preview": option["preview"]}
    if comment:
        annotations.setdefault(origin[-1]["question"], {})["notes"] = comment
    return {"questions": origin, "answers": answers, **({"annotations": annotations} if annotations else {})}


def _question(given: Parameters) -> JSONObject:
    """The question as it was sent, with whatever came as JSON text decoded."""
    given.text("question", needed="the question to ask")
    given.text("header")
    options = given.objects("options", bare="label")
    for option in options:
        option.text("description")
        option.text("preview")
    given.distinct("options", [option.text("label", needed="the text to show") for option in options])
    if given.is_sound("options") and not 2 <= len(options) <= 4:
        given.report(
            "options", f"Give 2 to 4 options, and this has {len(options)}. 'Other' is added for you."
        )
    flag = {"multiSelect": given.flag("multiSelect")} if "multiSelect" in given else {}
    return {**given.given, "question": given.text("question"), "options": [o.given for o in options], **flag}


def _field(question: JSONObject, is_alone: bool) -> JSONObject:
    options = [
        builders.option(
            one["label"], description=one.get("description") or None, preview=one.get("preview") or None
        )
        for one in question["options"]
    ]
    other = unused_label("Other", [one["label"] for one in question["options"]])
    header = question.get("header") or None
    title = (header or "Answer") if is_alone else question["question"]
    if question.get("multiSelect"):
        field = builders.multi(options, title, other=other, minItems=1)
    else:
        field = builders.choice(options, title, other=other)
    return builders.hinted(field, tag=None if is_alone else header)
