"""Asking for a form and confirming it, as the tests of forms do."""

from playwright.sync_api import expect

from tests.support.browser import card, expect_status, press

TEXT = {"type": "string"}
WHOLE = {"type": "integer"}


class Asked:
    def __init__(self, world, page, schema):
        self.world = world
        self.page = page
        self.question = world.ask(schema=schema)
        self.card = card(page, self.question)
        self.wait_until_drawn()

    def wait_until_drawn(self):
        expect(self.card).to_be_visible()
        expect(self.card.locator(".table:empty")).to_have_count(0)

    def __getitem__(self, label):
        return self.card.get_by_label(label, exact=True)

    def rows(self):
        return self.card.locator(".row-list > li, .rjf-form-group-children > .rjf-form-group-wrapper")

    def reload(self):
        self.page.reload()
        self.wait_until_drawn()

    def refuse(self):
        with self.page.expect_response("**/respond*") as sent:
            press(self.card, "Confirm")
        assert sent.value.status == 400

    def confirm(self):
        press(self.card, "Confirm")
        expect_status(self.card, "ACCEPTED")
        self.record = self.world.get(self.question)
        return self.record["content"]

    def confirm_untouched(self):
        content = self.confirm()
        assert self.record["changes"] == []
        return content


def paste(box, text):
    box.evaluate(
        """(box, text) => {
            const clipboardData = new DataTransfer();
            clipboardData.setData("text", text);
            const paste = new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true });
            box.dispatchEvent(paste);
        }""",
        text,
    )
