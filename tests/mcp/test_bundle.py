from elicit_app.mcp import bundle


def test_only_the_rules_that_can_match_are_kept():
    style = bundle.style_for('<p class="muted">A chip, and class="avatar" as text</p>')
    assert ".muted{" in style
    assert "prefers-color-scheme:dark" in style
    assert not any(unused in style for unused in (".chip{", ".avatar{", "/*"))


def test_white_space_in_a_value_survives():
    text = "<b>\n\n    <b>"
    page = bundle.html("elicit/widget/page.html", {"card": text})
    assert text in page
