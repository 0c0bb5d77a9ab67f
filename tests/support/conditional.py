"""Forms whose fields depend on their answers."""

from tests.support.world import form

TEXT = {"type": "string"}


def when(**values):
    return {"properties": {key: {"const": value} for key, value in values.items()}}


VIA = {
    **form(["via"], via={"enum": ["none", "mail"]}),
    "dependencies": {"via": {"oneOf": [when(via="none"), form(["to"], via={"const": "mail"}, to=TEXT)]}},
}
ZONE = {
    **form(["cloud"], cloud={"enum": ["aws", "gcp"]}),
    "if": when(cloud="aws"),
    "then": form(["zone"], zone={"enum": ["a1", "a2"]}),
    "else": form(["zone"], zone={"enum": ["g1", "g2"]}),
}
BACKUP = {
    **form([], backup={"type": "boolean"}),
    "if": {**when(backup=True), "required": ["backup"]},
    "then": form([], keep_days={"type": "integer", "default": 30}),
}
PURGE = {
    **form(["mode"], mode={"enum": ["copy", "move"]}),
    "if": when(mode="move"),
    "then": form([], purge={"type": "boolean"}),
    "unevaluatedProperties": False,
}
SIZES = {"enum": ["s", "m", "l"], "enumNames": ["Small", "Medium", "Large"]}
NARROWED = {
    **form(size=SIZES, air={"type": "boolean"}),
    "if": when(air=True),
    "then": form(size={"enum": ["m", "s"]}),
}
