"""What a page says, without a browser."""

from bs4 import BeautifulSoup


def parse(html):
    return BeautifulSoup(html, "html.parser")


def words(html, selector):
    return " ".join(parse(html).select_one(selector).get_text(" ").split())
