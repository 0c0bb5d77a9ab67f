import jsonschema_rs
import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from elicit_app.schema.typed import links

URI = jsonschema_rs.validator_for({"format": "uri"}, validate_formats=True)


@pytest.mark.parametrize(
    ("typed", "link"),
    [
        ("https://example.org/wiki/Köln", "https://example.org/wiki/K%C3%B6ln"),
        ("https://Bücher.example:8443/", "https://xn--bcher-kva.example:8443/"),
        ("https://straße.de", "https://xn--strae-oqa.de"),
        ("https://example.org/?f[a]=1|2", "https://example.org/?f%5Ba%5D=1%7C2"),
        ("https://example.org/100%?a=%20", "https://example.org/100%25?a=%20"),
        ("https://example.org/#a#b", "https://example.org/#a%23b"),
        ("https://a@b:ü@example.org", "https://a%40b:%C3%BC@example.org"),
        ("http://[2001:db8::1]:80/ö", "http://[2001:db8::1]:80/%C3%B6"),
    ],
)
def test_a_copied_link_is_encoded(typed, link):
    assert links.encoded(typed) == link
    assert URI.is_valid(link)


@pytest.mark.parametrize("link", ["HTTP://Example.org/%c3%b6?#", "urn:isbn:1", "file:///a", "../a?b#c", ""])
def test_a_valid_link_is_unchanged(link):
    assert links.encoded(link) == link


@pytest.mark.parametrize(
    "typed",
    ["https://example.org/ö b", "https://ü..example/ö", "https://a.example\\@b.example", "C:\\Users"],
)
def test_what_cannot_be_encoded_is_left_to_be_refused(typed):
    assert links.encoded(typed) == typed
    assert not URI.is_valid(typed)


@seed(1)
@settings(deadline=None, database=None)
@given(st.text("/?#[]@:%2Fa|^{}<\"'~+ö😀"))
def test_any_path_becomes_valid_and_is_encoded_only_once(path):
    link = links.encoded(f"https://example.org/{path}")
    assert URI.is_valid(link)
    assert links.encoded(link) == link


@pytest.mark.parametrize(
    ("typed", "address"),
    [
        ("Jö@bücher.example", "Jö@xn--bcher-kva.example"),
        ("A@Example.org", "A@Example.org"),
        ("a@ü..example", "a@ü..example"),
        ("jörg", "jörg"),
    ],
)
def test_only_the_domain_of_an_address_is_encoded(typed, address):
    assert links.mailbox(typed) == address


@pytest.mark.parametrize("typed", ["a@x.org; b@x.org", '"Ops, EU" <a@x.org>; B <b@x.org>'])
def test_pasted_addresses_are_split(typed):
    assert links.addresses(typed) == ["a@x.org", "b@x.org"]
