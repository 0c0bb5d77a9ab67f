"""What a page's file pickers are told: their limits, and the files that they start with."""

import mimetypes

from django.forms.utils import flatatt
from django.utils.safestring import SafeString

from elicit_app.cards.parts import Input
from elicit_app.protocol import jsontext
from elicit_app.schema import files, work
from elicit_app.schema.fields import Field

# The inbox has no composer, but every card has this.
_INSTEAD = "Pick a smaller file, or send this one with “Ask back”."


def picker_attributes(field: Field) -> SafeString:
    each = field.item or field
    count = field.schema.get("maxItems") if field.item else 1
    data = {"bytes": files.most_bytes(each.schema), "accept": accepted(field)}
    data["types"] = " or ".join(files.media_types(each.schema))
    if each.format == files.DATA_URL:
        data |= {"count": count, "shared": files.most_embedded({}), "instead": _INSTEAD}
    else:
        data["count"] = work.limits.attachments if count is None else min(count, work.limits.attachments)
    return flatatt({f"data-{name}": value for name, value in data.items()})


def message_picker_attributes(kept_as: str) -> SafeString:
    limits = work.limits
    data = {"kept": f"files:{kept_as}", "bytes": limits.file_bytes, "count": limits.attachments}
    return flatatt({f"data-{name}": value for name, value in data.items()})


def accepted(field: Field) -> str:
    """With the types' endings too, since systems disagree on which type an ending has."""
    types = files.media_types((field.item or field).schema)
    return ",".join([*types, *(ending for one in types for ending in mimetypes.guess_all_extensions(one))])


def picked_at_first(described: Input) -> str:
    """The entries of `picked.js`. A default is posted by its place, so its data never reaches the page."""
    entries = [
        {
            "key": str(place),
            "default": place,
            "name": file.name,
            "size": file.size,
            "url": file.path,
            "isImage": file.is_image,
        }
        for place, file in enumerate(described.files)
    ]
    return jsontext.dumps(entries) if entries else ""


def what_fits(field: Field) -> str:
    schema = (field.item or field).schema
    is_shared = field.item and files.most_bytes(schema) == files.most_embedded({})
    each = " in all" if is_shared else " each" if field.item else ""
    size = f"Up to {files.size_in_words(files.most_bytes(schema))}{each}"
    return " · ".join([size, *files.media_types(schema)])
