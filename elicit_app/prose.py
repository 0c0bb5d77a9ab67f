"""Text that arrives as bytes on stdin. JSON does not come this way: `jsontext.loads` takes its bytes."""

import re

from elicit_app.protocol.errors import Invalid

# Control characters that no log or separated list holds. UTF-16 without its mark is full of them.
_NOT_TEXT = re.compile("[\x00\x03-\x06\x10-\x19]")


def decode(data: bytes, field: str) -> str:
    """UTF-8, or the UTF-16 that a byte-order mark announces. The line ending at the end is dropped."""
    # Imported late: most commands read no text, and start faster without it.
    import webencodings

    try:
        text: str = webencodings.decode(data, "utf-8", errors="strict")[0]
    except UnicodeDecodeError as error:
        raise Invalid.undecodable(field, error) from None
    if control := _NOT_TEXT.search(text):
        cause = f"This holds the control character U+{ord(control[0]):04X}, as UTF-16 or UTF-32 would."
        raise Invalid.field(field, f"{cause} Save it as UTF-8.")
    return text.rstrip("\r\n")
