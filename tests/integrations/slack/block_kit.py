"""Block Kit's documented limits, and what a person would see of some blocks."""

import json
import re

# Not documented: https://github.com/slackapi/bolt-js/issues/2509
LONGEST_BLOCKS = 13_000
MOST_OPTIONS = {"radio_buttons": 10, "checkboxes": 10, "static_select": 100, "multi_static_select": 100}
# What Slack may read in text that is not rich: a mention or a link, an emoji, or an escape.
INTERPRETED = re.compile(r"<[@#!][^>]*>|<\w+:[^>]*>|:[a-z][a-z0-9_+-]*:|&(amp|lt|gt);")


class Refusal(Exception):
    """Slack's `ok: false`."""

    def __init__(self, code, detail=""):
        super().__init__(f"{code}: {detail}")
        self.code = code


def require(condition, detail):
    if not condition:
        raise Refusal("invalid_blocks", detail)


def check_message(blocks):
    check(blocks, 50)
    if len(json.dumps(blocks, ensure_ascii=False, separators=(",", ":"))) > LONGEST_BLOCKS:
        raise Refusal("msg_blocks_too_long")


def check_view(view):
    require(view["type"] == "modal", "not a modal")
    for name in ("title", "close", "submit"):
        if name in view:
            plain(view[name], 24)
    require(len(view.get("private_metadata", "")) <= 3000, "private_metadata is too long")
    require("submit" in view or not inputs(view), "inputs need a submit button")
    check(view["blocks"], 100)


def check(blocks, most):
    require(1 <= len(blocks) <= most, "wrong number of blocks")
    identifiers([block["block_id"] for block in blocks if "block_id" in block])
    for block in blocks:
        {"rich_text": rich_text, "actions": actions, "input": input_block}[block["type"]](block)


def identifiers(given):
    require(len(set(given)) == len(given) and all(1 <= len(one) <= 255 for one in given), f"bad ids {given}")


def plain(text, most):
    require(text["type"] == "plain_text" and text["emoji"] is False, f"{text} would be formatted")
    require(1 <= len(text["text"]) <= most, f"{text} has the wrong length")
    require(not INTERPRETED.search(text["text"]), f"{text} would be interpreted")


def rich_text(block):
    require(block["elements"], "empty rich text")
    for section in block["elements"]:
        require(
            section["type"] in ("rich_text_section", "rich_text_preformatted", "rich_text_quote"), section
        )
        require(section["elements"], "empty section")
        for run in section["elements"]:
            require(run["type"] in ("text", "link") and run["text"], run)
            require(set(run.get("style", ())) <= {"bold", "italic", "strike", "code"}, run)


def actions(block):
    require(1 <= len(block["elements"]) <= 25, "wrong number of buttons")
    identifiers([button["action_id"] for button in block["elements"]])
    for button in block["elements"]:
        plain(button["text"], 75)
        require(1 <= len(button["value"]) <= 2000, "wrong value")
        require(button.get("style", "primary") in ("primary", "danger"), "wrong style")


def input_block(block):
    element = block["element"]
    for name in ("label", "hint"):
        if name in block:
            plain(block[name], 2000)
    if element["type"] == "plain_text_input":
        require(1 <= len(element.get("initial_value", "-")) <= 3000, "wrong initial_value")
    elif element["type"] == "datepicker":
        require(re.fullmatch(r"\d{4}-\d\d-\d\d", element.get("initial_date", "2000-01-01")), "wrong date")
    else:
        options = element["options"]
        require(1 <= len(options) <= MOST_OPTIONS[element["type"]], "wrong number of options")
        identifiers([option["value"] for option in options])
        for option in options:
            plain(option["text"], 75)
        require(element.get("initial_options") != [], "empty initial_options")
        require(all(option in options for option in initial_options(element)), "unknown initial option")


def initial_options(element):
    return [element["initial_option"]] if "initial_option" in element else element.get("initial_options", [])


def inputs(view):
    return {block["label"]["text"]: block for block in view["blocks"] if block["type"] == "input"}


def sections(blocks):
    return [section for block in blocks if block["type"] == "rich_text" for section in block["elements"]]


def links(blocks):
    return [
        run["url"] for section in sections(blocks) for run in section["elements"] if run["type"] == "link"
    ]


def words(blocks):
    return "\n".join("".join(run["text"] for run in section["elements"]) for section in sections(blocks))


def buttons(blocks):
    rows = [block["elements"] for block in blocks if block["type"] == "actions"]
    return {button["text"]["text"]: button for row in rows for button in row}
