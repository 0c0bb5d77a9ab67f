import pytest

from elicit_app.schema.typed.patterns import in_words


@pytest.mark.parametrize(
    ("pattern", "words"),
    [
        (r"^[A-Z]{3}-\d{4}$", "be 3 capital letters, then “-”, then 4 digits"),
        (r"^[a-z0-9-]+$", "have only small letters, digits and “-”"),
        (r"^\w*$", "have only letters, digits and “_”"),
        (r"^v", "start with “v”"),
        (r"^https://.*$", "start with “https://”"),
        (r"\.json$", "end with “.json”"),
        (r"\d", "contain 1 digit"),
        (r"^.{2,}$", "be 2 or more characters"),
        (r"^ab?\d{1,3} x$", "be “a”, then at most 1 “b”, then 1 to 3 digits, then “ x”"),
        (r"^#[0-9a-f]{6}$", "be “#”, then 6 characters (digits or “a” to “f”)"),
        (r"^[.]\\d$", r"be 1 “.”, then “\d”"),
        (r"^5\$", "start with “5$”"),
    ],
)
def test_a_simple_pattern_is_put_into_words(pattern, words):
    assert in_words(pattern) == words


@pytest.mark.parametrize(
    "pattern",
    [
        *["", "^$", ".*", "^(ab)+$", "^a|b$", "^(?!x)", r"\bx", r"^\p{L}+$", "^a+?$", "a\n", "^a{,3}$"],
        *["^[^a]+$", "^[+-9]+$", "^[A-z]+$", "^[a-z&&b]$", "^[[:alpha:]]$", r"^\d{1,3}", "a?b$"],
        "^" + r"\d-" * 12 + "$",
    ],
)
def test_anything_else_gets_no_words(pattern):
    assert in_words(pattern) == ""
