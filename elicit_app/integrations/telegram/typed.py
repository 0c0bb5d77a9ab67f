"""Whether a message still says all that its sender typed. Telegram's apps change text before they send it."""

from datetime import datetime, timedelta

from elicit_app.core.caller import Caller
from elicit_app.integrations import wording
from elicit_app.integrations.telegram import NAME
from elicit_app.models import Delivery
from elicit_app.protocol import JSONObject
from elicit_app.protocol.errors import Conflict

# Telegram finds these in the text, and leaves it whole. Any other replaced marks, or hides an address.
_FOUND = {"mention", "hashtag", "cashtag", "bot_command", "url", "email", "phone_number", "custom_emoji"}
# An app cuts a long text into messages, anywhere past half of the 4,096 units that one can hold.
_NEVER_CUT = 2048
_BETWEEN_PIECES = timedelta(seconds=2)

_FORMATTED = (
    "Nothing was sent: Telegram read some of that as formatting, which drops characters such as _ * ~ ` and"
    " the address of a link. Reply to the question again with ``` on a line before your text and on a line"
    " after it, or use its card:"
)
_CUT = "Nothing was sent: Telegram may have cut a text this long into pieces. Use the question's card:"


def require_whole(person: Caller, message: JSONObject, words: str, typed_at: datetime, link: str) -> None:
    """`words` end the message: they are all of it, or what follows its command."""
    if wording.length(message["text"]) > _NEVER_CUT or _follows_a_piece(person, typed_at):
        raise Conflict(f"{_CUT} {link}")
    if not all(_keeps(entity, message["text"], words) for entity in message.get("entities", ())):
        raise Conflict(f"{_FORMATTED} {link}")


def _keeps(entity: JSONObject, text: str, words: str) -> bool:
    if entity["type"] in _FOUND:
        return True
    if entity["type"] == "text_link":
        return bool(entity["url"].removesuffix("/") == _covered(entity, text).removesuffix("/"))
    # Backticks around all the words ask for them as they are. Around a part, as in echo `date`, they may be
    # meant. So may a first word, which Telegram takes for the name of a language.
    end = wording.length(text.rstrip())
    start = end - wording.length(words.strip())
    is_around_all = entity["offset"] <= start and entity["offset"] + entity["length"] >= end
    return entity["type"] in ("code", "pre") and is_around_all and not entity.get("language")


def _covered(entity: JSONObject, text: str) -> str:
    """Its offset and length are in UTF-16 units."""
    start, end = entity["offset"], entity["offset"] + entity["length"]
    return text.encode("utf-16-le")[2 * start : 2 * end].decode("utf-16-le", "replace")


def _follows_a_piece(person: Caller, typed_at: datetime) -> bool:
    """The last piece can be short. It was sent before the refusal of the one ahead of it could be read."""
    notes = Delivery.objects.filter(user=person.user_id, channel=NAME, kind=Delivery.Kind.NOTE)
    return notes.filter(body__contains=_CUT, created_at__gt=typed_at - _BETWEEN_PIECES).exists()
