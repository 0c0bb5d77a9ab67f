"""Addresses in the admin, and a way to submit a page's form as a browser would."""

import html
import re
from html.parser import HTMLParser

QUESTIONS = "/admin/elicit/elicitation/"


def address(row, page="change"):
    return f"/admin/{row._meta.app_label}/{row._meta.model_name}/{row.pk}/{page}/"


def text(response):
    return " ".join(html.unescape(re.sub(r"<[^>]+>", " ", response.text)).split())


def listed(client, **filters):
    return [row.id for row in client.get(QUESTIONS, filters).context["cl"].result_list]


class _Controls(HTMLParser):
    def __init__(self):
        super().__init__()
        self.values, self.select, self.textarea = {}, None, None

    def handle_starttag(self, tag, attrs):
        attrs = dict(attrs)
        if tag == "select":
            self.select = attrs["name"]
        elif tag == "option" and "selected" in attrs:
            self.values.setdefault(self.select, []).append(attrs["value"])
        elif tag == "textarea":
            self.textarea = attrs["name"]
        elif tag == "input" and attrs["type"] == "checkbox":
            if "checked" in attrs and "disabled" not in attrs:
                self.values.setdefault(attrs["name"], []).append(attrs.get("value", "on"))
        elif tag == "input" and attrs["type"] != "submit" and "name" in attrs:
            self.values[attrs["name"]] = attrs.get("value", "")

    def handle_data(self, data):
        if self.textarea:
            self.values[self.textarea] = data.replace("\r\n", "\n").removeprefix("\n").replace("\n", "\r\n")

    def handle_endtag(self, tag):
        self.textarea = None


def values_on(page):
    controls = _Controls()
    controls.feed(page.text)
    return controls.values


def post(client, page, changes=(), *, to=None):
    """Post the form of a page that is already open, with these changes. `None` unticks a box."""
    values = values_on(page) | dict(changes)
    sent = {name: value for name, value in values.items() if value is not None}
    return client.post(to or page.wsgi_request.get_full_path(), data=sent)


def submit(client, path, changes=(), *, to=None):
    return post(client, client.get(path), changes, to=to)


def go_ahead(client, page):
    """Tick the box under a caution, and send the form again."""
    return post(client, page, {"_go_ahead": re.search(r'name="_go_ahead" value="(\w+)"', page.text)[1]})
